"""The day on which a request was received, as people and files write it."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache

from dateutil import parser
from django.utils import timezone

from triage.core.errors import Refused
from triage.intake.models import DateOrder
from triage.tables import BadRows, Row, Table, is_nothing

YEARS = range(1900, 3000)
# A cell that has lost its date format holds the days since this one.
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SERIAL = re.compile(r"[3-7]\d{4}(\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}")
_IN_FIGURES = re.compile(r"(?<![\d/.:-])(\d\d?)[/.-](\d\d?)[/.-]\d\d")
_LONGEST = 60


def received_fault(day: date) -> str:
    """Why a request cannot have come on this day, or nothing."""
    if day.year < YEARS.start:
        return "Check the year of the date received."
    # In the sender's time zone it may already be tomorrow.
    ahead = day > timezone.localdate() + timedelta(1)
    return "The date received is in the future." if ahead else ""


class ReceivedColumn:
    """A file writes its dates one way round. If none shows which, the service's setting says."""

    def __init__(self, table: Table, column: str = "received") -> None:
        self._table, self._column = table, column

    @cached_property
    def day_first(self) -> bool:
        cells = (row.raw(self._column) for row in self._table.rows(BadRows(self._table.name)))
        orders = (_day_is_first(cell) for cell in cells if isinstance(cell, str))
        shown = next((order for order in orders if order is not None), None)
        return DateOrder.load().day_first if shown is None else shown

    def read(self, row: Row) -> date | None:
        """As `parse`, but what it refuses makes this a bad row."""
        try:
            return self.parse(row.get(self._column))
        except Refused as fault:
            row.reject(str(fault))
            return None

    def parse(self, written: str) -> date | None:
        """None if the cell says nothing. Anything but a whole date is refused."""
        if is_nothing(written):
            return None
        # Other spellings need no order, and so no extra pass over the file.
        day_first = self.day_first if _IN_FIGURES.search(written) else True
        if _day_is_first(written) == (not day_first):
            first = "day" if day_first else "month"
            raise Refused(
                f"Other rows of “{self._column}” give the {first} first, but not this one."
            )
        with suppress(ValueError, ArithmeticError):
            if len(written) <= _LONGEST and (day := _day(written, day_first)).year in YEARS:
                return day
        example = "31/3/2027" if self.day_first else "3/31/2027"
        raise Refused(f"“{self._column}” must be a date, such as 2027-03-31 or {example}.")


def _day_is_first(written: str) -> bool | None:
    """None unless just one way round makes a date."""
    if not (figures := _IN_FIGURES.search(written)):
        return None
    first, second = (int(number) > 12 for number in figures.groups())
    return None if first == second else first


def _day(written: str, day_first: bool) -> date:
    if _SERIAL.fullmatch(written):
        return _SPREADSHEET_EPOCH + timedelta(int(float(written)))
    moment = _moment(written, day_first and not _YEAR_FIRST.match(written))
    return timezone.localdate(moment) if timezone.is_aware(moment) else moment.date()


@lru_cache(4096)
def _moment(written: str, day_first: bool) -> datetime:
    with suppress(ValueError):  # Exports write this, and the general parser is 100 times as slow.
        return datetime.fromisoformat(written)
    # The parser fills in whatever is missing, so only a whole date reads alike with two defaults.
    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        moment, again = (
            parser.parse(written, default=default, dayfirst=day_first)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if moment != again:
        raise ValueError("Part of the date is missing.")
    return moment
