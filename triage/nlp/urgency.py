"""How urgent a request is: its level, and its priority within the queue. Higher comes first."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

NOW, SOON, ROUTINE = LEVELS = ("now", "soon", "routine")
# A threat of one of these kinds can cost a life. The others threaten a home or liberty.
THREATS_TO_LIFE = frozenset(
    {"violence", "self_harm", "child_at_risk", "exploitation", "essentials"}
)

# Priority rises by this much for each day of waiting, so that a routine request passes a new
# "soon" one after one to three months. It would take over a decade to pass a "now".
A_DAY = 2
# A deadline this many days off, or fewer, makes a request "now", or else "soon".
DAYS_TO_NOW, DAYS_TO_SOON = 2, 14
# One that passes while a request waits keeps it at "now" for this long.
DAYS_JUST_MISSED = 14
# A limit with no known start makes a request "soon" if it is of this many days or fewer.
SHORT_LIMIT = 35
# The imminence from which a flagged story is "now", and from which any story is "soon".
IMMINENT, PRESSING = 0.3, 0.3

# Where each band of priority starts. A request stands up to `_SPREAD` above that.
_ROUTINE, _SOON, _NOW, _LIFE = 0, 60, 10_000, 20_000
_SPREAD = 100
_FLAGGED = 20
_RUNNING = 5
# A flag that no model has weighed is taken to be as likely imminent as not.
_UNWEIGHED = 0.5
_FARTHEST_DAYS = 90


@dataclass(frozen=True)
class Signs:
    """All that urgency depends on, other than the day and the time spent waiting.

    `flags` holds the kinds of those that nobody has dealt with. `imminence` is the chance that the
    story needs someone today, or None if no model has said. `watch` is for whatever else keeps a
    request from being routine, such as a story that has not been read. `due` is its most pressing
    deadline. `running` is the length in days of the shortest limit that may be running from a day
    that nobody knows. `level` is one that a person has set.
    """

    flags: Collection[str] = ()
    imminence: float | None = None
    watch: bool = False
    due: date | None = None
    received: date = date.min
    level: str = ""
    running: int | None = None


class Grade(NamedTuple):
    level: str
    priority: float


def grade(signs: Signs, today: date) -> Grade:
    """The grade of a request that has not waited. Add `A_DAY` for each day that it has."""
    unweighed = _UNWEIGHED if signs.flags else 0
    imminence = unweighed if signs.imminence is None else signs.imminence
    in_danger = bool(signs.flags) and imminence >= IMMINENT
    days_left = _days_left(signs, today)
    watch = signs.watch or (signs.running is not None and signs.running <= SHORT_LIMIT)
    if signs.level:
        level = signs.level
    elif in_danger or days_left <= DAYS_TO_NOW:
        level = NOW
    elif signs.flags or watch or imminence >= PRESSING or days_left <= DAYS_TO_SOON:
        level = SOON
    else:
        level = ROUTINE
    band = {NOW: _NOW, SOON: _SOON, ROUTINE: _ROUTINE}[level]
    if level == NOW and (in_danger or signs.level) and not THREATS_TO_LIFE.isdisjoint(signs.flags):
        band = _LIFE
    nearness = 0 if days_left > _FARTHEST_DAYS else 1 / (1 + max(days_left, 0) / 4)
    within = _SPREAD * max(imminence, nearness) + _FLAGGED * bool(signs.flags)
    within += _RUNNING * (signs.running is not None)
    # A level that a person has lowered stays below the next.
    return Grade(level, round(band + (min(within, _SOON - 1) if level == ROUTINE else within), 2))


def most_pressing(days: Collection[date], received: date, today: date) -> date | None:
    """The first deadline that is ahead, or has just passed while waiting, or else the last."""
    ahead = [day for day in days if day >= max(received, today - timedelta(DAYS_JUST_MISSED))]
    return min(ahead) if ahead else max(days, default=None)


def _days_left(signs: Signs, today: date) -> float:
    """One that passed long ago, or before the request came, cannot be met, but calls for action."""
    if signs.due is None:
        return float("inf")
    passed = signs.due < signs.received or (today - signs.due).days > DAYS_JUST_MISSED
    return DAYS_TO_SOON if passed else (signs.due - today).days
