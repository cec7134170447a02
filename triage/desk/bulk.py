"""Assigning, closing or queueing many requests at once. Each is done, or left with a reason."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from triage.accounts.models import User
from triage.core.batches import batched
from triage.desk import cases, owners
from triage.desk.models import Case, Level, Unread
from triage.desk.queue import Row, rows
from triage.web.staleness import Stale, changes

# So many take a few seconds. Any others are counted, for another go.
MOST = 5000
# So many are locked at a time.
BATCH = 200


class Left(NamedTuple):
    pk: int
    reference: str
    why: str


@dataclass
class Result:
    done: list[str] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    remaining: int = 0


@dataclass(frozen=True)
class Selection:
    """Rows that were ticked, each with its seal, or all that matched `as_of` a moment."""

    seals: Mapping[int, str]
    as_of: datetime | None = None

    @classmethod
    def matching(cls, found: QuerySet[Case], as_of: datetime) -> "Selection":
        pks = found.filter(request__created_at__lte=as_of).values_list("pk", flat=True)
        return cls(dict.fromkeys(pks, ""), as_of)

    def change_to(self, row: Row) -> str:
        if self.as_of and row.changed_at and row.changed_at > self.as_of:
            return "It has changed since the list was drawn."
        changed = changes(self.seals[row.pk], row.facts)
        return " ".join(["It has changed.", *Stale(changed).lines[1:]]) if changed else ""


def assign(chosen: Selection, by: User, owner: User | None) -> Result:
    def act(held: list[Case]) -> None:
        owners.assign_all(held, by, owner)

    def obstacle(row: Row) -> str:
        return "" if row.case.unfinished else "It is finished."

    return _each(chosen, obstacle, act)


def close(chosen: Selection, by: User, reason: str, note: str = "") -> Result:
    """Whatever may be an emergency is left for a person to open."""
    cases.require_reason(reason, note)

    def obstacle(row: Row) -> str:
        if row.flags:
            return "It has a flag that nobody has dealt with."
        if row.state in (Case.State.OFFERED, Case.State.ACCEPTED):
            return "A lawyer has it."
        if not row.case.with_staff:
            return "It is finished already."
        if row.unread in (Unread.WAITING, Unread.FAILED) or (
            row.screening and not row.case.read_at
        ):
            return "Nobody has read it, and its screening has not finished."
        # Whoever ticked a row had these two in front of them.
        if chosen.as_of and row.unread:
            return "The software could not read it. Look at it, and tick it."
        if chosen.as_of and row.case.level == Level.NOW:
            return "Its level is “now”. Look at it, and tick it."
        return ""

    return _each(chosen, obstacle, lambda held: cases.close_all(held, by, reason, note))


def put_in_queue(chosen: Selection, by: User) -> Result:
    """Those that were set aside, referred or closed."""

    def act(held: list[Case]) -> None:
        cases.reopen_all(held, by)

    def obstacle(row: Row) -> str:
        if row.state in (Case.State.OFFERED, Case.State.ACCEPTED):
            return "A lawyer has it."
        if row.past_client:
            return "A past client has no story."
        return (
            "It is in the queue already." if row.case.with_staff and not row.case.set_aside else ""
        )

    return _each(chosen, obstacle, act)


def _each(
    chosen: Selection, obstacle: Callable[[Row], str], act: Callable[[list[Case]], None]
) -> Result:
    result, batches = Result(), batched(chosen.seals, BATCH)
    for pks in batches:
        with cases.changing_all(pks) as held:
            ready = []
            for row in rows(pks):
                if why := obstacle(row) or chosen.change_to(row):
                    result.left.append(Left(row.pk, row.reference, why))
                    del held[row.pk]
                else:
                    ready.append(row.reference)
            act(list(held.values()))
        result.done += ready
        if len(result.done) >= MOST:
            result.remaining = sum(map(len, batches))
    return result


def by_reason(left: Iterable[Left]) -> dict[str, list[Left]]:
    grouped: dict[str, list[Left]] = {}
    for it in left:
        grouped.setdefault(it.why, []).append(it)
    return grouped
