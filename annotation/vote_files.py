"""Reading and checking a file of annotations, whose rows may come in any order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from annotation import people
from annotation.models import SUBMITTED, State
from annotation.schemes import Vote
from triage.areas.choices import check_together
from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.core.spool import SortedSpool
from triage.intake.models import Request
from triage.tables import BadRows, Row, fold, read_table

COLUMNS = ("request_id", "annotator", "area", "confidence")
MAX_ANNOTATORS = 10_000


@dataclass(slots=True)
class Found:
    """One annotator's rows about one request."""

    row: int
    not_judged: list[str]
    late: bool
    chosen: dict[str, int] = field(default_factory=dict)


def _confidence(cell: str) -> int:
    with suppress(ValueError):
        number = float(cell.removesuffix("%"))
        if number.is_integer() and 1 <= number <= 100:
            return int(number)
    raise Refused("The confidence must be a whole number from 1 to 100.")


class VoteFile:
    """Iterates over its `count` requests: each one's id, and its annotations by address.

    `names` maps those addresses to what the file calls them.
    """

    def __init__(self, path: Path, spool: SortedSpool) -> None:
        self._spool = spool
        self.areas = {str(area.pk): area for area in Area.objects.brief()}
        self.offered = {pk for pk, area in self.areas.items() if not area.retired}
        self.names: dict[str, str] = {}
        self.count = 0
        by_name = {fold(area.name): pk for pk, area in self.areas.items()}
        self._area_id = lru_cache(1000)(lambda name: by_name.get(fold(name)))
        self._address = lru_cache(10_000)(people.address)
        self._table = read_table(path, COLUMNS)
        self.bad = BadRows(self._table.name)

    def read(self, progress: Progress) -> None:
        """Check every row, and raise `BadRows` if any is at fault."""
        self._spool.extend(self._good_rows(progress))
        # Going through them also finds the rows that contradict each other.
        self.count = sum(1 for _ in self)
        self.bad.check()

    def __iter__(self) -> Iterator[tuple[int, dict[str, Found]]]:
        for request_id, rows in groupby(self._spool, itemgetter(0)):
            theirs: dict[str, Found] = {}
            for _, row, address, area, confidence, not_judged, late in rows:
                found = theirs.setdefault(address, Found(row, not_judged.split(), bool(late)))
                try:
                    self._choose(found.chosen, area, confidence)
                except Refused as fault:
                    self.bad.add(row, str(fault))
            yield request_id, theirs

    def vote(self, found: Found) -> Vote:
        left_out = set(found.not_judged).difference(found.chosen)
        return Vote(
            found.chosen, [a for a in self.areas if a in self.offered and a not in left_out]
        )

    def _good_rows(self, progress: Progress) -> Iterator[tuple[Any, ...]]:
        for rows in batched(self._table.rows(self.bad)):
            yield from self._good(rows)
            if len(self.names) > MAX_ANNOTATORS:
                raise Refused(f"{self.bad.name} names more than {MAX_ANNOTATORS:,} annotators.")
            progress("Reading rows", rows[-1].number, 0)

    def _good(self, rows: list[Row]) -> Iterator[tuple[Any, ...]]:
        stored = Request.objects.filter(reference__in={row.get("request_id") for row in rows})
        request_ids = dict(stored.values_list("reference", "pk"))
        for row in rows:
            try:
                yield self._parse(row, request_ids.get(row.get("request_id")))
            except Refused as fault:
                row.reject(str(fault))

    def _parse(self, row: Row, request_id: int | None) -> tuple[Any, ...]:
        if request_id is None:
            raise Refused("No request has this request_id. Import the requests first.")
        name = row.get("annotator")
        if not 0 < len(name) <= people.NAME_LENGTH:
            raise Refused(f"The annotator must have 1 to {people.NAME_LENGTH} characters.")
        area = self._area(row.get("area"))
        confidence = _confidence(row.get("confidence"))
        if (state := fold(row.get("state"))) not in ("", *SUBMITTED):
            raise Refused("The state must be “finished”, “late” or empty.")
        address = self._address(name)
        self.names.setdefault(address, name)
        not_judged = " ".join(map(self._area, row.list("not_judged")))
        # A retired area that the file names was on offer when its annotations were made.
        self.offered.add(area)
        return request_id, row.number, address, area, confidence, not_judged, state == State.LATE

    def _choose(self, chosen: dict[str, int], area: str, confidence: int) -> None:
        if chosen.setdefault(area, confidence) != confidence:
            raise Refused("An earlier row gives this annotator another confidence in this area.")
        check_together([self.areas[pk] for pk in chosen])

    def _area(self, name: str) -> str:
        if pk := self._area_id(name):
            return pk
        shown = "".join(filter(str.isprintable, name[:60]))
        raise Refused(f"There is no area called “{shown}”." if name else "The area is empty.")
