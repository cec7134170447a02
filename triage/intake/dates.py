"""The day on which a request was received, as files write it."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser
from django.utils import timezone

from triage.tables import Row

YEARS = range(1900, 3000)
# A cell that has lost its date format holds the days since this one.
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SERIAL = re.compile(r"[3-7]\d{4}(\.\d+)?")
_YEAR_FIRST = re.compile(r"\d{4}")
_LONGEST = 60


def received(row: Row, day_first: bool) -> date | None:
    """None if the cell is empty. Anything but a whole date makes this a bad row."""
    if not (written := row.get("received")):
        return None
    with suppress(ValueError, ArithmeticError):
        if len(written) <= _LONGEST and (day := _day(written, day_first)).year in YEARS:
            return day
    example = "31/3/2027" if day_first else "3/31/2027"
    row.reject(f"“received” must be a date, such as 2027-03-31 or {example}.")
    return None


def _day(written: str, day_first: bool) -> date:
    if _SERIAL.fullmatch(written):
        return _SPREADSHEET_EPOCH + timedelta(int(float(written)))
    day_first = day_first and not _YEAR_FIRST.match(written)
    # The parser fills in whatever is missing, so only a whole date reads alike with two defaults.
    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        moment, again = (
            parser.parse(written, default=default, dayfirst=day_first)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if moment != again:
        raise ValueError("Part of the date is missing.")
    return timezone.localdate(moment) if timezone.is_aware(moment) else moment.date()
