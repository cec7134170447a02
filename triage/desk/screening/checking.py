"""What staff decide about flags and deadlines. Doing the same thing twice changes nothing."""

from datetime import date

from django.utils import timezone

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases
from triage.desk.models import Deadline, Event
from triage.intake.models import Request
from triage.nlp.screening import KINDS

MOST_DEADLINES = 100


def raise_flag(request: Request, by: User, kind: str, note: str = "") -> None:
    with cases.changing(request):
        flag, new = request.flags.get_or_create(kind=kind)
        if new or flag.cleared:
            flag.cleared_by, flag.raised_at = None, timezone.now()
            flag.save()
            cases.log(request, by, Event.Kind.FLAG_RAISED, f"Raised the flag “{KINDS[kind]}”", note)


def clear_flag(request: Request, by: User, kind: str, note: str = "") -> None:
    with cases.changing(request):
        flags = request.flags.filter(kind=kind)
        if flags.filter(cleared_by=None).update(cleared_by=by):
            cases.log(
                request, by, Event.Kind.FLAG_CLEARED, f"Cleared the flag “{KINDS[kind]}”", note
            )
        elif not flags.exists():
            raise Refused("This request has no such flag.")


def add_deadline(request: Request, by: User, kind: str, date: date, note: str = "") -> None:
    with cases.changing(request):
        if request.deadlines.count() >= MOST_DEADLINES:
            raise Refused(f"A request can have {MOST_DEADLINES} deadlines.")
        fields = {"kind": kind, "date": date, "state": Deadline.State.CONFIRMED}
        if not request.deadlines.filter(**fields).exists():
            added = request.deadlines.create(**fields)
            cases.log(
                request, by, Event.Kind.DEADLINE_ADDED, f"Added a deadline: {_named(added)}", note
            )


def confirm_deadline(request: Request, by: User, deadline: int, date: date | None = None) -> None:
    """With a `date`, this corrects it too."""
    with cases.changing(request):
        row = _deadline(request, deadline)
        was, state = row.date, row.state
        row.date, row.state = date or was, Deadline.State.CONFIRMED
        row.save()
        if row.date != was:
            what = f"Corrected a deadline from {_written(was)}: {_named(row)}"
            cases.log(request, by, Event.Kind.DEADLINE_CORRECTED, what)
        elif row.state != state:
            cases.log(
                request, by, Event.Kind.DEADLINE_CONFIRMED, f"Confirmed a deadline: {_named(row)}"
            )


def dismiss_deadline(request: Request, by: User, deadline: int) -> None:
    with cases.changing(request):
        row = _deadline(request, deadline)
        if row.state != Deadline.State.DISMISSED:
            row.state = Deadline.State.DISMISSED
            row.save()
            cases.log(
                request, by, Event.Kind.DEADLINE_DISMISSED, f"Dismissed a deadline: {_named(row)}"
            )


def _deadline(request: Request, pk: int) -> Deadline:
    if row := request.deadlines.filter(pk=pk).first():
        return row
    raise Refused("This request has no such deadline. The time limits may have changed.")


def _named(deadline: Deadline) -> str:
    return f"{deadline.label.lower()}, {_written(deadline.date)}"


def _written(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
