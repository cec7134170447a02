"""Finding the row that names the columns, and the spellings that count as one name."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from triage.tables import limits

# Only JSON gives lists and objects.
Cell = str | list[object] | dict[str, object]
# A row's number in the file, and either its cells or the reason why it has none.
Record = tuple[int, Sequence[Cell] | str]
# A spreadsheet may pad every row with empty cells up to its last column.
_WIDEST_SHEET = 16_384


class FormulaError(str):
    """A workbook's cell such as #N/A. It spoils its row only if its column is used."""


@dataclass(frozen=True)
class Header:
    number: int
    names: Sequence[str]


class Source(Protocol):
    """A file in one format. Both members raise `Unreadable`."""

    header: Header

    def records(self) -> Iterator[Record]:
        """The rows under the header, from the start each time."""


def fold(name: str) -> str:
    """What is left of a header or a name once case and spacing are set aside."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold().split())


def as_field(header: str) -> str:
    """The field that a header names: people write `client_name` as “Client name”."""
    return fold(header).replace(" ", "_").replace("-", "_")


def bare(header: str) -> str:
    """Only its letters and digits, in which “E-mail:” and `email` are alike."""
    return "".join(filter(str.isalnum, fold(header)))


@dataclass(frozen=True)
class Wanted:
    """What a header is known by: the `required` columns or, failing those, `likely` names."""

    required: Sequence[str]
    likely: Callable[[str], object] | None = None

    def missing(self, names: Iterable[str]) -> list[str]:
        present = {bare(name) for name in names if len(name) < 200}
        return [name for name in self.required if bare(name) not in present]

    def score(self, header: Header) -> tuple[int, int]:
        missing = self.missing(header.names)
        likely = filter(self.likely, header.names) if missing and self.likely else ()
        return -len(missing), len(set(likely))


def find_header(records: Iterable[Record], wanted: Wanted) -> Header | None:
    """The first row that names every required column or, failing that, the nearest to it.

    Titles and notes may stand above it, but no row as wide as itself: that would be the real
    header, above data which happens to read like one.
    """
    best, widest = None, 0
    for number, cells in islice(records, limits.ROWS_ABOVE_HEADER + 1):
        if isinstance(cells, str):
            continue
        names = [str(cell).replace("\ufeff", "").strip() for cell in cells[:_WIDEST_SHEET]]
        header = Header(number, names)
        width = sum(map(bool, header.names))
        may_be = width and (width > widest or widest == 1)
        if may_be and (best is None or wanted.score(header) > wanted.score(best)):
            best = header
            if not wanted.missing(names):
                break
        widest = max(widest, width)
    return best
