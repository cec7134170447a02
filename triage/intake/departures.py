"""Pages that are not shown again once the person has sent their request or pressed Quick exit.

Without JavaScript each page stays in the Back list, along with whatever was posted to reach it.
So each such page has a mark, which the pages after it carry, and leaving spends those marks.
"""

import re
from collections.abc import Iterable
from contextlib import suppress

from django.core.cache import cache
from django.db import Error as DatabaseError
from django.http import QueryDict
from django.utils.crypto import salted_hmac

FIELD = "earlier"
MOST_CARRIED = 12
_MARK = re.compile(r"\b[0-9a-f]{24}\b")


def mark_of(posted: QueryDict) -> str:
    return salted_hmac("departures", ascii(sorted(posted.lists()))).hexdigest()[:24]


def marks_in(carried: str) -> list[str]:
    return _MARK.findall(carried)[-MOST_CARRIED:]


def spend(marks: Iterable[str]) -> None:
    with suppress(DatabaseError):
        # With no expiry, the row does not say when anyone was here.
        cache.set_many({_slot(mark): mark for mark in marks}, timeout=None)


def is_spent(mark: str) -> bool:
    with suppress(DatabaseError):
        return bool(cache.get(_slot(mark)) == mark)
    return False


def _slot(mark: str) -> str:
    """Anyone can spend a mark, so they share 4,096 rows and the newest wins."""
    return f"left:{salted_hmac('departure slot', mark).hexdigest()[:3]}"
