"""Text in any encoding, and the tables that are plain text: CSV and its relatives."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import chardet

from triage.tables import limits
from triage.tables.errors import TooManyRows, Unreadable
from triage.tables.headers import Header, Record, Wanted, find_header

# Offered Mac Roman or Windows-1251 as well, the detector misreads short Windows-1252 files.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# No Western text has these: a capital with an accent, or a sign, inside a word, or only accents.
_GARBLED = re.compile(
    r"[a-z][À-ÖØ-ÞŒŠŽŸ]|[A-Z][À-ÖØ-ÞŽŸ][a-z]|[A-Za-z][‚ƒ†‡ˆ‰‹˜›¡¢¤¥¦§¨¬¯±³µ¶¸¹¿][a-z]"
    r"| [ÐÑ] |[À-ÿƒ¡-¿]{3}(?<![·°¯¬×]{3})"
)
_OLD_ENCODING = (
    "it is in an old encoding, such as Mac Roman or Windows-1251, which would garble its letters. "
    "Save it as CSV UTF-8, or as XLSX."
)
_BLOCK = 1 << 16
SEPARATORS = ",\t;|"
# A file of one column has no separator, and its commas belong to the text.
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_LENGTH))


class TextFile:
    """The lines of a file, whatever its encoding."""

    def __init__(self, path: Path) -> None:
        self.path = path
        sample = _sample(path)
        self.encoding = chardet.detect(
            sample, include_encodings=ENCODINGS, no_match_encoding=None, compat_names=False
        )["encoding"]
        if self.encoding is None:
            raise Unreadable(f"This is not CSV, TSV, XLSX or JSON, or {_OLD_ENCODING}")
        if self.encoding == "cp1252" and _GARBLED.search(sample.decode("cp1252", "replace")):
            raise Unreadable(f"It cannot be read, as {_OLD_ENCODING}")

    def has_more_lines_than(self, count: int) -> bool:
        return self.path.stat().st_size > count and any(islice(self.lines(), count, None))

    def read(self, length: int = -1) -> str:
        with self._open() as file:
            return file.read(length).lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """Each with its line end, exactly as written."""
        with self._open() as file:
            for line in iter(partial(file.readline, limits.LINE_LENGTH + 1), ""):
                if len(line) > limits.LINE_LENGTH:
                    raise Unreadable(f"A line is over {limits.LINE_LENGTH:,} characters long.")
                yield line

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file
        except UnicodeError:
            raise Unreadable(
                f"Part of the file is not {self.encoding} text. Save it as CSV UTF-8."
            ) from None


def _sample(path: Path) -> bytes:
    """From the first block that is not all ASCII, since only that tells encodings apart."""
    with path.open("rb") as file:
        for block in iter(partial(file.read, _BLOCK), b""):
            if not block.isascii():
                return block + file.read(_BLOCK)
        file.seek(0)
        return file.read(_BLOCK)


class Delimited:
    """CSV, TSV and their relatives.

    The separator is the one that brings out the required columns, so no story can sway it.
    """

    def __init__(self, file: TextFile, wanted: Wanted) -> None:
        self._file = file
        declared = _DECLARED.fullmatch(next(file.lines(), ""))
        # Spreadsheets neither show nor count the line that declares a separator.
        self._skip = int(bool(declared))
        tried = {
            separator: header
            for separator in (declared[1] if declared else SEPARATORS)
            if (header := find_header(self._opening(separator), wanted))
        }
        if not tried:
            raise Unreadable("The file is empty.")
        self._separator, self.header = max(tried.items(), key=lambda pair: _rank(pair[1], wanted))
        if len(self.header.names) == 1:
            self._separator = _NO_SEPARATOR
        # Counting now takes a second or two. Whoever checks each row would take a minute.
        if file.has_more_lines_than(limits.ROWS) and any(
            islice(self._rows(self._separator, strict=False), limits.ROWS, None)
        ):
            raise TooManyRows

    def records(self) -> Iterator[Record]:
        rows = self._rows(self._separator, strict=False)
        written = next(islice(rows, self.header.number - 1, None))[1]
        # In a file typed as `id, text`, a space follows every separator, even before a quote.
        spaced = len(written) > 1 and all(str(name).startswith(" ") for name in written[1:])
        rows = self._rows(self._separator, skipinitialspace=spaced, strict=True)
        return islice(rows, self.header.number, None)

    def _opening(self, separator: str) -> Iterator[Record]:
        return self._rows(separator, skipinitialspace=True, strict=False)

    def _rows(
        self, separator: str, strict: bool, skipinitialspace: bool = False
    ) -> Iterator[Record]:
        number = length = 0

        def lines() -> Iterator[str]:
            nonlocal length
            for line in islice(self._file.lines(), self._skip, None):
                if (length := length + len(line)) > limits.LINE_LENGTH:
                    cause = f"It is over {limits.LINE_LENGTH:,} characters long."
                    raise Unreadable(cause, number + 1)
                yield line

        rows = csv.reader(
            lines(), delimiter=separator, strict=strict, skipinitialspace=skipinitialspace
        )
        try:
            for number, cells in enumerate(rows, start=1):
                length = 0
                yield number, cells
        except csv.Error as error:
            raise Unreadable(_explain(error), number + 1) from None


def _rank(header: Header, wanted: Wanted) -> tuple[int, ...]:
    return *wanted.score(header), -header.number, len(header.names)


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"A cell is over {limits.CELL_LENGTH:,} characters long, or a quote is not closed."
    return (
        "A quote is not closed, or closes before the end of its cell. "
        'Put the whole cell in quotes, and write each quote inside it twice ("").'
    )
