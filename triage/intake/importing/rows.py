"""What each column of a file of requests means, and turning a row into what will be stored."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from triage.areas.models import Area, check_together
from triage.core.errors import Refused
from triage.intake import dates
from triage.intake.arrival import parties
from triage.intake.models import MAX_NAME_LENGTH, Group
from triage.intake.release import belies_declaration
from triage.intake.stories import id_fault, story_fault
from triage.tables import Row, Table, fold, yes_or_no

PAST_CLIENT_FIELDS = {
    "id": "The request's id",
    "received": "The date received",
    "client_name": "The person's name",
    "former_names": "Other names that the person has used",
    "other_party": "The other party's name",
    "other_parties": "Further parties",
}
FIELDS = PAST_CLIENT_FIELDS | {
    "text": "The story",
    "areas": "Labels: these areas apply, and no others",
    "groups": "Demographic groups",
    "consent": "Consent to annotation and training",
}
# A file may have a yes/no column or two of its own, but this many are a set of labels.
_A_SET_OF_LABELS = 3
MAX_GROUP_LENGTH = 100
MAX_NEW_GROUPS = 200
# Anything longer may be a story in the wrong column, and is not repeated in a message.
_QUOTABLE = 60


def required_column(past_clients: bool) -> str:
    return "client_name" if past_clients else "text"


class Columns:
    """`fields` maps each of `FIELDS` that the file has to its column, and `areas` each label column
    to its area. The rest are `ignored`, and are watched in case they hold labels after all.
    """

    def __init__(
        self, table: Table, areas: Sequence[Area], ignore: Collection[str], past_clients: bool
    ) -> None:
        self.names, self.past_clients = table.columns, past_clients
        self.area_named = {fold(area.name): area for area in areas}
        self.areas: dict[str, Area] = {}
        self.ignored: list[str] = []
        unwanted = {*map(fold, ignore)} - {required_column(past_clients)}
        if absent := [column for column in ignore if not table.has(column)]:
            raise Refused(f"{table.name}: There is no “{absent[0]}” column to ignore.")
        self.fields, rest = table.match(PAST_CLIENT_FIELDS if past_clients else FIELDS, unwanted)
        self.received = dates.ReceivedColumn(table, self.fields.get("received", ""))
        for column in rest:
            if fold(column) not in unwanted and (area := self.area_named.get(fold(column))):
                self.areas[column] = area
            else:
                self.ignored.append(column)
        # For each, what its cells have all looked like so far: "answers", "areas" or nothing yet.
        watched = [] if past_clients else self.ignored
        self._watched = {column: "" for column in watched if fold(column) not in unwanted}

    def meaning(self, column: str) -> str:
        if column in self.areas:
            return f"Label: whether {self.areas[column].name} applies"
        return next((FIELDS[f] for f, name in self.fields.items() if name == column), "")

    def watch(self, row: Row) -> None:
        for column, so_far in list(self._watched.items()):
            if looks := self._looks(row, column):
                if looks == "other" or so_far not in ("", looks):
                    del self._watched[column]
                else:
                    self._watched[column] = looks

    def _looks(self, row: Row, column: str) -> str:
        cell = row.raw(column)
        if isinstance(cell, str) and yes_or_no(cell) is not None:
            return "answers"
        items = cell.split("|") if isinstance(cell, str) else cell
        names = {fold(str(item)) for item in items} - {""}
        return "" if not names else "areas" if names <= self.area_named.keys() else "other"

    def like(self, looks: str) -> list[str]:
        return [column for column, so_far in self._watched.items() if so_far == looks]

    def lost_labels(self) -> list[str]:
        """The ignored columns that are most likely labels, once every row has been watched."""
        flags = self.like("answers")
        near = [column for column in flags if self._is_near_an_area(column)]
        if "areas" in self.fields:
            return near
        if self.areas or len(flags) >= _A_SET_OF_LABELS:
            return flags + self.like("areas")
        return near + self.like("areas")

    def _is_near_an_area(self, column: str) -> bool:
        name = fold(column)
        return any(f" {name} " in f" {known} " for known in self.area_named) or bool(
            get_close_matches(name, self.area_named, cutoff=0.8)
        )


class Record(NamedTuple):
    """`key` is the row's own id or, failing that, its fingerprint.

    `received` is an ISO date, and `labels` is JSON or empty, since a spool holds only plain values.
    """

    row: int
    key: str
    has_id: bool
    text: str
    consent: bool
    client_name: str
    other_party: str
    parties: tuple[tuple[str, str], ...]
    received: str | None
    groups: tuple[str, ...]
    labels: str
    released: bool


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
        reference = self._field(row, "id")
        names = self._field(row, "client_name"), self._field(row, "other_party")
        if self._columns.past_clients:
            text, fault = "", "" if any(names) else "It names nobody."
        else:
            text, fault = row["text"], story_fault(row["text"])
        received = self._columns.received.read(row)
        fault = fault or id_fault(reference)
        if fault := fault or (dates.received_fault(received) if received else ""):
            raise Refused(fault)
        more = parties(self._list(row, "former_names"), self._list(row, "other_parties"))
        if max(map(len, [*names, *dict(more)])) > MAX_NAME_LENGTH:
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
            tuple(more),
            received.isoformat() if received else None,
            tuple(
                sorted(
                    set(
                        map(
                            self._group,
                            row.list(self._columns.fields.get("groups", "\0"), self._groups),
                        )
                    )
                )
            ),
            self._labels(
                tuple(row.list(self._columns.fields.get("areas", "\0"), self._columns.area_named)),
                tuple(map(row.get, self._columns.areas)),
            ),
            self._released and not belies_declaration(text, [*names, *dict(more)]),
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
