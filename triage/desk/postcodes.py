"""Lists of postcodes as people write them: 3000-3207, 3350, 38*, SW1A."""

import re

from triage.core.errors import Refused

_RANGE = re.compile(r"(?<=\d)\s*(?:[-‐‑–—]|TO)\s*(?=\d)")
_ITEM = re.compile(
    r"\d{3,6}(-\d{3,6})?|[A-Z\d]{1,7}\*|(?=.*\d)(?=.*[A-Z])[A-Z\d]{2,4}( [A-Z\d]{2,3})?"
)


def tidy(typed: str) -> str:
    """The list as it is kept, or `Refused` if part of it is no postcode."""
    items = []
    for part in re.split(r"[,;|/\n]", _RANGE.sub("-", typed.upper())):
        words = part.split()
        items += words if not re.search("[A-Z]", part) else [" ".join(words)]
    for item in items:
        first, _, last = item.partition("-")
        if not (item.isascii() and _ITEM.fullmatch(item)) or (last and int(last) < int(first)):
            raise Refused(f"“{item[:40]}” is not a postcode, or a range such as 3000-3207.")
    return ", ".join(dict.fromkeys(items))


def holds(listed: str, postcode: str) -> bool:
    """Whether a tidy list holds it. Numbers go by value, as spreadsheets drop a leading zero."""
    code = " ".join(postcode.upper().split())
    digits = re.search(r"\b\d{3,6}\b", code, re.ASCII)
    number = int(digits[0]) if digits else -1
    for item in listed.split(", "):
        first, _, last = item.partition("-")
        if item.endswith("*"):
            if code.startswith(item[:-1]):
                return True
        elif first.isdigit():
            if int(first) <= number <= int(last or first):
                return True
        elif item.replace(" ", "") in ((whole := code.replace(" ", "")), whole[:-3]):
            return True
    return False
