"""A period's operations figures: live while it is small, and otherwise kept by a worker."""

from datetime import date, timedelta
from functools import partial
from typing import Any

from django.utils import timezone

from reporting.operations.tables import TABLES, Operations, received_in
from triage.jobs.snapshots import KeptFigures, Snapshot

Figures = dict[str, Any]

# Up to this many requests, a page works everything out for itself.
LIVE_LIMIT = 5000
REFRESH_AFTER = timedelta(minutes=10)
KEPT_FOR = timedelta(minutes=15)


def usual() -> dict[str, date]:
    """This month and the twelve before it."""
    today = timezone.localdate()
    return {"first": date(today.year - 1, today.month, 1), "last": today}


def usual_is_due() -> bool:
    return _kept_figures(**usual()).is_due()


def latest(first: date, last: date) -> Figures | None:
    """The figures, if they can be had at once."""
    snapshot = _kept_figures(first, last).latest()
    return _dated(snapshot) if snapshot else None


def keep(first: date, last: date) -> Figures:
    return _dated(_kept_figures(first, last).refresh())


def figures(first: date, last: date) -> Figures:
    return latest(first, last) or keep(first, last)


def _kept_figures(first: date, last: date) -> KeptFigures[Figures]:
    return KeptFigures(
        f"operations:{first}:{last}",
        partial(_compute, first, last),
        REFRESH_AFTER,
        is_small=lambda: not received_in(first, last)[LIVE_LIMIT:].exists(),
        lifetime=KEPT_FOR,
    )


def _compute(first: date, last: date) -> Figures:
    operations = Operations(first, last)
    parts = ("first", "last", "totals", "accuracy", *TABLES)
    return {name: getattr(operations, name) for name in parts}


def _dated(snapshot: Snapshot[Figures]) -> Figures:
    return {"as_of": snapshot.at, **snapshot.figures}
