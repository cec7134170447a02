"""What is held about a request, in plain words, for the person who made it.

The timeline is told afresh from each event's stored kind. Nothing in it tells of a conflict of
interest or of anyone else's request, so it gives no reason for a closure.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.formats import date_format

from triage.accounts import audit
from triage.accounts.models import User
from triage.desk import related
from triage.desk.models import Deadline, Event
from triage.desk.questions.display import answers_of
from triage.intake import languages
from triage.intake.models import Contact, PublicForm, Release, Request

Kind = Event.Kind
# A kind that is not here is office routine, and is left out.
TOLD: dict[str, str] = {
    Kind.REVIEWED: "We decided which areas of law your request is about.",
    Kind.FLAG_RAISED: "We marked your request as urgent.",
    Kind.FLAG_ACTED_ON: "We acted on something urgent in your request.",
    Kind.TRANSLATED: "We changed our translation of your story.",
    Kind.DEADLINE_ADDED: "We noted an important date.",
    Kind.DEADLINE_CONFIRMED: "We checked an important date.",
    Kind.DEADLINE_CORRECTED: "We corrected an important date.",
    Kind.RECEIVED_SET: "We corrected the date of your request.",
    Kind.RECORD_EDITED: "We changed your details.",
    Kind.STORY_CHANGED: "Your story was added to or corrected.",
    Kind.ANSWERED: "You answered a question.",
    Kind.ELIGIBILITY_DECIDED: "We decided whether you qualify for our service.",
    Kind.TRIED: "We tried to reach you, and had no answer.",
    Kind.GUIDANCE_ATTACHED: "We chose some written information for you.",
    Kind.OFFERED: "We asked a lawyer whether they could help you.",
    Kind.ACCEPTED: "A lawyer agreed to help you.",
    **dict.fromkeys(
        [
            Kind.OFFER_EXPIRED,
            Kind.DECLINED,
            Kind.HANDED_BACK,
            Kind.TAKEN_BACK,
            Kind.TAKEN_BACK_FOR_CONFLICT,
        ],
        "Your request came back to us from the lawyer.",
    ),
    Kind.HANDED_OVER: "We sent your details to our case management system.",
    Kind.FINISHED: "The lawyer finished their work.",
    Kind.REFERRED: "We referred you to another service.",
    Kind.REFERRAL_UNDONE: "We took back a referral.",
    **dict.fromkeys([Kind.CLOSED, Kind.CLOSED_FOR_CONFLICT], "We closed your request."),
    Kind.REOPENED: "We opened your request again.",
}
# A lawyer who declines may have found a conflict at their own firm.
NOTE_WITHHELD = (Kind.CLOSED_FOR_CONFLICT, Kind.TAKEN_BACK_FOR_CONFLICT, Kind.DECLINED)


class Readers(NamedTuple):
    role: str
    people: int
    first: datetime
    last: datetime


def contents(request: Request, notes: Collection[int] | None = None) -> dict[str, Any]:
    """For `privacy/client_copy.html`. With `notes`, only the notes of those events are in it."""
    contact = getattr(request, "contact", None) or Contact()
    events = list(request.events.order_by("at", "pk"))
    written = [it for it in events if it.note and it.kind not in NOTE_WITHHELD]
    arrival = "We received your request." if request.received else "We entered your request here."
    return {
        "story": request,
        "service": PublicForm.load(),
        "details": [(label, value) for label, value in _details(request, contact) if value],
        "answers": [*contact.answers, *((it.question, it.text) for it in answers_of(request))],
        "findings": [(label, values) for label, values in _findings(request) if values],
        "timeline": [
            (request.received_at, arrival),
            *((it.at, TOLD[it.kind]) for it in events if it.kind in TOLD),
        ],
        "notes": [it for it in written if notes is None or it.pk in notes],
        "readers": _readers(request),
        "release": Release.objects.filter(pk=request.pk, state=Release.State.RELEASED).first(),
    }


def as_html(requests: list[Request], by: User | None, notes: Collection[int] | None = None) -> str:
    """One file that needs no other, and no network."""
    copies = [contents(request, notes) for request in requests]
    audit.record(by, audit.Action.EXPORTED, "Made the person's copy", [it.pk for it in requests])
    styles = Path(str(finders.find("css/client-copy.css"))).read_text()
    return render_to_string("privacy/copy_file.html", {"copies": copies, "styles": styles})


def _details(request: Request, contact: Contact) -> Iterator[tuple[str, object]]:
    yield "Your name", request.client_name
    yield "Other names of yours", "; ".join(request.former_names)
    yield "Who the problem is with", "; ".join(request.opponents)
    yield "Phone", contact.phone
    yield "E-mail", contact.email
    yield "Safe ways to reach you", ", ".join(contact.safe_channel_names)
    yield "Safe times", contact.safe_times
    yield "Postcode", contact.postcode
    yield "Your language", languages.name_of(contact.language)
    yield "Interpreter", contact.interpreter and "You need one"
    yield "How you reached us", contact.get_came_by_display()
    yield "Who asked for you", contact.asked_by
    yield "Who they are to you", contact.relationship
    yield "Groups that you belong to", "; ".join(group.name for group in request.groups.all())


def _findings(request: Request) -> Iterator[tuple[str, list[str]]]:
    yield "Areas of law", related.decided_areas([request.pk])[request.pk]
    yield "Signs that it was urgent", [flag.label for flag in request.flags.warnings()]
    dates = request.deadlines.exclude(state=Deadline.State.DISMISSED)
    yield "Important dates", [*map(_dated, dates)]
    if decision := getattr(request, "eligibility", None):
        yield "Whether you qualify for our service", ["Yes" if decision.eligible else "No"]
    referrals = request.referrals.select_related("service")
    yield "Where we referred you", [f"{it.service}: {it.service.contact}" for it in referrals]
    matters = request.matters.exclude(outcome="").order_by("pk")
    yield "What came of the lawyer's work", [it.get_outcome_display() for it in matters]


def _dated(deadline: Deadline) -> str:
    checked = deadline.state == Deadline.State.CONFIRMED
    doubt = "" if checked else " (we have not checked this date)"
    return f"{deadline.label}: {date_format(deadline.date)}{doubt}"


def _readers(request: Request) -> list[Readers]:
    lawyers = set(request.matters.values_list("lawyer", flat=True))
    seen = audit.events_about(request.pk).exclude(user=None).order_by("at")
    by_role = defaultdict(list)
    for event in seen.select_related("user").defer("request_ids"):
        assert event.user is not None
        by_role[_role(event.user, lawyers)].append(event)
    return [
        Readers(role, len({it.user_id for it in events}), events[0].at, events[-1].at)
        for role, events in by_role.items()
    ]


def _role(person: User, lawyers: set[int]) -> str:
    if person.pk in lawyers:
        return "Lawyers whom we asked to help you"
    if person.is_intake:
        return "Staff who take in requests"
    if person.is_annotator:
        return "Volunteers who label stories with the names taken out"
    return "Other people who work for us, or used to"
