"""Turning a row into what will be stored."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from triage.areas.models import Area, check_together
from triage.core.errors import Refused
from triage.intake.importing.columns import Columns
from triage.intake.models import Group
from triage.intake.stories import id_fault, story_fault
from triage.tables import Row, fold, yes_or_no

MAX_NAME_LENGTH = 200
MAX_GROUP_LENGTH = 100
MAX_NEW_GROUPS = 200
# Anything longer may be a story in the wrong column, and is not repeated in a message.
_QUOTABLE = 60


class Record(NamedTuple):
    """`key` is the row's own id or, failing that, its fingerprint. `labels` is JSON, or empty."""

    row: int
    key: str
    has_id: bool
    text: str
    consent: bool
    client_name: str
    other_party: str
    groups: tuple[str, ...]
    labels: str


class RecordReader:
    """Reads the rows of one file. `new_groups` maps the folded names that it met to their own."""

    def __init__(self, columns: Columns, released: bool) -> None:
        self._columns, self._released = columns, released
        self._groups = {fold(name) for name in Group.objects.values_list("name", flat=True)}
        self._repeats: Counter[str] = Counter()
        self.new_groups: dict[str, str] = {}
        # Most rows repeat a set of labels or groups that an earlier row had.
        self._labels = lru_cache(4096)(self._labels_as_json)
        self._group = lru_cache(4096)(self._group_key)

    def read(self, row: Row) -> Record | None:
        """The row's record, or None once the row has been rejected."""
        try:
            record = self._record(row)
        except Refused as fault:
            row.reject(str(fault))
            return None
        return None if row.rejected else record

    def _record(self, row: Row) -> Record:
        text, reference = row["text"], self._field(row, "id")
        if fault := story_fault(text) or id_fault(reference):
            raise Refused(fault)
        names = self._field(row, "client_name"), self._field(row, "other_party")
        if max(map(len, names)) > MAX_NAME_LENGTH:
            raise Refused(f"A name is over {MAX_NAME_LENGTH} characters long.")
        consent = _answer(self._field(row, "consent"), "consent")
        return Record(
            row.number,
            reference or self._fingerprint(text, *names),
            bool(reference),
            text,
            # A row that says no outweighs a declaration about the whole file.
            self._released if consent is None else bool(consent),
            *names,
            tuple(sorted(set(map(self._group, self._list(row, "groups"))))),
            self._labels(self._list(row, "areas"), tuple(map(row.get, self._columns.areas))),
        )

    def _field(self, row: Row, field: str) -> str:
        return row.get(column) if (column := self._columns.fields.get(field)) else ""

    def _list(self, row: Row, field: str) -> tuple[str, ...]:
        return tuple(row.list(column)) if (column := self._columns.fields.get(field)) else ()

    def _fingerprint(self, *parts: str) -> str:
        """Two people may send the same words, so a repeat within the file is another request."""
        digest = sha256("\0".join(parts).encode()).hexdigest()[:32]
        self._repeats[digest] += 1
        return f"{digest}:{self._repeats[digest]}"

    def _group_key(self, name: str) -> str:
        key = fold(name)
        if key not in self._groups and key not in self.new_groups:
            if len(name) > MAX_GROUP_LENGTH:
                raise Refused(f"A group's name is over {MAX_GROUP_LENGTH} characters long.")
            if len(self.new_groups) == MAX_NEW_GROUPS:
                raise Refused(f"The file names more than {MAX_NEW_GROUPS} new groups.")
            self.new_groups[key] = " ".join(name.split())
        return key

    def _labels_as_json(self, listed: Sequence[str], cells: Sequence[str]) -> str:
        weights = {
            area: answer
            for (column, area), cell in zip(self._columns.areas.items(), cells, strict=True)
            if (answer := _answer(cell, column)) is not None
        }
        if listed:
            chosen = set(map(self._area, listed))
            if any((area in chosen) != answer for area, answer in weights.items()):
                raise Refused("Its “areas” list and its area columns disagree.")
            weights = {area: int(area in chosen) for area in self._columns.area_named.values()}
        check_together([area for area, weight in weights.items() if weight])
        by_id = {str(area.pk): weight for area, weight in weights.items()}
        return json.dumps(by_id, separators=(",", ":")) if by_id else ""

    def _area(self, name: str) -> Area:
        if area := self._columns.area_named.get(fold(name)):
            return area
        what = f"“{name}”" if len(name) <= _QUOTABLE and name.isprintable() else "A name in “areas”"
        raise Refused(f"{what} is not a current area. Separate several areas with |.")


def _answer(cell: str, column: str) -> int | None:
    if not cell:
        return None
    if (answer := yes_or_no(cell)) is None:
        raise Refused(f"“{column}” must be 1, 0 or empty.")
    return answer
