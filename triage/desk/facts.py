"""What an action on a request may rest on, in the words in which a change to it is told."""

from collections.abc import Callable, Collection, Iterable
from enum import StrEnum

from django.utils.formats import date_format

from triage.desk import dossier
from triage.desk.dossier import Dossier
from triage.desk.models import Case, Deadline, Event, Flag
from triage.desk.models.cases import standing
from triage.intake import languages
from triage.intake.models import Contact, Request
from triage.web.staleness import Facts, require_unchanged


class Topic(StrEnum):
    STANDING = "Where it stands"
    AREAS = "Areas of law"
    LEVEL = "Level"
    FLAGS = "Flags"
    DEADLINES = "Deadlines"
    RECEIVED = "Date received"
    STORY = "The story"
    TRANSLATION = "The translation"
    LANGUAGE = "Language of the story"
    NAMES = "Names"
    CONTACT = "Contact details"
    ELIGIBILITY = "Eligibility"
    EDITED = "Details last edited"
    OWNER = "Owner"
    FOLLOW_UP = "Follow-up"
    REFERRALS = "Referrals"
    ANSWERS = "Their answers"


# Whoever sends a request on its way answers for all of it.
EVERYTHING = tuple(Topic)


def _listed(parts: Iterable[object]) -> str:
    return "; ".join(str(part) for part in parts if part)


def _standing(file: Dossier) -> str:
    with_whom = file.matter and f"{file.matter.lawyer}, as {str(file.matter).lower()}"
    return _listed([standing(file.case.state, file.case.outcome), with_whom])


def _flag(flag: Flag) -> str:
    return flag.label if flag.live else f"{flag.label} ({flag.get_verdict_display().lower()})"


def _deadline(deadline: Deadline) -> str:
    day, state = date_format(deadline.date), deadline.get_state_display().lower()
    return f"{deadline.label}, {day} ({state})"


def _deadlines(file: Dossier) -> str:
    to_ask = (f"{it.first.limit} may be running" for it in file.questions if it.first.to_ask)
    return _listed([*map(_deadline, file.deadlines), *to_ask])


def _names(file: Dossier) -> str:
    request = file.request
    against = [f"against {name}" for name in request.opponents]
    return _listed([request.client_name, *request.former_names, *against])


def _contact(file: Dossier) -> str:
    contact = getattr(file.request, "contact", None) or Contact()
    safe = ", ".join(contact.safe_channel_names).lower() or "none"
    reach = [contact.phone, contact.email, f"safe: {safe}", contact.safe_times, contact.postcode]
    speech = [languages.name_of(contact.language), contact.interpreter and "needs an interpreter"]
    asker = [contact.asked_by and f"asked by {contact.asked_by}", contact.relationship]
    return _listed([*reach, *speech, contact.get_came_by_display(), *asker])


def _eligibility(file: Dossier) -> str:
    found, decision = file.eligibility, file.eligibility.decision
    decided = decision and f"{'' if decision.eligible else 'not '}eligible: {decision.reason}"
    answers = [*(it[:2] for it in found.reasons if it.answer), *found.other_answers]
    result = found.result and found.result.label
    return _listed([result, decided and f"decided {decided}", *map(" ".join, answers)])


def _edited(file: Dossier) -> str:
    """It stands in for the groups, which the API never gives out."""
    names = [it.by__name for it in file.events if it.kind == Event.Kind.RECORD_EDITED]
    return f"edit {len(names)}, by {names[-1] or 'an import'}" if names else ""


def _follow_up(file: Dossier) -> str:
    day = file.case.follow_up and date_format(file.case.follow_up)
    return _listed([day, file.case.waiting_for_client and "Waiting for client"])


_READINGS: dict[Topic, Callable[[Dossier], str]] = {
    Topic.STANDING: _standing,
    Topic.AREAS: lambda file: _listed(sorted(area.name for area in file.areas)),
    Topic.LEVEL: lambda file: _listed(
        [file.case.get_level_display(), file.case.stated_level and "set by staff"]
    ),
    Topic.FLAGS: lambda file: _listed(sorted(map(_flag, (*file.flags, *file.judged_flags)))),
    Topic.DEADLINES: _deadlines,
    Topic.RECEIVED: lambda file: _listed([(day := file.request.received) and date_format(day)]),
    Topic.STORY: lambda file: file.request.text,
    Topic.TRANSLATION: lambda file: file.request.translation,
    Topic.LANGUAGE: lambda file: languages.name_of(file.request.stated_language),
    Topic.NAMES: _names,
    Topic.CONTACT: _contact,
    Topic.ELIGIBILITY: _eligibility,
    Topic.EDITED: _edited,
    Topic.OWNER: lambda file: _listed([file.case.owner]),
    Topic.FOLLOW_UP: _follow_up,
    Topic.ANSWERS: lambda file: _listed(f"{it.question} {it.text}" for it in file.answers),
    Topic.REFERRALS: lambda file: _listed(it.service for it in file.referrals),
}


def of(file: Dossier, topics: Collection[Topic] = EVERYTHING) -> Facts:
    return {topic.value: _READINGS[topic](file) for topic in topics}


def require_as_seen(request: Request, seen: str, topics: Collection[Topic]) -> None:
    """Raise `Stale` if one has changed. Otherwise none can, until the transaction ends."""
    if seen and topics and Case.objects.select_for_update().filter(pk=request.pk).first():
        require_unchanged(seen, of(Dossier(dossier.fetch(pk=request.pk)), topics))
