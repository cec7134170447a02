"""Whether a case is in the queue, at what level, and where. `nlp.urgency` does the arithmetic."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta

from django.utils import timezone

from triage.desk.models import Case, Deadline, Event, Flag
from triage.desk.models.cases import priority_key
from triage.nlp.urgency import LEVELS, NOW, Signs, grade


def place(
    case: Case, flags: Collection[Flag], deadlines: Iterable[Deadline], stages: Mapping[str, str]
) -> None:
    """It takes all the case's flags and deadlines, and the status of each of its stages."""
    today, signs = timezone.localdate(), signs_of(case, flags, deadlines, stages)
    if case.stated_level and _hides_something(case, signs, today):
        case.stated_level, case.overruled = "", None
        kind = Event.Kind.LEVEL_LAPSED
        Event.objects.create(request_id=case.pk, kind=kind, what=kind.label)
    case.level, priority = grade(replace(signs, level=case.stated_level), today)
    case.priority_key, case.due = priority_key(priority, signs.received), signs.due
    # A flag that came after the hand-off is one that nobody has seen.
    unseen = any(it.live and case.settled_at and it.raised_at > case.settled_at for it in flags)
    case.open = case.state in Case.OPEN or unseen
    case.now_since = (case.now_since or timezone.now()) if case.open and case.level == NOW else None
    nearing = case.open and case.due and case.due > today
    case.place_on = today + timedelta(days=1) if nearing else None


def signs_of(
    case: Case, flags: Collection[Flag], deadlines: Iterable[Deadline], stages: Mapping[str, str]
) -> Signs:
    received = timezone.localdate(case.received_at)
    days = [it.date for it in deadlines if it.state != Deadline.State.DISMISSED]
    return Signs(
        flags=[flag.kind for flag in flags if flag.live],
        imminence=case.imminence,
        watch=bool(case.unread(stages)) or any(flag.acted_on for flag in flags),
        due=most_pressing(days, received),
        received=received,
    )


def most_pressing(days: Collection[date], received: date) -> date | None:
    """The first deadline that was still ahead when the request came, or else the last."""
    ahead = [day for day in days if day >= received]
    return min(ahead) if ahead else max(days, default=None)


def reasons(signs: Signs, today: date) -> dict[str, str]:
    """The level that each danger, and the deadline, would give on its own."""
    story = Signs(imminence=signs.imminence)
    alone = {"story": story} | {kind: replace(story, flags=[kind]) for kind in signs.flags}
    if signs.due:
        alone[signs.due.isoformat()] = Signs(due=signs.due, received=signs.received)
    return {name: grade(sign, today).level for name, sign in alone.items()}


def _hides_something(case: Case, signs: Signs, today: date) -> bool:
    """Something is more urgent than the level that staff set, and than it was when they did."""
    seen = case.overruled or {}
    return any(
        LEVELS.index(level) < min(map(LEVELS.index, (case.stated_level, seen.get(it, LEVELS[-1]))))
        for it, level in reasons(signs, today).items()
    )
