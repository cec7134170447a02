"""Turning a row of a file of requests into what will be stored."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from triage.areas.models import Area, check_together
from triage.core.errors import Refused
from triage.intake import dates, groups
from triage.intake.arrival import parties
from triage.intake.importing import outcomes, values
from triage.intake.importing.columns import Columns, label_names
from triage.intake.models import MAX_NAME_LENGTH, Group
from triage.intake.release import belies_declaration
from triage.intake.stories import id_fault, story_fault
from triage.tables import Row, fold, is_nothing, split_choices, split_names, yes_or_no

MAX_GROUP_LENGTH = 100
MAX_NEW_GROUPS = 200
MAX_WORDING_LENGTH = 5000
# Anything longer may be a story in the wrong column, and is not repeated in a message.
_QUOTABLE = 60
# A request is worth storing without these, so a cell that cannot be read is only named.
_DISPENSABLE = {"phone", "email", "language", "outcome", "closed", "refusal"}


class Record(NamedTuple):
    """A row in plain values, which a spool can hold. An empty one was not given.

    `received` is an ISO date, `groups` are folded names, and `labels` is JSON. `outcome` is as
    `outcomes.read` gives it, and `wording` as the row does. `consent` is what the row says.
    """

    row: int
    id: str
    text: str
    client_name: str
    other_party: str
    received: str
    phone: str
    email: str
    language: str
    groups: tuple[str, ...]
    parties: tuple[tuple[str, str], ...]
    outcome: str
    consent: int | None
    wording: str
    labels: str
    released: bool

    @property
    def is_closed(self) -> bool:
        return self.outcome not in ("", outcomes.OPEN)

    def consents(self, declared: bool) -> bool:
        """A row that says no outweighs a declaration about the whole file."""
        return declared if self.consent is None else bool(self.consent)


class GroupNames:
    """The groups that a file may name. `new` maps the folded names of the others to their own."""

    def __init__(self) -> None:
        stored = list(Group.objects.values_list("name", "merged"))
        self._stored = {fold(name): name for name, _ in stored}
        self._any_merged = any(merged for _, merged in stored)
        self._find = lru_cache(4096)(self._folded_name)
        self.new: dict[str, str] = {}

    def __contains__(self, name: object) -> bool:
        return bool(self._find(name))

    def _folded_name(self, name: str) -> str:
        if name in self._stored:
            return name
        found = self._any_merged and len(self.new) < MAX_NEW_GROUPS and groups.find([name])
        return fold(found[name].name) if found else ""

    def name(self, key: str) -> str:
        return self._stored.get(key) or self.new[key]

    def key(self, name: str) -> str:
        if known := self._find(key := fold(name)):
            return known
        if key not in self.new:
            if len(name) > MAX_GROUP_LENGTH:
                raise Refused(f"A group's name is over {MAX_GROUP_LENGTH} characters long.")
            if len(self.new) == MAX_NEW_GROUPS:
                raise Refused(f"The file names more than {MAX_NEW_GROUPS} new groups.")
            self.new[key] = " ".join(name.split())
        return key


class RecordReader:
    """Reads the rows of one file. `unread` lists, by column, the rows whose cell was left out."""

    def __init__(self, columns: Columns, released: bool, history: bool) -> None:
        self._columns, self._released, self._history = columns, released, history
        self.groups = GroupNames()
        self.unread: dict[str, list[int]] = defaultdict(list)
        self._lenient = _DISPENSABLE | columns.lenient
        self._dates = dates.ReceivedColumn(columns.table, "".join(columns.of("received")))
        # Most rows repeat a set of labels or groups that an earlier row had.
        self._labels = lru_cache(4096)(self._labels_as_json)
        self._split_groups = lru_cache(4096)(partial(split_choices, known=self.groups))
        self._group = lru_cache(4096)(self.groups.key)
        self._split_areas = lru_cache(4096)(partial(values.split_areas, known=columns.area_named))
        readers: dict[str, Callable[[Row, str], Any]] = {
            "text": Row.text,
            "id": _id,
            "received": _through(lru_cache(4096)(self._received)),
            "phone": _through(values.phone),
            "email": _through(values.email),
            "language": _through(values.language),
            "outcome": lambda row, column: row.text(column).strip(),
            "closed": _closed,
            "groups": self._groups,
            "areas": self._areas,
            "consent": lambda row, column: values.consent(row.text(column).strip()),
            "refusal": lambda row, column: values.consent(row.text(column).strip()) and None,
            **dict.fromkeys(("former_names", "other_parties"), _names),
        }
        self._cells = [(it, f, readers.get(f, _name)) for it, f in columns.field_of.items()]

    def read(self, row: Row) -> Record | None:
        """The row's record, or None once the row has been rejected."""
        try:
            record = self._record(row)
        except Refused as fault:
            row.reject(str(fault))
            return None
        return None if row.rejected else record

    def _record(self, row: Row) -> Record:
        cells: dict[str, list[Any]] = {}
        for column, field, read in self._cells:
            try:
                if (value := read(row, column)) not in (None, ""):
                    cells.setdefault(field, []).append(value)
            except Refused:
                if field not in self._lenient:
                    raise
                self.unread[column].append(row.number)
        get = cells.get
        text = "\n\n".join(get("text", ()))
        name = " ".join([*get("first_name", ()), *get("client_name", ()), *get("surname", ())])
        other_party, phones = "".join(get("other_party", ())), get("phone", [""])
        if self._columns.past_clients:
            fault = "" if name or other_party else "It names nobody."
        else:
            fault = story_fault(text)
        if fault:
            raise Refused(fault)
        more = parties(_flat(get("former_names", ())), _flat(get("other_parties", ())))
        names = [name, other_party, *dict(more)]
        if max(map(len, names)) > MAX_NAME_LENGTH:
            raise Refused(f"A name is over {MAX_NAME_LENGTH} characters long.")
        if len(phone := " / ".join(dict.fromkeys(phones))) > values.MAX_PHONE_LENGTH:
            phone = phones[0]
        said, email = tuple(get("outcome", ())), "".join(get("email", ()))
        return Record(
            row.number,
            "".join(get("id", ())),
            text,
            name,
            other_party,
            "".join(get("received", ())),
            phone,
            email,
            "".join(get("language", ())),
            tuple(sorted({*_flat(get("groups", ()))})),
            tuple(more),
            outcomes.read(said, get("closed", [None])[0], self._history),
            (get("refusal") or get("consent", [None]))[0],
            "; ".join(said)[:MAX_WORDING_LENGTH],
            self._labels(_flat(get("areas", ())), tuple(map(row.get, self._columns.areas))),
            self._released and not belies_declaration(text, names, phone, email),
        )

    def _received(self, cell: str) -> str:
        day = self._dates.parse(cell)
        if fault := day and dates.received_fault(day):
            raise Refused(fault)
        return day.isoformat() if day else ""

    def _groups(self, row: Row, column: str) -> list[str]:
        return [self._group(name) for name in row.items(column, self._split_groups)]

    def _areas(self, row: Row, column: str) -> list[str]:
        if isinstance(cell := row.raw(column), list):
            return [name for name in map(str.strip, label_names(cell)) if name]
        return row.items(column, self._split_areas)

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


def _flat(lists: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(item for items in lists for item in items) if lists else ()


def _through(read: Callable[[str], str]) -> Callable[[Row, str], str]:
    return lambda row, column: "" if is_nothing(cell := row.text(column).strip()) else read(cell)


def _one_line(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise Refused(f"A name is over {MAX_NAME_LENGTH} characters long.")
    return name if name.isprintable() else " ".join(name.split())


_name = _through(_one_line)


def _names(row: Row, column: str) -> list[str]:
    return [*map(_one_line, row.items(column, split_names))]


def _id(row: Row, column: str) -> str:
    if fault := id_fault(reference := row.text(column).strip()):
        raise Refused(fault)
    return "" if reference.upper() in ("-", "N/A") else reference


def _closed(row: Row, column: str) -> bool | None:
    cell = row.text(column).strip()
    if (answer := yes_or_no(cell)) is not None:
        return bool(answer)
    if is_nothing(cell):
        return None
    if any(map(str.isdigit, cell)) or fold(cell) in ("x", "✓", "✔"):
        return True
    if not (outcome := outcomes.read((cell,), None, False)):
        raise Refused("It says neither open nor closed.")
    return outcome != outcomes.OPEN


def _answer(cell: str, column: str) -> int | None:
    if not cell:
        return None
    if (answer := yes_or_no(cell)) is None:
        raise Refused(f"“{column}” must be 1, 0 or empty.")
    return answer
