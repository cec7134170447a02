"""Numbers as people type them, in the digits of any script."""

import re


def plain_digits(typed: str) -> str:
    """With every digit as one of 0 to 9."""
    return re.sub(r"\d", lambda digit: str(int(digit[0])), typed)
