"""Clearing deleted rows out of the database's own files."""

import time
from pathlib import Path

from django.db import OperationalError, connection

from triage.desk import search
from triage.intake.models import Request
from triage.service.privacy.models import Sweep
from triage.service.privacy.tables import Table, dependants

# Sweeping rewrites the whole of a SQLite file.
BRIEF_BYTES = 200_000_000


def sweep(patience: float = 30) -> bool:
    """Finish the erasures so far. False if the database was busy or full: they stay on the list.

    `patience` is how many seconds to wait for others who are reading SQLite's log.
    """
    pending = Sweep.objects.order_by("pk")
    if not (last := pending.last()):
        return True
    pending = pending.filter(pk__lte=last.pk)
    if connection.in_atomic_block:
        return False
    try:
        if pending.filter(vacuumed=False).exists():
            _vacuum()
            pending.update(vacuumed=True)
        if connection.vendor == "sqlite" and not _empty_log(patience):
            return False
    except OperationalError:
        return False
    pending.delete()
    return True


def sweep_briefly() -> bool:
    """PostgreSQL takes seconds even on a small service, as it samples the search index afresh."""
    on_sqlite = connection.vendor == "sqlite"
    small = on_sqlite and Path(connection.settings_dict["NAME"]).stat().st_size <= BRIEF_BYTES
    return small and sweep(patience=2)


def _vacuum() -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            search.compact()
            # secure_delete zeroes a row where it lies, but not the copies that it left in the
            # unused part of pages from which it was once moved.
            cursor.execute("VACUUM")
            return
        # The planner's statistics hold samples of each column.
        tables: set[Table] = {Request, *(table for table, _, _ in dependants())}
        names = sorted(connection.ops.quote_name(table._meta.db_table) for table in tables)
        cursor.execute(f"VACUUM (ANALYZE) {', '.join(names)}")


def _empty_log(patience: float) -> bool:
    """Writers wait while a checkpoint waits for readers, so it tries often and briefly."""
    deadline = time.monotonic() + patience
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 200")
        try:
            while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.3)
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return True
