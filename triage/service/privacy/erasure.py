"""Erasing requests: their rows, every copy of their words, and their traces in the database."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet

from annotation.tally import lock_texts
from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.progress import Progress, silent
from triage.desk import search
from triage.desk.models import Case
from triage.intake import groups
from triage.intake.models import Release, Removal, Request
from triage.service.privacy import consent, ledger
from triage.service.privacy.models import Sweep
from triage.service.privacy.personal_data import Table, dependants
from triage.service.privacy.uploaded import forget_uploads

# Sweeping rewrites the whole of a SQLite file.
BRIEF_BYTES = 200_000_000


@dataclass
class Erased:
    requests: int = 0
    uploads: int = 0
    swept: bool = True

    def sentences(self) -> list[str]:
        said = [f"Erased {self.requests:,} request{'s' * (self.requests != 1)}."]
        if self.uploads:
            said.append(f"Uploaded files that held a copy were deleted too: {self.uploads}.")
        if not self.swept:
            said.append("A worker will clear the last traces from the database's files.")
        return said


def erase(
    requests: QuerySet[Request],
    by: User | None,
    *,
    detail: str = "Erased",
    hurry: bool = False,
    check: Callable[[], object] = bool,
    progress: Progress = silent,
) -> Erased:
    """Erase these for good. Each is asked again, under a lock, whether it is still among them.

    With `hurry`, a sweep that would keep a page waiting is left to a worker. `check` may refuse:
    it is called before anything is deleted, and again under the lock.
    """
    ids = list(requests.order_by("pk").values_list("pk", flat=True))
    if not ids:
        return Erased()
    with transaction.atomic():
        check()
    # Uploads go first: once the rows are gone, nothing says what to look for.
    done = Erased(uploads=forget_uploads(requests))
    for batch in batched(ids):
        progress("Erasing", done.requests, len(ids))
        with transaction.atomic():
            chosen = _lock(requests, batch)
            check()
            ledger.record(Removal.Kind.ERASED, Request.objects.filter(pk__in=chosen))
            delete(chosen, by, detail)
        done.requests += len(chosen)
    consent.delete_spoiled()
    progress("Clearing the database's files", 0, 0)
    done.swept = sweep_briefly() if hurry else sweep()
    return done


def delete(request_ids: Sequence[int], by: User | None, detail: str) -> None:
    """The database's part, for up to 500 requests, inside a transaction."""
    if not request_ids:
        return
    consent.unlearn(request_ids)
    Request.objects.filter(pk__in=request_ids).only("pk").delete()
    groups.drop_unused()
    audit.record(by, audit.Action.CHANGED, detail, request_ids)
    Sweep.objects.create()


def _lock(requests: QuerySet[Request], ids: Sequence[int]) -> list[int]:
    """In the order that others take them: case, request, release, text, then whatever is left."""

    def lock(table: Table) -> None:
        rows = table._default_manager.filter(pk__in=ids).order_by("pk")
        list(rows.values_list("pk").select_for_update())

    lock(Case)
    Request.objects.lock(ids)
    # Annotators share this one while they wait for the text, so it cannot be left until later.
    lock(Release)
    lock_texts(ids)
    lock(Request)
    return list(requests.filter(pk__in=ids).values_list("pk", flat=True))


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
