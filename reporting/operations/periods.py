"""A period's operations figures: live while it is small, and otherwise kept by a worker."""

from datetime import date, timedelta
from typing import Any

from django.core.cache import cache
from django.utils import timezone

from reporting.operations.tables import TABLES, Operations, received_in
from triage.desk import cases

Figures = dict[str, Any]

# Up to this many requests, a page works everything out for itself.
LIVE_LIMIT = 5000
REFRESH_AFTER = timedelta(minutes=10)
KEPT_FOR = timedelta(minutes=15)


def usual() -> dict[str, date]:
    """This month and the twelve before it."""
    today = timezone.localdate()
    return {"first": date(today.year - 1, today.month, 1), "last": today}


def at_hand(first: date, last: date) -> Figures | None:
    """The figures, if they can be had at once."""
    if kept := cache.get(_key(first, last)):
        return dict(kept)
    cases.admit_all()
    return None if _is_large(first, last) else _work_out(first, last)


def figures(first: date, last: date) -> Figures:
    return at_hand(first, last) or keep(first, last)


def keep(first: date, last: date) -> Figures:
    found = _work_out(first, last) | {"as_of": timezone.now()}
    cache.set(_key(first, last), found, KEPT_FOR.total_seconds())
    return found


def usual_is_due() -> bool:
    kept = cache.get(_key(**usual()))
    return timezone.now() - kept["as_of"] > REFRESH_AFTER if kept else _is_large(**usual())


def _is_large(first: date, last: date) -> bool:
    return received_in(first, last)[LIVE_LIMIT:].exists()


def _work_out(first: date, last: date) -> Figures:
    operations = Operations(first, last)
    parts = ("first", "last", "totals", "accuracy", *TABLES)
    return {"as_of": None, **{name: getattr(operations, name) for name in parts}}


def _key(first: date, last: date) -> str:
    return f"operations:{first}:{last}"
