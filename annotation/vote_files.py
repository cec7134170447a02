"""Finished annotations in a file, gathered by request. Our own format has a row for each area."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from annotation.models import SUBMITTED, Annotation, State
from triage.accounts.models import digest
from triage.areas.models import Area, check_together
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.core.spool import SortedSpool
from triage.intake.models import Request
from triage.tables import BadRows, Row, Table, fold, same_id

COLUMNS = ("request_id", "annotator", "area", "confidence")
MAX_ANNOTATORS = 10_000
MAX_NAME_LENGTH = 200
# Every account needs an address. Mail to this domain, which RFC 2606 reserves, goes nowhere.
NO_ADDRESS = "@imported.invalid"


@dataclass(slots=True)
class FileVote:
    """One annotator's say on one request. Any `spans` are offsets into `text`."""

    bad: BadRows
    row: int
    not_judged: list[str] = field(default_factory=list)
    late: bool = False
    chosen: dict[str, int] = field(default_factory=dict)
    spans: list[list[int]] = field(default_factory=list)
    text: str = ""


class Votes:
    """Iterates over its `count` requests: each one's id, and its annotations by address.

    `names` maps those addresses to what the file calls them.
    """

    not_usable = (
        "Annotation needs a released text and consent, and this request lacks one or both. "
        "If it has both, import it again with --released."
    )

    def __init__(self, spool: SortedSpool) -> None:
        self._spool = spool
        self.areas = {str(area.pk): area for area in Area.objects.brief()}
        self.by_name = {fold(area.name): pk for pk, area in self.areas.items()}
        self.offered = {pk for pk, area in self.areas.items() if not area.retired}
        self.names: dict[str, str] = {}
        self.count, self.counts = 0, Counter[str]()
        self._address = lru_cache(10_000)(_address)
        self._bad: list[BadRows] = []

    def __iter__(self) -> Iterator[tuple[int, dict[str, FileVote]]]:
        raise NotImplementedError

    def prepare(self) -> None:
        """Whatever must be stored first, in the same transaction as the annotations."""

    def check(self) -> None:
        if len(self.names) > MAX_ANNOTATORS:
            raise Refused(f"{self._bad[0].name} names more than {MAX_ANNOTATORS:,} annotators.")
        for bad in self._bad:
            bad.check()

    def judged(self, found: FileVote) -> list[str]:
        left_out = set(found.not_judged).difference(found.chosen)
        return [area for area in self.areas if area in self.offered and area not in left_out]

    def judges_more(self, stored: Annotation) -> bool:
        """Whether the file shows that this annotator, who chose the same, had more on offer."""
        return False

    def address_of(self, name: str) -> str:
        if not (0 < len(name) <= MAX_NAME_LENGTH):
            raise Refused(f"The annotator must have 1 to {MAX_NAME_LENGTH} characters.")
        self.names.setdefault(address := self._address(name), name)
        return address

    def choose(self, vote: FileVote, row: int, area: str, confidence: int) -> None:
        try:
            if vote.chosen.setdefault(area, confidence) != confidence:
                raise Refused(
                    "An earlier row gives this annotator another confidence in this area."
                )
            check_together([self.areas[pk] for pk in vote.chosen])
        except Refused as fault:
            vote.bad.add(row, str(fault))


class VoteFile(Votes):
    def read(self, table: Table, progress: Progress) -> None:
        """Check every row, and raise `BadRows` if any is at fault."""
        self._bad = [BadRows(table.name)]
        self._area_id = lru_cache(1000)(lambda name: self.by_name.get(fold(name)))
        self._spool.extend(self._good_rows(table, progress))
        # Going through them also finds the rows that contradict each other.
        self.count = sum(1 for _ in self)
        self.check()

    def __iter__(self) -> Iterator[tuple[int, dict[str, FileVote]]]:
        for request_id, rows in groupby(self._spool, itemgetter(0)):
            votes: dict[str, FileVote] = {}
            for _, row, address, area, confidence, not_judged, late in rows:
                if address not in votes:
                    votes[address] = FileVote(self._bad[0], row, not_judged.split(), bool(late))
                self.choose(votes[address], row, area, confidence)
            yield request_id, votes

    def _good_rows(self, table: Table, progress: Progress) -> Iterator[tuple[Any, ...]]:
        for rows in batched(table.rows(self._bad[0])):
            stored = Request.objects.filter(reference__in={row.get("request_id") for row in rows})
            request_ids = dict(stored.values_list("reference", "pk"))
            for row in rows:
                try:
                    written = row.get("request_id")
                    yield self._parse(row, request_ids.get(written) or self._mangled(written))
                except Refused as fault:
                    row.reject(str(fault))
            if len(self.names) > MAX_ANNOTATORS:
                self.check()
            progress("Reading rows", rows[-1].number, 0)

    @cached_property
    def _by_same_id(self) -> dict[str, int | None]:
        """None where several requests share the key."""
        found: dict[str, int | None] = {}
        for reference, pk in Request.objects.values_list("reference", "pk").iterator():
            key = same_id(reference)
            found[key] = None if key in found else pk
        return found

    def _mangled(self, written: str) -> int:
        """A spreadsheet writes 3085 as 3085.0, and 0017 as 17."""
        if (key := same_id(written)) not in self._by_same_id:
            raise Refused("No request has this request_id. Import the requests first.")
        if (pk := self._by_same_id[key]) is None:
            raise Refused("This request_id could be any of several. Write it as it is stored.")
        return pk

    def _parse(self, row: Row, request_id: int) -> tuple[Any, ...]:
        address = self.address_of(row.get("annotator"))
        area = self._area(row.get("area"))
        confidence = _confidence(row.get("confidence"))
        if (state := fold(row.get("state"))) not in ("", *SUBMITTED):
            raise Refused("The state must be “finished”, “late” or empty.")
        not_judged = " ".join(map(self._area, row.list("not_judged", self.by_name)))
        # A retired area that the file names was on offer when its annotations were made.
        self.offered.add(area)
        return request_id, row.number, address, area, confidence, not_judged, state == State.LATE

    def _area(self, name: str) -> str:
        if pk := self._area_id(name):
            return pk
        shown = "".join(filter(str.isprintable, name[:60]))
        raise Refused(f"There is no area called “{shown}”." if name else "The area is empty.")


def _confidence(cell: str) -> int:
    with suppress(ValueError):
        number = float(cell.removesuffix("%"))
        if number.is_integer() and 1 <= number <= 100:
            return int(number)
    raise Refused("The confidence must be a whole number from 1 to 100.")


def _address(written: str) -> str:
    """The account's address, in lower case, for an annotator as a file names them."""
    try:
        validate_email(written)
    except ValidationError:
        return digest(fold(written))[:24] + NO_ADDRESS
    return written.lower()
