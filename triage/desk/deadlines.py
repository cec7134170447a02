"""What staff decide about a request's deadlines, and the dates that they count from.

Doing the same thing twice changes nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db import transaction
from django.utils import timezone

from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import cases
from triage.desk.models import Deadline, Event, RunningLimit
from triage.intake import dates
from triage.intake.models import Request
from triage.intake.signals import dated
from triage.intake.stages import Trigger
from triage.intake.triggers import fire

Kind = Event.Kind
MOST_DEADLINES = 100


@transaction.atomic
def set_received(request: Request, by: User, date: date) -> None:
    if fault := dates.received_fault(date):
        raise Refused(fault)
    with cases.changing(request):
        request.refresh_from_db(fields=["received"])
    if (was := request.received) != date:
        request.received = date
        request.save(update_fields=["received"])
        dated.send(Request, request_ids=[request.pk])
        what = f"Changed the date received from {_written(was)}" if was else "Set the date received"
        cases.log(request, by, Kind.RECEIVED_SET, f"{what} to {_written(date)}")
        fire(Trigger.DATED, [request.pk])


@dataclass(frozen=True)
class Question:
    """One undated event, with the limits that it may have started."""

    limits: list[RunningLimit]

    @property
    def first(self) -> RunningLimit:
        return self.limits[0]


def questions(running: Sequence[RunningLimit]) -> list[Question]:
    """Limits with the same triggers have the same event. The shortest comes first."""
    events: dict[tuple[str, date | None, bool], list[RunningLimit]] = {}
    today = timezone.localdate()
    for row in sorted(running, key=lambda row: row.limit.spec.last_day(today)):
        events.setdefault((row.limit.triggers, row.happened, row.dismissed), []).append(row)
    return [Question(limits) for limits in events.values()]


def date_limit(request: Request, by: User, limit: int, date: date) -> None:
    what = f"Dated the event that starts a time limit: {_written(date)}"
    _answer(request, by, limit, Kind.LIMIT_DATED, what, happened=date)


def dismiss_limit(request: Request, by: User, limit: int, note: str = "") -> None:
    _answer(request, by, limit, Kind.LIMIT_DISMISSED, dismissed=True, note=note)


def restore_limit(request: Request, by: User, limit: int) -> None:
    _answer(request, by, limit, Kind.LIMIT_RESTORED)


@transaction.atomic
def _answer(
    request: Request,
    by: User,
    pk: int,
    kind: Event.Kind,
    what: str = "",
    happened: date | None = None,
    dismissed: bool = False,
    note: str = "",
) -> None:
    with cases.changing(request):
        running = request.running_limits.select_related("limit")
        if not (row := running.filter(pk=pk).first()):
            raise Refused("This request has no such running limit. It may have been read again.")
        if (row.happened, row.dismissed) == (happened, dismissed):
            if note:
                cases.add_note(request, by, note)
            return
        if not row.to_ask and (happened or dismissed):
            raise Conflict("Nothing was changed, as someone has answered this. Undo that first.")
        [question] = (it for it in questions(list(running)) if row in it.limits)
        same = running.filter(pk__in=[it.pk for it in question.limits])
        same.update(happened=happened, dismissed=dismissed)
        cases.log(request, by, kind, what, note)
    fire(Trigger.DATED, [request.pk])


def add_deadline(request: Request, by: User, kind: str, date: date, note: str = "") -> None:
    with cases.changing(request):
        if request.deadlines.count() >= MOST_DEADLINES:
            raise Refused(f"A request can have {MOST_DEADLINES} deadlines.")
        fields = {"kind": kind, "date": date, "state": Deadline.State.CONFIRMED}
        if not request.deadlines.filter(**fields).exists():
            added = request.deadlines.create(**fields)
            cases.log(request, by, Kind.DEADLINE_ADDED, f"Added a deadline: {_named(added)}", note)


def confirm_deadline(request: Request, by: User, deadline: int, date: date | None = None) -> None:
    """With a `date`, this corrects it too."""
    with cases.changing(request):
        row = _deadline(request, deadline)
        was, state = row.date, row.state
        row.date, row.state = date or was, Deadline.State.CONFIRMED
        row.save()
        if row.date != was:
            what = f"Corrected a deadline from {_written(was)}: {_named(row)}"
            cases.log(request, by, Kind.DEADLINE_CORRECTED, what)
        elif row.state != state:
            cases.log(request, by, Kind.DEADLINE_CONFIRMED, f"Confirmed a deadline: {_named(row)}")


def dismiss_deadline(request: Request, by: User, deadline: int, note: str = "") -> None:
    with cases.changing(request):
        row = _deadline(request, deadline)
        if row.state != Deadline.State.DISMISSED:
            row.state = Deadline.State.DISMISSED
            row.save()
            what = f"Dismissed a deadline: {_named(row)}"
            cases.log(request, by, Kind.DEADLINE_DISMISSED, what, note)
        elif note:
            cases.add_note(request, by, note)


@transaction.atomic
def restore_deadline(request: Request, by: User, deadline: int) -> None:
    """A date that staff gave stands. One that was read from the story is worked out afresh."""
    with cases.changing(request):
        row = _deadline(request, deadline)
        if row.state != Deadline.State.DISMISSED:
            return
        as_read = row.found == row.date
        row.state = Deadline.State.UNCONFIRMED if as_read else Deadline.State.CONFIRMED
        row.save()
        cases.log(request, by, Kind.DEADLINE_RESTORED, f"Restored a deadline: {_named(row)}")
    fire(Trigger.DATED, [request.pk])


def _deadline(request: Request, pk: int) -> Deadline:
    if row := request.deadlines.filter(pk=pk).first():
        return row
    raise Refused("This request has no such deadline. The time limits may have changed.")


def _named(deadline: Deadline) -> str:
    return f"{deadline.get_kind_display().lower()}, {_written(deadline.date)}"


def _written(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
