"""XLSX workbooks."""

import resource
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from triage.core.notices import notice
from triage.tables import limits
from triage.tables.errors import Unreadable
from triage.tables.headers import FormulaError, Record, Wanted, find_header

_ADVICE = "Look for a stray value far from the table, or save it as CSV."
_TOO_WIDE = f"Its sheets span more than {limits.WORKBOOK_CELLS:,} cells. {_ADVICE}"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, CalamineError)


class Workbook:
    """The one visible sheet that has the required columns."""

    def __init__(self, path: Path, wanted: Wanted) -> None:
        _try_apart(path)
        try:
            tables = [
                (s, header) for s in _sheets(path) if (header := find_header(_rows(s), wanted))
            ]
        except _DAMAGE as error:
            if "Cell limit" in str(error):
                raise Unreadable(_TOO_WIDE) from None
            raise Unreadable("This is not an XLSX workbook, or it is damaged.") from None
        if not tables:
            raise Unreadable("The workbook is empty.")
        self._sheet, self.header = max(tables, key=lambda pair: wanted.score(pair[1]))
        best = wanted.score(self.header)
        rivals = [s.name for s, header in tables if wanted.score(header) == best]
        if len(rivals) > 1 and (wanted.likely or not wanted.missing(self.header.names)):
            raise Unreadable(
                f"The sheets “{rivals[0]}” and “{rivals[1]}” could each be the table. "
                "Join them, or hide all but one."
            )
        if len(tables) > 1:
            notice(f"Only the sheet “{self._sheet.name}” was read.")

    def records(self) -> Iterator[Record]:
        return (record for record in _rows(self._sheet) if record[0] > self.header.number)


def _try_apart(path: Path) -> None:
    """Load it first in a process with limits of its own.

    The library holds each sheet as a full rectangle, with a copy of a text for every cell that
    shares it. So a tiny file can ask for gigabytes, and the library then aborts its process.
    """
    trial = subprocess.run([sys.executable, "-Pm", __name__, path.absolute()], capture_output=True)
    if trial.returncode:
        raise Unreadable(
            f"It needs over {limits.WORKBOOK_MEMORY // 10**6:,} MB or "
            f"{limits.WORKBOOK_SECONDS} seconds to open. {_ADVICE}"
        )


def _trial(path: Path) -> None:
    for kind, most in (
        (resource.RLIMIT_DATA, limits.WORKBOOK_MEMORY),
        (resource.RLIMIT_CPU, limits.WORKBOOK_SECONDS),
        (resource.RLIMIT_CORE, 0),  # A core dump would hold the stories.
    ):
        with suppress(ValueError):  # A lower limit is already in force.
            resource.setrlimit(kind, (most, most))
    with suppress(Unreadable, OSError, *_DAMAGE):  # The caller will meet these itself.
        _sheets(path)


def _sheets(path: Path) -> list[CalamineSheet]:
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise zipfile.BadZipFile
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise Unreadable(f"Unpacked, it is over {limits.UNPACKED_BYTES // 10**6} MB.")
        if archive.testzip():
            raise zipfile.BadZipFile
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
    if sum((s.end[0] + 1) * (s.end[1] + 1) for s in sheets if s.end) > limits.WORKBOOK_CELLS:
        raise Unreadable(_TOO_WIDE)
    return sheets


def _rows(sheet: CalamineSheet) -> Iterator[Record]:
    if sheet.start is not None:
        rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for number, values in enumerate(rows, start=1):
            yield number, [_cell(value) for value in values]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, CellError):
        return FormulaError(value.value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


if __name__ == "__main__":
    _trial(Path(sys.argv[1]))
