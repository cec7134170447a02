"""Lists of postcodes as people write them: 3000-3207, 3350, 38*, SW1A."""

import re
from functools import lru_cache

from triage.core.errors import Refused
from triage.intake.digits import plain_digits

_RANGE = re.compile(r"(?<=\d)\s*(?:[-‐‑–—]|TO)\s*(?=\d)")
_ITEM = re.compile(
    r"\d{3,6}(-\d{3,6})?|[A-Z\d]{1,7}\*|(?=.*\d)(?=.*[A-Z])[A-Z\d]{2,4}( [A-Z\d]{2,3})?"
)
_POSTCODE = re.compile(r"\d{3}|[A-Z]\d")


def tidy(typed: str) -> str:
    """The list as it is kept, or `Refused` if part of it is no postcode."""
    items: list[str] = []
    for part in re.split(r"[,;|/\n]", _RANGE.sub("-", typed.upper())):
        words = part.split()
        items += words if not re.search("[A-Z]", part) else [" ".join(words)]
    for item in items:
        first, _, last = item.partition("-")
        if not (item.isascii() and _ITEM.fullmatch(item)) or (last and int(last) < int(first)):
            raise Refused(f"“{item[:40]}” is not a postcode, or a range such as 3000-3207.")
    return ", ".join(dict.fromkeys(items))


def holds(listed: str, postcode: str) -> bool | None:
    """Whether a tidy list holds it. Numbers go by value, as spreadsheets drop a leading zero.

    None for "none" or half a postcode, which does not say that they live elsewhere.
    """
    (exact, ranges, prefixes), (number, code) = _parts(listed), _read(postcode)
    if number in exact or code in exact or code[:-3] in exact or code.startswith(prefixes):
        return True
    if any(number in span for span in ranges):
        return True
    return False if _POSTCODE.search(code) else None


# A review page asks this of every service in the directory.
@lru_cache(5000)
def _parts(listed: str) -> tuple[frozenset[int | str], tuple[range, ...], tuple[str, ...]]:
    items = [item for item in listed.replace(" ", "").split(",") if item]
    bounds = (item.split("-") for item in items if "-" in item)
    return (
        frozenset(int(item) if item.isdigit() else item for item in items),
        tuple(range(int(first), int(last) + 1) for first, last in bounds),
        tuple(item[:-1] for item in items if item.endswith("*")),
    )


@lru_cache(1)
def _read(postcode: str) -> tuple[int, str]:
    postcode = plain_digits(postcode)
    digits = re.search(r"\b\d{3,6}\b", postcode, re.ASCII)
    return int(digits[0]) if digits else -1, "".join(postcode.upper().split())
