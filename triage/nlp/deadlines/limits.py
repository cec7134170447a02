"""Time limits: how long each is, and the event that starts it."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

UNITS = ("days", "weeks", "months", "years")


@dataclass(frozen=True)
class TimeLimit:
    """Something must be done within `length` of `unit` after an event.

    `triggers` are phrases that name the event, and `examples` are sentences that tell of it.
    `state` is empty for a limit that holds everywhere. `note` says what else a person should know.
    """

    name: str
    length: int
    unit: str
    triggers: tuple[str, ...]
    source: str
    state: str = ""
    examples: tuple[str, ...] = ()
    note: str = ""

    @property
    def period(self) -> str:
        return f"{self.length} {self.unit[:-1] if self.length == 1 else self.unit}"

    def last_day(self, event: date) -> date:
        """Day one is the day after the event. The last day never moves for a weekend or holiday."""
        try:
            return event + relativedelta(**{self.unit: self.length})
        except (OverflowError, ValueError):
            return date.max


class Trigger(NamedTuple):
    """Code points `start` to `end` of a story tell of the event that starts this limit."""

    limit: TimeLimit
    start: int
    end: int


SHIPPED_EVENTS = tomllib.loads(Path(__file__).with_name("australia.toml").read_text("utf-8"))
DEFAULT_LIMITS = tuple(
    TimeLimit(**limit, triggers=tuple(event["triggers"]), examples=tuple(event["examples"]))
    for event in SHIPPED_EVENTS.values()
    for limit in event["limits"]
)


def shortest(limits: Collection[TimeLimit], start: date) -> int | None:
    """In days."""
    return min(((limit.last_day(start) - start).days for limit in limits), default=None)
