"""Making a backup while the service runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from triage.accounts import audit
from triage.core.errors import Refused
from triage.core.files import atomic_write
from triage.core.progress import Progress, silent
from triage.intake.models import Request
from triage.service.backup import archive, files, rows
from triage.service.backup.archive import Manifest


def back_up(path: Path, progress: Progress = silent) -> Manifest:
    """Write the data as it was at one moment. `path` is either whole or as it was before."""
    try:
        _check_replaceable(path)
        with atomic_write(path) as file, archive.create(file) as zipped:
            audit.record(None, audit.Action.EXPORTED, "Started a backup of everything")
            with _snapshot():
                applied = sorted(map(".".join, MigrationLoader(connection).applied_migrations))
                manifest = Manifest(timezone.now().isoformat(timespec="seconds"), applied)
                manifest.tables = rows.dump(apps, zipped, progress)
                wanted = files.names()
            files.dump(wanted, zipped, manifest, progress)
            manifest.write(zipped)
    except OSError as error:
        raise Refused(f"Cannot write the backup {path}: {error.strerror}.") from None
    return manifest


def _check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise Refused(f"{path} is not a file. Name one, such as backup.zip.")
    if not path.stat().st_size:
        return
    try:
        with archive.opened(path) as (_, earlier):
            requests = earlier.tables.get(Request._meta.db_table)
    except Refused:
        raise Refused(f"{path} exists and is not a backup. Choose another name.") from None
    # As when LEGAL_TRIAGE_HOME is mistyped, or `backup` is typed for `restore`.
    if requests and requests.rows and not Request.objects.exists():
        raise Refused(f"{path} holds requests and this installation has none. Choose another name.")


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read sees the same moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    # `atomic` would take SQLite's write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
