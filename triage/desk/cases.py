"""A request's case: changing, closing and reopening it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk.models import Case, Event, Outcome
from triage.desk.models.cases import standing
from triage.desk.placing import Grounds
from triage.intake.models import Request
from triage.intake.stages import Trigger
from triage.intake.triggers import fire


@contextmanager
def changing(request: Request) -> Iterator[Case]:
    """A transaction in which nobody else changes the request. Its case is saved at the end."""
    with transaction.atomic():
        case = Case.objects.select_for_update().filter(pk=request.pk).first()
        if case is None:
            raise Conflict("This request has just been erased.")
        was_open = case.open
        yield case
        Grounds.of([case])[case.pk].place()
        case.save()
        if case.open and not was_open:
            fire(Trigger.REOPENED, [case.pk])
            case.refresh_from_db()
    request.case = case


def log(
    request: Request, by: User | None, kind: Event.Kind, what: str = "", note: str = ""
) -> None:
    """Add to the timeline and the audit trail. `what` may say more than the kind's own words."""
    log_all([request.pk], by, kind, what, note)


def log_all(
    pks: Sequence[int], by: User | None, kind: Event.Kind, what: str = "", note: str = ""
) -> None:
    Event.objects.bulk_create(
        Event(request_id=pk, by=by, kind=kind, what=what or kind.label, note=note) for pk in pks
    )
    if pks:
        audit.record(by, audit.Action.CHANGED, str(kind.label), pks)


def require_account(request: Request, by: User, note: str) -> None:
    """Nobody in danger leaves the queue without a word on what was done for them."""
    if not note and (live := [flag.label for flag in request.flags.live()]):
        raise Refused(f"This request is flagged: {'; '.join(live)}. Say in the note what was done.")
    # A person has now answered for these, so screening may no longer turn them into hints.
    request.flags.live().filter(raised_by=None).update(raised_by=by)


def close(request: Request, by: User, reason: str, note: str = "") -> None:
    if reason == Outcome.OTHER and not note:
        raise Refused("Say what the reason is.")
    with changing(request) as case:
        if (case.state, case.outcome) == (Case.State.CLOSED, reason):
            if note:
                add_note(request, by, note)
            return
        case.require(*Case.WITH_STAFF)  # A lawyer's matter is theirs to finish.
        require_account(request, by, note)
        case.move(Case.State.CLOSED, reason)
        kind = Event.Kind.CLOSED_FOR_CONFLICT if reason == Outcome.CONFLICT else Event.Kind.CLOSED
        log(request, by, kind, standing(case.state, reason), note)


def reopen(request: Request, by: User, note: str = "") -> None:
    """Put a referred, closed or imported request in the queue."""
    with changing(request) as case:
        if case.with_staff:
            if note:
                add_note(request, by, note)
            return
        if request.is_past_client:
            raise Refused("A past client has no story. Add a request for them instead.")
        if case.state not in Case.FINISHED:
            raise Conflict("A lawyer has this request. Take it back from them instead.")
        case.return_to_staff()
        log(request, by, Event.Kind.REOPENED, note=note)


def add_note(request: Request, by: User, note: str) -> None:
    with changing(request):
        last = request.events.order_by("pk").last()
        if not (last and (last.by_id, last.note) == (by.pk, note)):
            log(request, by, Event.Kind.NOTE, note=note)
