"""The one writer. No cell of its CSV or its workbooks can run as a spreadsheet formula."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import Any, NamedTuple, Protocol

FORMATS = {"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl; charset=utf-8"}
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_CHUNK = 1 << 16
# Of a workbook's columns, in characters.
_NARROWEST, _WIDEST = 14, 70
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
# Valid inside JSON strings, but many readers would end the line there.
_LINE_BREAKS = {"\x85": "\\u0085", "\u2028": "\\u2028", "\u2029": "\\u2029"}


class Output(Protocol):
    def write(self, text: str, /) -> Any: ...


class Sheet(NamedTuple):
    """`formats` has Excel's number format for any of the `columns`, such as "0%"."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | date | None]]
    formats: Mapping[str, str] = {}


class _Echo:
    write: Callable[[str], str] = staticmethod(str)


def csv_chunks(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """None is an empty cell, a list is joined by `|`, and true and false are 1 and 0."""
    write = csv.writer(_Echo(), lineterminator="\r\n").writerow
    return _chunks(write([*map(_cell, row)]) for row in chain([columns], rows))


def jsonl_chunks(objects: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    return _chunks(map(_json_line, objects))


def table_chunks(
    format: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> Iterator[str]:
    """A table in one of `FORMATS`, in pieces that each end at the end of a row."""
    if format == "csv":
        return csv_chunks(columns, rows)
    return jsonl_chunks(dict(zip(columns, row, strict=True)) for row in rows)


def write_table(
    output: Output, format: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    for chunk in table_chunks(format, columns, rows):
        output.write(chunk)


def workbook_bytes(sheets: Iterable[Sheet]) -> bytes:
    """An XLSX file in which numbers and dates are real ones, and text is only ever text."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "d mmm yyyy"}) as book:
        heading = book.add_format({"bold": True, "text_wrap": True, "bottom": 1})
        wrapped = book.add_format({"text_wrap": True})
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            page.add_write_handler(str, _write_text)
            page.write_row(0, 0, sheet.columns, heading)
            page.freeze_panes(1, 0)
            for place, column in enumerate(sheet.columns):
                cells = [row[place] for row in sheet.rows]
                longest = max((len(it) for it in cells if isinstance(it, str)), default=0)
                look = None
                if column in sheet.formats:
                    look = book.add_format({"num_format": sheet.formats[column]})
                page.set_column(place, place, min(max(longest + 2, _NARROWEST), _WIDEST))
                for row, cell in enumerate(cells, 1):
                    is_long = isinstance(cell, str) and len(cell) > _WIDEST
                    page.write(row, place, cell, wrapped if is_long else look)
    return file.getvalue()


def _write_text(page: Any, row: int, column: int, text: str, *look: Any) -> Any:
    """XlsxWriter's own choice would make formulas and links, and take <r>…</r> for markup."""
    if text.startswith("<r>"):
        return page.write_rich_string(row, column, "<", "r", text[2:])
    return page.write_string(row, column, text, *look) if text else 0


def defused(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would otherwise take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return defused(value)
    if isinstance(value, list | tuple):
        return defused("|".join(map(str, value)))
    if isinstance(value, dict):
        return _encode(value)
    return int(value) if isinstance(value, bool) else value


def _json_line(value: Mapping[str, Any]) -> str:
    line = _encode(value)
    if not line.isascii():
        for character, escape in _LINE_BREAKS.items():
            line = line.replace(character, escape)
    return line + "\n"


def _chunks(lines: Iterable[str]) -> Iterator[str]:
    """The first line at once, so that a download starts, and then many lines at a time."""
    held: list[str] = []
    size = _CHUNK
    for line in lines:
        held.append(line)
        size += len(line)
        if size >= _CHUNK:
            yield "".join(held)
            held, size = [], 0
    if held:
        yield "".join(held)
