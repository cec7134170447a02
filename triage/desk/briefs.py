"""All that a lawyer may know of a matter. Pages and the API show nothing else."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.db.models import F
from django.utils.formats import date_format

from triage.accounts import audit
from triage.accounts.models import User
from triage.desk import intake_record, precautions
from triage.desk.intake_record import Client, Outline, Story
from triage.desk.models import Matter
from triage.desk.related import decided_areas
from triage.intake import languages, release
from triage.intake.models import Release, Request
from triage.web.staleness import Facts

State = Matter.State
_LANGUAGE = re.compile(r"[^\W\d]+([ -][^\W\d]+)?")


@dataclass(frozen=True)
class Parties:
    clients: list[str]
    others: list[str]


@dataclass(frozen=True)
class Brief(Outline):
    """`text` is None while it is pulled back, and `parties` until the lawyer has asked for them.

    `client` and `story` are None until the lawyer has accepted.
    """

    id: int
    state: str
    offered_at: datetime
    expires_at: datetime | None
    message: str
    text: str | None
    parties: Parties | None
    client: Client | None
    story: Story | None
    changes: Facts


@dataclass(frozen=True)
class Summary:
    id: int
    state: str
    offered_at: datetime
    expires_at: datetime | None
    due: date | None
    areas: list[str]
    flagged: bool
    client_name: str | None
    changed: bool


def summaries(lawyer: User) -> list[Summary]:
    """The lawyer's live matters, the most urgent first."""
    ranked = lawyer.matters.live().order_by("-request__case__priority_key", "pk")
    live = list(precautions.fetched(ranked).annotate(due=F("request__case__due")))
    areas = decided_areas([it.request_id for it in live])
    if named := [it.request_id for it in live if it.state == State.ACCEPTED]:
        audit.record(lawyer, audit.Action.VIEWED, "Listed their clients", sorted(named))
    return [
        Summary(
            id=it.pk,
            state=it.state,
            offered_at=it.offered_at,
            expires_at=it.expires_at if it.state == State.OFFERED else None,
            due=it.due,
            areas=areas[it.request_id],
            flagged=not all(flag.cleared for flag in it.request.flags.all()),
            client_name=it.request.client_name if it.state == State.ACCEPTED else None,
            changed=bool(precautions.unread(it)),
        )
        for it in live
    ]


def read(matter: Matter) -> Brief:
    """For a live matter, on behalf of its lawyer. The reading goes into the audit trail."""
    brief = _brief(matter)
    seen = "Read the brief and the parties' names" if brief.parties else "Read the brief"
    seen = "Read the story and contact details" if brief.client else seen
    audit.record(matter.lawyer, audit.Action.VIEWED, seen, [matter.request_id])
    return brief


def _brief(matter: Matter) -> Brief:
    request, accepted = matter.request, matter.state == State.ACCEPTED
    clients = [name for name in (request.client_name, *request.former_names) if name]
    outline = intake_record.outline(request)
    if not accepted and _may_identify(request, outline.language):
        outline = replace(outline, language="Ask the intake team")
    return Brief(
        **vars(outline),
        id=matter.pk,
        state=matter.state,
        offered_at=matter.offered_at,
        expires_at=None if accepted else matter.expires_at,
        message="" if is_message_withheld(matter) else matter.message,
        text=released_text(request.pk),
        parties=Parties(clients, request.opponents) if matter.names_seen_at else None,
        client=intake_record.client(request) if accepted else None,
        story=intake_record.story(request) if accepted else None,
        changes=precautions.unread(matter),
    )


def _may_identify(request: Request, language: str) -> bool:
    """The box for a language takes any words, and nobody de-identifies them."""
    if language in ("", request.case.language_name, *languages.names().values()):
        return False
    return not _LANGUAGE.fullmatch(language) or bool(identifying_words(request, language))


def released_text(request_id: int) -> str | None:
    """What a lawyer may read before accepting. It needs release, but not consent to training."""
    released = Release.objects.filter(pk=request_id, state=Release.State.RELEASED)
    return released.values_list("text", flat=True).first()


def identifying_words(request: Request, message: str) -> list[str]:
    """What a message holds of the names and contact details on record."""
    return [finding.words for finding in release.findings(request, message)]


def is_message_withheld(matter: Matter) -> bool:
    """A name that was recorded after the offer may be one that its message holds."""
    shown_early = matter.state == State.OFFERED and matter.message
    return bool(shown_early and identifying_words(matter.request, matter.message))


def standing(matter: Matter) -> Facts:
    """What declining and finishing rest on, and all that is told of a matter that has ended."""
    return {str(matter): matter.standing}


def facts(matter: Matter, brief: Brief | None = None) -> Facts:
    """What accepting rests on or, once accepted, saying that its changes have been read."""
    if not matter.is_live:
        return standing(matter)
    if matter.state == State.ACCEPTED:
        return {**standing(matter), **precautions.of(matter)}
    brief = brief or _brief(matter)
    shown = {
        "The brief": brief.text or "",
        "Message from staff": brief.message,
        "Safety flags": "; ".join(brief.flags),
        "Deadlines": "; ".join(date_format(it.date) for it in brief.deadlines),
        "Interpreter": f"Needed. {brief.language}".strip() if brief.interpreter else "Not needed",
    }
    if brief.parties:
        shown["Parties"] = "; ".join([*brief.parties.clients, *brief.parties.others])
    return {**standing(matter), **shown}
