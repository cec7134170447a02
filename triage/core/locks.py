"""Doing something one process at a time, on however many machines share the database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from zlib import crc32

from django.conf import settings
from django.db import connection
from filelock import FileLock


@contextmanager
def named_lock(name: str) -> Iterator[None]:
    """Wait for whoever holds `name`. A process that dies lets go of it."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / f"{name}.lock"):
            yield
        return
    # A connection of its own frees the lock by closing, whatever became of the work's transaction.
    with closing(connection.copy()) as holder:
        holder.cursor().execute("SELECT pg_advisory_lock(%s)", [crc32(name.encode())])
        yield
