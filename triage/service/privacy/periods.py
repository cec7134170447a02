"""A retention period as people write it, such as "7 years"."""

import math
import re
from typing import Any

from django import forms

# Rounded up, so that nothing is erased before its time.
DAYS_IN = {"year": 365.25, "month": 365.25 / 12, "week": 7, "day": 1}
MOST_DAYS = 36_600
_UNITS = {
    **{spelling: unit for unit in DAYS_IN for spelling in (unit, f"{unit}s")},
    **dict.fromkeys(["y", "yr", "yrs"], "year"),
    **dict.fromkeys(["mo", "mth", "mths"], "month"),
    **dict.fromkeys(["w", "wk", "wks"], "week"),
    **dict.fromkeys(["", "d"], "day"),
}
_PERIOD = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d\d?)?)\s*([a-z]*)\.?")


def in_words(days: int) -> str:
    for unit, length in DAYS_IN.items():
        if math.ceil((count := round(days / length)) * length) == days:
            return f"{count:,} {unit}{'s' * (count != 1)}"
    raise AssertionError("Every period is a whole number of days.")


class PeriodField(forms.CharField):
    """Gives days, or None. It is a text box, as a number box with words in it is sent empty."""

    def clean(self, value: Any) -> int | None:
        if not (typed := super().clean(value).lower()):
            return None
        if not (found := _PERIOD.fullmatch(typed)) or found[2] not in _UNITS:
            raise forms.ValidationError(
                "Give a number in digits and a unit, such as 7 years or 90 days."
            )
        days = math.ceil(float(found[1].replace(",", "")) * DAYS_IN[_UNITS[found[2]]])
        if not 1 <= days <= MOST_DAYS:
            raise forms.ValidationError("Give a period from 1 day to 100 years.")
        return days
