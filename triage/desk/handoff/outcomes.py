"""Referring, closing and reopening a request, and writing a note on it."""

from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import cases
from triage.desk.models import Case, Event, Outcome, Service
from triage.desk.models.cases import standing
from triage.intake.models import Request


def refer(request: Request, by: User, service: Service, note: str = "") -> None:
    """Record a referral. Nothing is sent to the service."""
    with cases.changing(request) as case:
        if (case.state, case.service_id) == (Case.State.REFERRED, service.pk):
            return
        case.move(Case.State.REFERRED, service=service)
        cases.log(request, by, Event.Kind.REFERRED, f"Referred to {service}", note)


def close(request: Request, by: User, reason: str, note: str = "") -> None:
    if reason == Outcome.OTHER and not note:
        raise Refused("Say what the reason is.")
    with cases.changing(request) as case:
        if (case.state, case.outcome) == (Case.State.CLOSED, reason):
            return
        case.require(*Case.WITH_STAFF)  # A lawyer's matter is theirs to finish.
        case.move(Case.State.CLOSED, reason)
        kind = Event.Kind.CLOSED_FOR_CONFLICT if reason == Outcome.CONFLICT else Event.Kind.CLOSED
        cases.log(request, by, kind, standing(case.state, reason), note)


def reopen(request: Request, by: User, note: str = "") -> None:
    """Put a referred, closed or imported request in the queue."""
    with cases.changing(request) as case:
        if case.with_staff:
            return
        if case.state not in Case.FINISHED:
            raise Conflict("A lawyer has this request. Take it back from them instead.")
        case.return_to_staff()
        cases.log(request, by, Event.Kind.REOPENED, note=note)


def add_note(request: Request, by: User, note: str) -> None:
    with cases.changing(request):
        last = request.events.order_by("pk").last()
        if not (last and (last.by_id, last.note) == (by.pk, note)):
            cases.log(request, by, Event.Kind.NOTE, note=note)
