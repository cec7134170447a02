"""A request's case: changing, closing and reopening it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from django.db import transaction

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import names
from triage.desk.models import Case, Event, Outcome
from triage.desk.models.cases import standing
from triage.desk.placing import Grounds
from triage.intake.models import Request
from triage.intake.stages import Trigger
from triage.intake.triggers import fire


@contextmanager
def changing(request: Request) -> Iterator[Case]:
    """A transaction in which nobody else changes the request. Its case is saved at the end."""
    with changing_all([request.pk]) as held:
        if not held:
            raise Conflict("This request has just been erased.")
        yield held[request.pk]
    request.case = held[request.pk]


@contextmanager
def changing_all(pks: Collection[int]) -> Iterator[dict[int, Case]]:
    """`changing` for up to 500. A case that is taken out of the result is not saved."""
    with transaction.atomic():
        held = {
            it.pk: it for it in Case.objects.select_for_update().filter(pk__in=pks).order_by("pk")
        }
        before = {pk: copy(case) for pk, case in held.items()}
        yield held
        for grounds in Grounds.of(held.values()).values():
            grounds.place()
            grounds.case.save(force_update=True)
        _follow([(before[pk], case) for pk, case in held.items()])


def _follow(changes: Sequence[tuple[Case, Case]]) -> None:
    """What else must change with these cases, each given as it was and as it is."""
    spam = [
        Request(pk=now.pk)
        for was, now in changes
        if was.outcome != now.outcome and Outcome.SPAM in (was.outcome, now.outcome)
    ]
    if spam:
        names.index(spam)
    names.outdate([now.pk for was, now in changes if was.unfinished and not now.unfinished])
    if reopened := [now for was, now in changes if now.open and not was.open]:
        fire(Trigger.REOPENED, [case.pk for case in reopened])
        for case in reopened:
            case.refresh_from_db()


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


def require_reason(reason: str, note: str) -> None:
    if reason == Outcome.OTHER and not note:
        raise Refused("Say what the reason is.")


def close(request: Request, by: User, reason: str, note: str = "") -> None:
    require_reason(reason, note)
    with changing(request) as case:
        if (case.state, case.outcome) != (Case.State.CLOSED, reason):
            case.require(*Case.WITH_STAFF)  # A lawyer's matter is theirs to finish.
            require_account(request, by, note)
            close_all([case], by, reason, note)
        elif note:
            add_note(request, by, note)


def close_all(held: Sequence[Case], by: User, reason: str, note: str = "") -> None:
    for case in held:
        case.move(Case.State.CLOSED, reason)
    kind = Event.Kind.CLOSED_FOR_CONFLICT if reason == Outcome.CONFLICT else Event.Kind.CLOSED
    log_all([case.pk for case in held], by, kind, standing(Case.State.CLOSED, reason), note)


def reopen(request: Request, by: User, note: str = "") -> None:
    """Put a request in the queue that was referred, closed, imported or set aside."""
    with changing(request) as case:
        if request.is_past_client:
            raise Refused("A past client has no story. Add a request for them instead.")
        if case.state in Case.FINISHED or case.set_aside:
            reopen_all([case], by, note)
        elif not case.with_staff:
            raise Conflict("A lawyer has this request. Take it back from them instead.")
        elif note:
            add_note(request, by, note)


def reopen_all(held: Sequence[Case], by: User, note: str = "") -> None:
    for case in held:
        case.set_aside = False
        if not case.with_staff:
            case.return_to_staff()
    log_all([case.pk for case in held], by, Event.Kind.REOPENED, note=note)


def add_note(request: Request, by: User, note: str) -> None:
    with changing(request):
        last = request.events.order_by("pk").last()
        if not (last and (last.by_id, last.note) == (by.pk, note)):
            log(request, by, Event.Kind.NOTE, note=note)
