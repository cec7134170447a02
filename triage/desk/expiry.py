"""How long a lawyer has to answer an offer."""

from datetime import date, datetime, time, timedelta

from django.db.models import Min, QuerySet
from django.utils import timezone

from triage.desk.models import Deadline, Level, Matter

MOST_HOURS = 30 * 24
CHOICES = {4: "4 hours", 24: "1 day", 48: "2 days", 168: "7 days", 336: "14 days"}
DEFAULT_HOURS: dict[str, int] = {Level.NOW: 4, Level.SOON: 48, Level.ROUTINE: 168}
# When a deadline is today or hours away, the lawyer still needs time to read the offer.
SHORTEST = timedelta(hours=4)


def of_offer(request_id: int, hours: int) -> datetime:
    chosen = timezone.now() + timedelta(hours=hours)
    day = _ahead().filter(request=request_id).aggregate(first=Min("date"))["first"]
    return min(chosen, _latest_before(day)) if day else chosen


def overtaken() -> dict[int, datetime]:
    """The new expiry of each offer whose request has since been given an earlier deadline."""
    offers = Matter.objects.live().filter(state=Matter.State.OFFERED).exclude(expires_at=None)
    deadlines = _ahead().filter(request__in=offers.values("request"))
    first = dict(deadlines.order_by().values_list("request").annotate(Min("date")))
    return {
        pk: latest
        for pk, request, expires_at in offers.values_list("pk", "request", "expires_at")
        if request in first
        and expires_at
        and (latest := _latest_before(first[request])) < expires_at
    }


def _ahead() -> QuerySet[Deadline]:
    standing = Deadline.objects.exclude(state=Deadline.State.DISMISSED)
    return standing.filter(date__gte=timezone.localdate())


def _latest_before(deadline: date) -> datetime:
    """As its day begins, which leaves staff that day. Never after the day has ended."""
    begins, ends = (
        timezone.make_aware(datetime.combine(deadline, it)) for it in (time.min, time(23, 59))
    )
    return min(max(begins, timezone.now() + SHORTEST), ends)
