"""What each column of a file of requests means."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from triage.areas.models import Area
from triage.core.errors import Refused
from triage.tables import Row, Table, fold, yes_or_no

FIELDS = {
    "text": "The story",
    "id": "The request's id",
    "areas": "Labels: these areas apply, and no others",
    "groups": "Demographic groups",
    "consent": "Consent to annotation and training",
    "client_name": "The person's name",
    "other_party": "The other party's name",
}
# A file may have a yes/no column or two of its own, but this many are a set of labels.
_A_SET_OF_LABELS = 3


class Columns:
    """`fields` maps each of `FIELDS` that the file has to its column, and `areas` each label column
    to its area. The rest are `ignored`, and are watched in case they hold labels after all.
    """

    def __init__(self, table: Table, areas: Sequence[Area], ignore: Collection[str]) -> None:
        self.names = table.columns
        self.area_named = {fold(area.name): area for area in areas}
        self.areas: dict[str, Area] = {}
        self.ignored: list[str] = []
        unwanted = {*map(fold, ignore)} - {"text"}
        if absent := [column for column in ignore if not table.has(column)]:
            raise Refused(f"{table.name}: There is no “{absent[0]}” column to ignore.")
        self.fields, rest = table.match(FIELDS, ignore=unwanted)
        for column in rest:
            if fold(column) not in unwanted and (area := self.area_named.get(fold(column))):
                self.areas[column] = area
            else:
                self.ignored.append(column)
        # For each, what its cells have all looked like so far: "answers", "areas" or nothing yet.
        self._watched = {column: "" for column in self.ignored if fold(column) not in unwanted}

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
