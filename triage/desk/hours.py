"""A lawyer's time, read as people type it and kept in minutes so that it sums exactly."""

import re
import unicodedata
from fractions import Fraction

from triage.core.errors import Refused

MOST_HOURS = 5000
MAX_LENGTH = 40
ADVICE = "Enter the time in hours, such as 1.5, 1:30 or 90 min."

# Three digits after the mark could be thousands, so they are refused rather than guessed at.
_NUMBER = r"(?:\d+ )?\d/[1-9]|\d*[.,]\d\d?|\d+"
_HOURS, _MINUTES = r" ?(?:hours?|hrs?|h)\.?", r" ?(?:minutes?|mins?|m)\.?"
_FORMS = (
    rf"(?P<hours>{_NUMBER})(?:{_HOURS})?",
    rf"(?P<minutes>\d+){_MINUTES}",
    rf"(?P<hours>\d*):(?P<minutes>[0-5]\d)(?::00)?(?:{_HOURS})?",
    rf"(?P<hours>\d+){_HOURS},? ?(?:and )?(?P<minutes>[0-5]?\d)(?:{_MINUTES})?",
)


def minutes_in(typed: str) -> int:
    # A fraction such as ½ is spelt out, and must not run on from the digit before it.
    spaced = re.sub("(?=[¼½¾⅓⅔])", " ", typed)
    text = " ".join(
        unicodedata.normalize("NFKC", spaced).replace("\N{FRACTION SLASH}", "/").lower().split()
    )
    if not (match := next(filter(None, (re.fullmatch(form, text) for form in _FORMS)), None)):
        raise Refused(ADVICE)
    parts = match.groupdict()
    hours = sum(map(Fraction, parts.get("hours", "").replace(",", ".").split()))
    minutes: int = round(60 * hours) + int(parts.get("minutes", 0))
    if minutes > 60 * MOST_HOURS:
        raise Refused(f"That is over {MOST_HOURS:,} hours. Check it.")
    return minutes


def in_words(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if not hours:
        return f"{rest} min"
    return f"{hours:,} h {rest} min" if rest else f"{hours:,} h"
