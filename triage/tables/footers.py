"""Telling a report's totals and footers from its rows.

A footer is thin, and does not fit the columns above it. Its wording decides only where its shape
could also be that of a real row, and a row that could be either is refused, never left out.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from textwrap import shorten
from typing import NamedTuple

from triage.tables.errors import Unreadable
from triage.tables.headers import Cell, Record

MOST_ROWS = 15
_LONGEST = 600
_SAMPLED = 200
_DOUBTFUL = (
    "It stands alone under the table, so it may be a footer. If it is, delete it. "
    "If not, delete the empty row above it."
)

_LETTER, _DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")
_FIGURES = r"(?:[\s:=$£€(-]*\d[\d.,%)]*)"
# These also stand between the pages and sections of a report.
_TOTAL_OR_PAGE = re.compile(
    rf"\W*(?:(?:grand |sub[ -]?)?totals?(?: \w+[^s\W]s)?{_FIGURES}*+"
    r"|page \d+(?: ?(?:of|/) ?\d+)?)\W*",
    re.IGNORECASE,
)
_COUNT = re.compile(r"\W*(?:(?:[^\W\d]+\.? ?){1,5}+[:=] ?(\d+)(?: \w+)?|(\d+)(?: \S+){1,3})\W*")
_STAMP = re.compile(
    r"©|\(c\) ?\d{4}|copyright (?:\(c\)|\d{4})|all rights reserved|\bpage \d+ of \d+"
    r"|^\W*(?:(?:grand |sub[ -]?)?totals?|count|sum|average|(?:number|no\.?) of)\b[\w ]{0,40}"
    r"(?:[:=][\W\d]*\d|\t[\W\d]+$)"
    r"|^\W*(?:\w+ )?(?:generated|printed|exported|prepared|produced|extracted|downloaded)"
    r"(?::|\s(?:on|by|at|from|\d))"
    r"|^\W*(?:end of (?:report|list|file|data|export)\W*$|(?:run|report) (?:date|by|on)\b"
    r"|(?:source|filters?(?: applied)?|applied filters):)"
    r"|^\W*\d+ (?:rows?|records?|results?|items?|entries)\b"
    r"|^(?:\W|strictly|private|and|legally|privileged|official)*(?:confidential|sensitive)\W*$",
    re.IGNORECASE,
)
# A story may use one of these. A notice uses several.
_NOTICE = re.compile(
    r"confiden(?:tial|ce)|privilege|copyright|disclaimer|internal|use only|staff only|contains? "
    r"|this (?:report|document|file|export|list|spreadsheet)|intended|authori[sz]ed"
    r"|(?:do not|not for|not to be|not be) (?:distribut|forward|shar|cop|disclos|circulat|releas)",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ii]['’]?m|[Mm][ey]|M[EY]|[Hh]e|[Ss]he|[Hh]er|[Hh]is)\b")


class _Line(NamedTuple):
    """A row's filled cells, by position, and whether an empty row comes before it."""

    number: int
    filled: dict[int, str]
    after_gap: bool

    @property
    def words(self) -> str:
        return "\t".join(dict.fromkeys(self.filled.values()))

    @property
    def is_thin(self) -> bool:
        worded = {cell for cell in self.filled.values() if _LETTER.search(cell)}
        return len(worded) <= 3 and len(self.words) <= _LONGEST


class _Shape:
    """Which columns the rows above always fill, and which hold only figures or only words."""

    def __init__(self, lines: Sequence[_Line]) -> None:
        columns: dict[int, list[str]] = {}
        for line in lines:
            for at, cell in line.filled.items():
                columns.setdefault(at, []).append(cell)
        self.usual = {at for at, cells in columns.items() if len(cells) >= 0.9 * len(lines)}
        self.figures = {at for at, cells in columns.items() if all(map(_is_figure, cells))}
        self.words = {at for at, cells in columns.items() if all(map(_LETTER.search, cells))}
        self.first = min(columns, default=0)
        self.has_gaps = any(line.after_gap for line in lines[1:])

    def misfits(self, line: _Line) -> set[int]:
        return {
            at
            for at, cell in line.filled.items()
            if (at in self.figures and not _is_figure(cell))
            or (at in self.words and not _LETTER.search(cell))
        }


class Footers:
    """Filters one pass over a table. `found` then names each footer, by its row's number.

    `required` holds the positions of the columns without which a row is no use.
    """

    def __init__(self, required: Iterable[int]) -> None:
        self._required = set(required)
        self.found: dict[int, str] = {}

    def without(self, records: Iterable[Record]) -> Iterator[Record]:
        """`records` has no empty rows, so a jump in their numbers is a gap."""
        held: deque[Record] = deque()
        top: list[Record] = []
        count = 0
        try:
            for record in records:
                if self._is_total(record):
                    continue
                count += 1
                held.append(record)
                if len(held) > MOST_ROWS:
                    if count <= _SAMPLED:
                        top.append(held[0])
                    yield held.popleft()
        except Unreadable:
            yield from held
            raise
        doubtful = self._judge(self._lines(top), self._lines(held), count)
        for number, cells in held:
            if number not in self.found:
                yield number, _DOUBTFUL if number in doubtful else cells

    def sentence(self) -> str:
        """It quotes only what is worded like a footer, since the rest could be anything."""
        rows = [
            f"row {number} (“{shorten(words, 60, placeholder='…')}”)" if words else f"row {number}"
            for number, words in sorted(self.found.items())
        ]
        more = f" and {len(rows) - MOST_ROWS:,} more" if len(rows) > MOST_ROWS else ""
        return f"Passed over as totals or footers: {', '.join(rows[:MOST_ROWS])}{more}."

    def _is_total(self, record: Record) -> bool:
        first = next(filter(None, record[1]), "")
        if not (isinstance(first, str) and len(first) < 60 and _TOTAL_OR_PAGE.fullmatch(first)):
            return False
        rest = [cell for cell in _filled(record[1]).values() if cell != first.strip()]
        if any(_LETTER.search(cell) and not _COUNT.fullmatch(cell) for cell in rest):
            return False
        self.found[record[0]] = first.strip()
        return True

    def _lines(self, records: Iterable[Record]) -> list[_Line]:
        lines: list[_Line] = []
        for number, cells in records:
            follows = not lines or lines[-1].number == number - 1  # A total makes a gap too.
            lines.append(_Line(number, _filled(cells), not follows))
        return lines

    def _judge(self, top: list[_Line], last: list[_Line], count: int) -> set[int]:
        """Add the footers among the `last` rows to `found`, and return the rows in doubt."""
        # The footers must not shape what they are compared with, so try the longest run first.
        for start in range(1, len(last)):
            run = last[start:]
            if not all(line.filled and line.is_thin for line in run):
                continue
            shape = _Shape(top + last[:start])
            verdicts = [self._is_footer(line, shape, count - len(run)) for line in run]
            apart = run[0].after_gap and start > 1 and not shape.has_gaps
            if apart and all(
                sure or _is_lone(line, shape) for line, sure in zip(run, verdicts, strict=True)
            ):
                if not any(verdicts) and self._required <= {shape.first}:
                    return {line.number for line in run}
            elif not all(verdicts):
                continue
            for line in run:
                quotable = _reads_as_footer(line.words, count - len(run))
                self.found[line.number] = line.words.replace("\t", " ") if quotable else ""
            break
        return set()

    def _is_footer(self, line: _Line, shape: _Shape, rows: int) -> bool:
        misfits, first = shape.misfits(line), min(line.filled)
        fitting = line.filled.keys() - misfits
        if _FIRST_PERSON.search(line.words) and fitting & self._required:
            return False
        if first in fitting & shape.figures and len(line.filled) > 1 and self._required <= fitting:
            return False  # It has an id or a date of its own.
        useless = not self._required <= fitting
        if not _LETTER.search(line.words):
            return useless and (first > shape.first or line.words == str(rows))
        if useless and first in misfits & shape.figures and not fitting & shape.words:
            return True
        odd = misfits or not shape.usual <= fitting or len(shape.usual) == len(fitting) == 1
        return bool(odd) and _reads_as_footer(line.words, rows)


def _is_lone(line: _Line, shape: _Shape) -> bool:
    """Whether it fills only the first column, where rows fill more, and tells no story."""
    alone = line.filled.keys() == {shape.first} and shape.usual - {shape.first}
    return bool(alone) and not _FIRST_PERSON.search(line.words)


def _reads_as_footer(words: str, rows: int) -> bool:
    counted = len(words) < 80 and _COUNT.fullmatch(words.replace("\t", " "))
    if counted and (counted[1] or counted[2]) == str(rows):
        return True
    return bool(_STAMP.search(words)) or len({*_NOTICE.findall(words.lower())}) > 1


def _is_figure(cell: str) -> bool:
    """An id, a date, a number or a phone number."""
    return bool(_DIGIT.search(cell)) and sum(map(str.isalpha, cell.replace(":", " ").split())) < 2


def _filled(cells: Sequence[Cell] | str) -> dict[int, str]:
    stripped = () if isinstance(cells, str) else (str(cell).strip() for cell in cells)
    return {at: cell for at, cell in enumerate(stripped) if cell}
