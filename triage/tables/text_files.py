"""The formats that are text, in any encoding: CSV and its relatives, and JSON Lines."""

import csv
import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import chardet

from triage.tables import limits
from triage.tables.errors import TooManyRows, Unreadable
from triage.tables.headers import Cell, Header, Record, find_header, fold, matches

# Offered Mac Roman or Windows-1251 as well, the detector misreads short Windows-1252 files.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_BLOCK = 1 << 16
SEPARATORS = ",\t;|"
# A file of one column has no separator, and its commas belong to the text.
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)
_fold = lru_cache(limits.COLUMNS)(fold)
_TOO_DEEP = f"The JSON is nested more than {limits.JSON_DEPTH} levels deep."

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_LENGTH))


class TextFile:
    """The lines of a file, whatever its encoding."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoding = chardet.detect(
            _sample(path), include_encodings=ENCODINGS, no_match_encoding=None, compat_names=False
        )["encoding"]
        if self.encoding is None:
            raise Unreadable("This is not CSV, TSV, XLSX or JSON Lines. Save it as CSV UTF-8.")

    def has_more_lines_than(self, count: int) -> bool:
        return self.path.stat().st_size > count and any(islice(self.lines(), count, None))

    def lines(self) -> Iterator[str]:
        """Each with its line end, exactly as written."""
        with self.path.open(encoding=self.encoding, newline="") as file:
            try:
                for line in iter(partial(file.readline, limits.LINE_LENGTH + 1), ""):
                    if len(line) > limits.LINE_LENGTH:
                        raise Unreadable(f"A line is over {limits.LINE_LENGTH:,} characters long.")
                    yield line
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

    def __init__(self, file: TextFile, required: Sequence[str]) -> None:
        self._file = file
        declared = _DECLARED.fullmatch(next(file.lines(), ""))
        # Spreadsheets neither show nor count the line that declares a separator.
        self._skip = int(bool(declared))
        tried = {
            separator: header
            for separator in (declared[1] if declared else SEPARATORS)
            if (header := find_header(self._opening(separator), required))
        }
        if not tried:
            raise Unreadable("The file is empty.")
        self._separator, self.header = max(tried.items(), key=lambda pair: _rank(pair[1], required))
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


def _rank(header: Header, required: Sequence[str]) -> tuple[int, int, int]:
    return matches(header, required), -header.number, len(header.names)


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"A cell is over {limits.CELL_LENGTH:,} characters long, or a quote is not closed."
    return (
        "A quote is not closed, or closes before the end of its cell. "
        'Put the whole cell in quotes, and write each quote inside it twice ("").'
    )


class _BadLine(Exception):
    """A line that holds no usable object. Those after it can still be read."""


class JsonLines:
    """An object on each line, whose keys are the columns.

    Any line may leave out a key or bring a new one, so the columns take a pass of their own.
    """

    def __init__(self, file: TextFile) -> None:
        if file.has_more_lines_than(limits.ROWS):
            raise TooManyRows
        self._file = file
        self._names: dict[str, str] = {}
        fault = None
        for number, found in self._objects():
            if isinstance(found, str):
                fault = fault or Unreadable(found, number)
                continue
            for key in found:
                self._names.setdefault(_fold(key), key.strip() or "(no name)")
            if len(self._names) > limits.COLUMNS:
                break
        if fault and not self._names:
            raise fault
        self.header = Header(0, list(self._names.values()))

    def records(self) -> Iterator[Record]:
        positions = {key: at for at, key in enumerate(self._names)}
        for number, found in self._objects():
            if isinstance(found, str):
                yield number, found
            else:
                cells: list[Cell] = [""] * len(positions)
                for key, value in found.items():
                    cells[positions[_fold(key)]] = _json_cell(value)
                yield number, cells

    def _objects(self) -> Iterator[tuple[int, dict[str, Any] | str]]:
        for number, line in enumerate(self._file.lines(), start=1):
            if line.strip("\ufeff \t\r\n\x1a"):
                try:
                    yield number, _parse(line.lstrip("\ufeff"))
                except _BadLine as fault:
                    yield number, str(fault)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len({_fold(key) for key, _ in pairs}) < len(pairs):
        raise _BadLine("A key appears twice.")
    return dict(pairs)


# Whole numbers stay as written, however long.
_decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_int=str, strict=False)


def _parse(line: str) -> dict[str, Any]:
    try:
        found = _decoder.decode(line)
    except RecursionError:
        raise _BadLine(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise _BadLine(
            f"This is not valid JSON at character {error.pos + 1}. "
            "JSON Lines has one whole object on each line."
        ) from None
    if not isinstance(found, dict):
        raise _BadLine('Each line must hold one JSON object, such as {"text": "..."}.')
    if line.count("{") + line.count("[") > limits.JSON_DEPTH and _is_too_deep(found):
        raise _BadLine(_TOO_DEEP)
    if "\\ud" in line or "\\uD" in line:
        _check_characters(found)
    return found


def _is_too_deep(found: dict[str, Any]) -> bool:
    level: list[Any] = [found]
    for _ in range(limits.JSON_DEPTH):
        inside = (v for each in level for v in (each.values() if isinstance(each, dict) else each))
        level = [value for value in inside if isinstance(value, list | dict)]
    return bool(level)


def _check_characters(found: dict[str, Any]) -> None:
    try:
        json.dumps(found, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise _BadLine("It holds half of an emoji or other two-part character.") from None


def _json_cell(value: Any) -> Cell:
    if isinstance(value, str | dict):
        return value
    if isinstance(value, list):
        return [_json_cell(item) for item in value]
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return "" if value is None else json.dumps(value)
