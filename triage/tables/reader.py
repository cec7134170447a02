"""The one reader, for CSV, TSV, XLSX and JSON. It goes by content, not by file name."""

import builtins
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from triage.core.errors import Refused
from triage.core.notices import notice
from triage.tables import limits
from triage.tables.cells import split_choices, split_names, split_sentences
from triage.tables.errors import BadRows, TooManyRows, Unreadable
from triage.tables.footers import Footers
from triage.tables.headers import Cell, FormulaError, Record, Source, Wanted, as_field, bare, fold

_NOT_DATA = ("//", "```")
_JSON_LIST = re.compile(r"\s*\[\s*[{\]]")
_key = lru_cache(2 * limits.COLUMNS)(fold)


def read_table(
    path: Path | str,
    required: Sequence[str] = (),
    name: str | None = None,
    likely: Callable[[str], object] | None = None,
) -> "Table":
    """Open a table that has the `required` columns, or raise `Refused`.

    `name` is what messages call the file. The required columns are also how the header is told
    from titles above it. A caller that can map other headers to them passes `likely`, which says
    whether a cell reads like one of its headers. The file may then lack them.
    """
    return Table(Path(path), Wanted(required, likely), name or str(path))


class _Positions(dict[str, int | None]):
    """Where a column is, by any spelling. Each spelling is worked out once."""

    def __missing__(self, column: str) -> int | None:
        self[column] = at = self.get(fold(column), self.get(bare(column) or column))
        return at


class Row:
    """One row. `number` is the one that a spreadsheet shows beside it, or its JSON line.

    A column is named by its header or the field that it spells, in any case and punctuation.
    One that the file lacks reads as empty.
    """

    __slots__ = ("_bad", "_cells", "_positions", "number", "rejected")

    def __init__(
        self, number: int, cells: Sequence[Cell], positions: _Positions, bad: BadRows
    ) -> None:
        self.number, self._cells, self._positions, self._bad = number, cells, positions, bad
        self.rejected = False

    def __getitem__(self, column: str) -> str:
        """The cell exactly as written. A JSON list or object there makes this a bad row."""
        try:
            return self.text(column)
        except Refused as fault:
            self.reject(str(fault))
            return ""

    def text(self, column: str) -> str:
        """As `row[column]`, but it raises `Refused` and leaves the row to the caller."""
        position = self._positions[column]
        cell = "" if position is None else self._cells[position]
        if type(cell) is str:
            return cell
        found = f"the error {cell}" if isinstance(cell, FormulaError) else "a list or an object"
        raise Refused(f"“{column}” must be text or a number, not {found}.")

    def get(self, column: str) -> str:
        """The cell without surrounding spaces."""
        return self[column].strip()

    def list(self, column: str, known: Container[str] | None = None) -> list[str]:
        """The items of a cell: a JSON list, or a list as people type one.

        They are people's names, unless they are chosen from the `known` ones, which are folded.
        """
        split = split_names if known is None else partial(split_choices, known=known)
        return self.items(column, split)

    def items(
        self, column: str, split: Callable[[str], Sequence[str]] = split_sentences
    ) -> "builtins.list[str]":
        """The items of a JSON list, or else those into which `split` cuts the cell."""
        cell = self[column] if isinstance(raw := self.raw(column), str) else raw
        if not cell:
            return []
        if isinstance(cell, str) and cell.lstrip().startswith(('["', "[]")):
            with suppress(ValueError, RecursionError):
                listed = json.loads(cell)
                # An escape can spell what the checks on the cell itself would have refused.
                cell = listed if b"\0" not in _joined(listed).encode() else {}
        items = split(cell) if isinstance(cell, str) else cell
        if isinstance(items, dict) or not all(isinstance(item, str) for item in items):
            self.reject(f"“{column}” must be a list of texts.")
            return []
        return [item for item in map(str.strip, map(str, items)) if item]

    def raw(self, column: str) -> Cell:
        """The cell as it is, even a JSON list or object: for passing a column through."""
        position = self._positions[column]
        return "" if position is None else self._cells[position]

    def reject(self, cause: str) -> None:
        """Make this a bad row. `cause` is a sentence that quotes no story."""
        self.rejected = True
        self._bad.add(self.number, cause)


class Table:
    """A file's `columns` and, each time that it is iterated, its rows.

    Empty rows and repeats of the header are passed over, and so are totals and footers, which a
    notice names. So are malformed rows, but then, as when the caller rejects a row, the iteration
    ends by raising `BadRows` with all of them. A row is no use without its `essential` columns.
    """

    def __init__(self, path: Path, wanted: Wanted, name: str) -> None:
        self.name, self.essential = name, wanted.required
        with self._explained():
            self._source = _open(path, wanted)
            self.columns = _columns(self._source.header.names, wanted)
        keyed = ((key, pair) for key in (bare, as_field, fold) for pair in enumerate(self.columns))
        self._positions = _Positions({key(column): at for key, (at, column) in keyed})

    def header(self, column: str) -> str | None:
        """The file's own spelling of a column."""
        return None if (at := self._positions[column]) is None else self.columns[at]

    def has(self, column: str) -> bool:
        return self._positions[column] is not None

    def match(
        self, fields: Collection[str], ignore: Collection[str] = ()
    ) -> tuple[dict[str, str], list[str]]:
        """The header of each of these fields that the file has, and the headers that are left.

        A column that `ignore` names is always left. Two that mean one field are refused, unless
        only one spells it without further punctuation.
        """
        ignored = {*map(fold, ignore)}
        usable = [column for column in self.columns if fold(column) not in ignored]
        found: dict[str, str] = {}
        for key in (as_field, bare):
            open_fields = {key(field): field for field in fields if field not in found}
            for column in usable:
                field = open_fields.get(key(column))
                if field and found.setdefault(field, column) != column:
                    raise Refused(f"{self.name}: Two columns mean “{field}”. Rename or remove one.")
        return found, [column for column in self.columns if column not in found.values()]

    def __iter__(self) -> Iterator[Row]:
        bad = BadRows(self.name)
        yield from self.rows(bad)
        bad.check()

    def rows(self, bad: BadRows, footers: bool = True) -> Iterator[Row]:
        """For a caller that judges rows in batches, and so calls `bad.check()` itself.

        One that is still finding out which columns are essential does not look for `footers`.
        """
        records = self._filled_records()
        judge = Footers(at for it in self.essential if (at := self._positions[it]) is not None)
        if footers and self._source.header.number:  # JSON has no header's row, and no footers.
            records = judge.without(records)
        with self._explained(bad):
            for number, cells in records:
                if isinstance(cells, str):
                    bad.add(number, cells)
                elif fault := self._fault(cells, _joined(cells)):
                    bad.add(number, fault)
                else:
                    yield Row(number, cells, self._positions, bad)
        if judge.found:
            notice(judge.sentence())

    def _filled_records(self) -> Iterator[Record]:
        for record in self._source.records():
            number, cells = record
            if number > limits.ROWS:
                raise TooManyRows
            if isinstance(cells, str) or (
                (whole := _joined(cells)).strip() and not self._is_header(cells, whole)
            ):
                yield record

    def _is_header(self, cells: Sequence[Cell], whole: str) -> bool:
        """Files that were joined end to end repeat it. In one column, it may well be data."""
        header = self._source.header
        return (
            header.number > 0
            and len(cells) == len(header.names) > 1
            and len(whole) < 200 * len(cells)
            and all(
                len(cell) < len(name) + 20 and fold(str(cell)) == _key(name)
                for cell, name in zip(cells, header.names, strict=True)
            )
        )

    def _fault(self, cells: Sequence[Cell], whole: str) -> str:
        width = len(self._source.header.names)
        if len(cells) != width:
            return (
                f"It has {len(cells):,} cell{'s' * (len(cells) != 1)} and the header has {width}. "
                "A cell that holds a separator or a line break needs quotes around it."
            )
        if width > len(self.columns) and _joined(cells[len(self.columns) :]).strip():
            return "It has a value in a column with no header."
        if "\0" in whole:
            return "It holds a NUL character, so the file may be damaged."
        if len(whole) > limits.CELL_LENGTH and max(map(len, cells)) > limits.CELL_LENGTH:
            return f"A cell is over {limits.CELL_LENGTH:,} characters long."
        return ""

    @contextmanager
    def _explained(self, bad: BadRows | None = None) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Refused(f"Cannot read {self.name}: {error.strerror}.") from None
        except Unreadable as fault:
            if fault.row is None:
                raise Refused(f"{self.name}: {fault.cause}") from None
            bad = bad or BadRows(self.name)
            bad.add(fault.row, fault.cause)
            raise bad from None


def _open(path: Path, wanted: Wanted) -> Source:
    # Imported here, as every command and the web process import this module at start-up.
    from triage.tables.json_files import JsonLines, JsonList
    from triage.tables.text_files import Delimited, TextFile
    from triage.tables.workbook import Workbook

    if path.stat().st_size > limits.FILE_BYTES:
        raise Unreadable(f"The file is over {limits.FILE_BYTES // 10**6} MB. Split it up.")
    if not path.is_file():
        raise Unreadable("This is a folder or a pipe. Save the table as a file.")
    with path.open("rb") as file:
        signature = file.read(4)
    if signature == b"PK\x03\x04":
        return Workbook(path, wanted)
    if signature == b"\xd0\xcf\x11\xe0":
        raise Unreadable("This workbook is XLS or has a password. Save it as XLSX without one.")
    text = TextFile(path)
    opening = text.read(10_000)
    if _JSON_LIST.match(opening):
        return JsonList(text)
    # A stray comment or code fence above JSON is then reported as the bad line that it is.
    lines = (line.strip("\ufeff \t") for line in opening.splitlines())
    first = next((line for line in lines if line and not line.startswith(_NOT_DATA)), "")
    is_json = first.startswith(("{", "[{")) or first == "["
    return JsonLines(text) if is_json else Delimited(text, wanted)


def _columns(names: Sequence[str], wanted: Wanted) -> list[str]:
    named = max((at + 1 for at, name in enumerate(names) if name), default=0)
    if named > limits.COLUMNS:
        raise Unreadable(f"The file has more than {limits.COLUMNS:,} columns.")
    columns = [name or f"Column {at + 1}" for at, name in enumerate(names[:named])]
    counts = Counter(map(fold, columns))
    # The first row may be a story and not a header, so the message does not repeat it.
    if not wanted.likely and (missing := [f"“{name}”" for name in wanted.missing(columns)]):
        raise Unreadable(
            f"There is no {' or '.join(missing)} column. The first row must name the columns."
        )
    if repeated := [name for name in columns if counts[fold(name)] > 1]:
        raise Unreadable(f"Two columns are called “{repeated[0][:100]}”. Rename or remove one.")
    return columns


def _joined(cells: Sequence[Any]) -> str:
    try:
        return "".join(cells)
    except TypeError:
        return "".join(_joined(c) if isinstance(c, list) else str(c) for c in cells)
