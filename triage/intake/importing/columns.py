"""What each column of a file of requests means: as someone chose, as it is named, or by a guess."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.importing import fields
from triage.intake.importing.fields import FIELDS, JOINED, NAMED, PAST_CLIENT_FIELDS
from triage.tables import BadRows, Row, Table, fold, is_nothing, yes_or_no

# A file may have a yes/no column or two of its own, but this many are a set of labels.
_A_SET_OF_LABELS = 3
_SAMPLED_ROWS = 200
# What our own export calls `status` is whether the areas are settled.
_OUR_STATUSES = {"waiting", "reviewed", "labelled"}


def required_column(past_clients: bool) -> str:
    return "client_name" if past_clients else "text"


class Columns:
    """`field_of` maps columns to `FIELDS`, and `areas` each label column to its area.

    The rest are `ignored`, and are watched in case they hold labels after all. `chosen` maps
    headers to fields, or to nothing, and outweighs both their names and the guesses.
    """

    def __init__(
        self, table: Table, areas: Sequence[Area], chosen: Mapping[str, str], past_clients: bool
    ) -> None:
        self.table, self.names, self.past_clients = table, table.columns, past_clients
        self.offered = PAST_CLIENT_FIELDS if past_clients else FIELDS
        self.area_named = {fold(area.name): area for area in areas}
        self.required = required_column(past_clients)
        decided = self._checked(chosen)
        free = [it for it in NAMED if it in self.offered and it not in decided.values()]
        named = table.match(free, decided)[0]
        # Only the very word gives consent. With anything beside it, it is a guess.
        if fold(named.get("consent", "consent")) != "consent":
            del named["consent"]
        self.field_of = {header: field for header, field in decided.items() if field}
        self.field_of |= {header: field for field, header in named.items()}
        rest = [it for it in self.names if it not in decided and it not in self.field_of]
        self.areas = {it: area for it in rest if (area := self.area_named.get(fold(it)))}
        self.guessed = self._guess([it for it in rest if it not in self.areas], decided.values())
        self.field_of |= self.guessed
        # A file that names its columns as we do imports without a guess, so none may stop it.
        self.lenient = {*self.guessed.values()} if self.required in named else set()
        if "id" in self.lenient and not self._is_unique(self.of("id")[0]):
            del self.guessed[self.of("id")[0]], self.field_of[self.of("id")[0]]
        self.ignored = [it for it in self.names if it not in self.field_of and it not in self.areas]
        table.essential = (self.of(self.required) or self.of("surname"))[:1]
        # For each, what its cells have all looked like so far: "answers", "areas" or nothing yet.
        watched = [] if past_clients else self.ignored
        self._watched = {column: "" for column in watched if column not in decided}
        self._checks_sets = self.required in named

    def of(self, field: str) -> list[str]:
        return [header for header, its_field in self.field_of.items() if its_field == field]

    @property
    def lacks_required(self) -> bool:
        return not self.table.essential

    def _checked(self, chosen: Mapping[str, str]) -> dict[str, str]:
        name = self.table.name
        decided: dict[str, str] = {}
        for written, field in chosen.items():
            if (header := self.table.header(written)) is None:
                raise Refused(
                    f"{name}: There is no “{written}” column{' to ignore' * (not field)}."
                )
            if field and field not in self.offered:
                raise Refused(
                    f"There is no field “{field}”. Use one of: {', '.join(self.offered)}."
                )
            if field and field not in JOINED and field in decided.values():
                raise Refused(f"Only one column can be “{field}” ({FIELDS[field].lower()}).")
            decided[header] = field
        # Ignoring the one column that is needed means nothing, unless another takes its place.
        own = self.table.header(self.required) or ""
        if self.required not in decided.values() and decided.get(own) == "":
            del decided[own]
        return decided

    def _guess(self, columns: list[str], decided: Collection[str]) -> dict[str, str]:
        taken = {*self.field_of.values()}
        if not columns or (self.required not in taken and fields.is_headerless(self.names)):
            return {}
        wanted = self.offered.keys() - (taken - {"outcome", "phone"}) - {*decided}
        wanted -= {"first_name", "surname"} if "client_name" in taken else set()
        wanted -= {"refusal"} if "consent" in taken else set()
        samples = self.samples(columns)
        if self.table.has("source") and {*samples.get("status", "?")} <= _OUR_STATUSES:
            del samples["status"]
        return fields.guess(samples, wanted, self.area_named)

    def samples(self, columns: Sequence[str]) -> dict[str, list[str]]:
        """The cells that say something, in the first rows."""
        found: dict[str, list[str]] = {column: [] for column in columns}
        with suppress(BadRows):
            for row in islice(self.table.rows(BadRows(""), footers=False), _SAMPLED_ROWS):
                for column, cells in found.items():
                    cell = row.raw(column)
                    text = cell.strip() if isinstance(cell, str) else "|".join(label_names(cell))
                    if not is_nothing(text):
                        cells.append(text[:2000])
        return found

    def _is_unique(self, column: str) -> bool:
        seen: set[str] = set()
        for row in self.table.rows(BadRows("")):
            if (cell := str(row.raw(column)).strip()) in seen and not is_nothing(cell):
                return False
            seen.add(cell)
        return True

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
        if self.of("areas"):
            return near
        if self.areas or (self._checks_sets and len(flags) >= _A_SET_OF_LABELS):
            return flags + self.like("areas")
        # A service's own sheet has tick boxes and an area of law that were never meant as labels.
        return near + self.like("areas") if self._checks_sets else []

    def _is_near_an_area(self, column: str) -> bool:
        name = fold(column)
        return any(f" {name} " in f" {known} " for known in self.area_named) or bool(
            get_close_matches(name, self.area_named, cutoff=0.8)
        )


def label_names(cell: Collection[object]) -> list[str]:
    """In doccano's JSON a label is a name, or a span as [start, end, name]."""
    return [str(it[-1] if isinstance(it, list) and it else it) for it in cell]
