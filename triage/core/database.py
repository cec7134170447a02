"""What every app needs of the database: one-row settings, fast inserts, outages and locks."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, Self, TypeVar
from zlib import crc32

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, models
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from filelock import FileLock

from triage.core.batches import batched

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Errors that say nothing against the work itself. A deadlock is among them.
OUTAGE = (OperationalError, InterfaceError)
SECONDS_BETWEEN_TRIES = 1


@receiver(connection_created)
def _without_jit(connection: Any, **_: Any) -> None:
    """PostgreSQL takes longer to compile a filter of a long queue than to run it."""
    if connection.vendor == "postgresql":
        with connection.connection.cursor() as cursor:
            cursor.execute("SET jit = off")


class Singleton(models.Model):
    """Settings that admins change in the browser: one row for each subject."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)

    @classmethod
    def load(cls) -> Self:
        """The stored settings, or the defaults if nobody has changed them."""
        return next(iter(cls._default_manager.all()), None) or cls()


def insert_rows(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    on_conflict: str = "",
    **shared: Any,
) -> None:
    """Insert rows of the named fields, whose values are already as the database takes them.

    The other fields are the same in every row: as in `shared`, or else their defaults.
    `on_conflict` is SQL, such as "DO NOTHING". `bulk_create` would spend most of an import
    preparing each value of each row, with the database locked, and would restamp `auto_now`.
    """
    meta, quote = model._meta, connection.ops.quote_name
    named: list[Any] = [meta.get_field(name) for name in names]
    defaults = {
        field: field.db_default if field.has_db_default() else field.get_default()
        for field in meta.local_fields
        if field not in named and field is not meta.auto_field
    }
    rest: dict[Any, Any] = defaults | {meta.get_field(name): it for name, it in shared.items()}
    same = [field.get_db_prep_save(value, connection) for field, value in rest.items()]
    columns = [quote(str(field.column)) for field in (*named, *rest)]
    start = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES "
    marks = f"({', '.join(['%s'] * len(columns))})"
    end = on_conflict and f" ON CONFLICT {on_conflict}"
    with connection.cursor() as cursor:
        # SQLite before 3.32 allows 999 values in a statement.
        for batch in batched(rows, 999 // len(columns)):
            values = [value for row in batch for value in (*row, *same)]
            cursor.execute(start + ", ".join([marks] * len(batch)) + end, values)


def retry_during_outage(step: Callable[[], T], give_up: threading.Event) -> T:
    """Take a step that is safe to repeat, as soon as the database allows it."""
    logged = False
    while True:
        try:
            return step()
        except OUTAGE:
            connection.close()
            if not logged:
                logger.exception("The worker is waiting for the database.")
                logged = True
            if give_up.wait(SECONDS_BETWEEN_TRIES):
                raise


@contextmanager
def named_lock(name: str) -> Iterator[None]:
    """Wait for whoever holds `name`, on any machine. A process that dies lets go of it."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / f"{name}.lock"):
            yield
        return
    # A connection of its own frees the lock by closing, whatever became of the work's transaction.
    with closing(connection.copy()) as holder:
        holder.cursor().execute("SELECT pg_advisory_lock(%s)", [crc32(name.encode())])
        yield


def lock_until_commit(name: str, shared: bool = False) -> None:
    """Wait for any other transaction that holds `name`, unless both hold it `shared`.

    SQLite has only one writer anyway.
    """
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [crc32(name.encode())])
