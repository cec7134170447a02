"""When to come back to a request. None of this changes its level or its place in the queue."""

from datetime import date, timedelta

from django.utils import timezone
from django.utils.formats import date_format

from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import cases
from triage.desk.models import Case, Event, Level
from triage.intake.models import Request

# In weekdays: how long to leave it after a try, and how long to wait for a client.
AFTER_A_TRY = {Level.NOW.value: 0, Level.SOON.value: 1, Level.ROUTINE.value: 3}
FOR_A_CLIENT = AFTER_A_TRY | {Level.SOON.value: 2, Level.ROUTINE.value: 5}
SAME_TRY = timedelta(minutes=1)
FRIDAY = 4


def next_day(case: Case, weekdays: int) -> date:
    """That many weekdays from now, but at the latest the weekday before a deadline ahead."""
    today = timezone.localdate()
    ahead = (today + timedelta(days) for days in range(1, 2 * weekdays + 3))
    days = [day for day in ahead if day.weekday() <= FRIDAY][:weekdays]
    limit = case.due if case.due and case.due >= today else date.max
    return max((day for day in days if day < limit), default=today)


def set_follow_up(
    request: Request, by: User, date: date | None = None, waiting_for_client: bool = False
) -> None:
    """Waiting always has a date, so that a client who never answers is not forgotten."""
    with cases.changing(request) as case:
        _require_open(case)
        if date and date != case.follow_up and date < timezone.localdate():
            raise Refused("The follow-up date has passed. Choose today or a later day.")
        if waiting_for_client and not date:
            date = next_day(case, FOR_A_CLIENT[case.level])
        if (date, waiting_for_client) != (case.follow_up, case.waiting_for_client):
            case.follow_up, case.waiting_for_client = date, waiting_for_client
            what = _sentence("Waiting for client" if waiting_for_client else "", date)
            cases.log(request, by, Event.Kind.FOLLOW_UP_SET, what)


def tried(request: Request, by: User, note: str = "") -> None:
    """The follow-up moves to the day for the next try, unless an earlier one is still ahead."""
    with cases.changing(request) as case:
        _require_open(case)
        if request.events.filter(kind=Event.Kind.TRIED, by=by, at__gt=timezone.now() - SAME_TRY):
            if note:
                cases.add_note(request, by, note)
            return
        again = next_day(case, AFTER_A_TRY[case.level])
        if not (case.follow_up and timezone.localdate() < case.follow_up < again):
            case.follow_up = again
        kind = Event.Kind.TRIED
        cases.log(request, by, kind, _sentence(str(kind.label), case.follow_up), note)


def tries(request: Request) -> int:
    return request.events.filter(kind=Event.Kind.TRIED).count()


def _sentence(opening: str, day: date | None) -> str:
    follow_up = f"Follow up on {date_format(day)}" if day else "No follow-up"
    return f"{opening}. {follow_up}" if opening else follow_up


def _require_open(case: Case) -> None:
    if not case.open:
        raise Conflict(f"Nothing was changed, as it is now {case.get_state_display().lower()}.")
