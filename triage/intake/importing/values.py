"""Phone numbers, e-mail addresses, consent and labels, as a spreadsheet leaves them."""

import re
from collections.abc import Container
from decimal import Decimal
from functools import lru_cache

from triage.core.errors import Refused
from triage.intake import languages
from triage.tables import is_nothing, split_choices, yes_or_no

EMAIL = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
DIALLED = re.compile(r"'?(?:\+|\(?0)(?:[ ().-]{0,2}\d){9,13}")
MAX_PHONE_LENGTH = MAX_LANGUAGE_LENGTH = 50
_AS_A_NUMBER = re.compile(r"\d+\.0+|\d[.,](\d+)E\+?(\d\d?)", re.IGNORECASE)
_REFUSED = re.compile(
    r"(?:consent )?(?:no|withdr[ae]wn?|revoked|refused|declined|denied|opt(?:ed)?[ -]out"
    r"|not (?:given|granted|consented)|(?:do|does|did)(?: not|n['’]t) (?:consent|agree))\b"
    r"(?! (?:answer|response))",
    re.IGNORECASE,
)


def phone(cell: str) -> str:
    """As typed, with the 0 or + that a spreadsheet took from an Australian number."""
    typed = " ".join(cell.lstrip("'").split())
    if number := _AS_A_NUMBER.fullmatch(typed):
        if number[1] and len(number[1]) < int(number[2]):
            raise Refused("A spreadsheet has rounded off the end of the phone number.")
        typed = str(int(Decimal(typed.replace(",", "."))))
    if sum(map(str.isdecimal, typed)) < 6 or len(typed) > MAX_PHONE_LENGTH:
        raise Refused(f"A phone number needs at least 6 digits, in {MAX_PHONE_LENGTH} characters.")
    if re.fullmatch(r"[2-478]\d{8}", typed):
        return f"0{typed}"
    return f"+{typed}" if re.fullmatch(r"61[2-478]\d{8}", typed) else typed


def phone_key(number: str) -> str:
    """The same however it is spaced, and with or without its leading 0 or country code."""
    digits = "".join(filter(str.isdecimal, number))
    return (digits[-9:] if len(digits) < 14 else digits) + "".join(filter(str.isalpha, number))


def email(cell: str) -> str:
    """The address alone, as from "Kim Lee <kim@example.org>"."""
    found = EMAIL.findall(cell.lstrip("'")) if len(cell) < 250 else []
    if len({address.lower() for address in found}) != 1:
        raise Refused("It does not hold one e-mail address.")
    return str(found[0])


@lru_cache(1024)
def language(cell: str) -> str:
    if len(cell) > MAX_LANGUAGE_LENGTH or (yes_or_no(cell) is not None and cell != "no"):
        raise Refused("It does not name a language.")
    return languages.stored_form(cell)


@lru_cache(1024)
def consent(cell: str) -> int | None:
    """A no may be worded in many ways. Only a plain yes is a yes."""
    if (answer := yes_or_no(cell)) is not None:
        return answer
    if _REFUSED.match(cell):
        return 0
    if not is_nothing(cell):
        raise Refused("“consent” must be 1, 0 or empty.")
    return None


def split_areas(cell: str, known: Container[str]) -> list[str]:
    """doccano's CSV joins labels with #."""
    return split_choices(cell if "|" in cell else cell.replace("#", "|"), known)
