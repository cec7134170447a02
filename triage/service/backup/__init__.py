"""Backup and restore: one archive of the data and the models, which opens on either database.

A backup is made while the service runs. A restore, into an empty installation, is all or nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import OperationalError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from pyrage.x25519 import Identity

from triage.accounts import audit
from triage.accounts.models import AuditEvent, User
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.core.files import atomic_write
from triage.core.progress import Progress, silent
from triage.desk import hand_off, search
from triage.intake import digests, release
from triage.intake.models import DigestKey, Removal, Request, Upload
from triage.service.backup import archive, files, rows
from triage.service.backup.archive import Manifest
from triage.service.backup.keys import stored as stored_keys
from triage.service.privacy import erasure, ledger


def check_in_use() -> None:
    """A mistyped data folder is a new, empty one, and a backup of it would pass for a good one."""
    changes = AuditEvent.objects.exclude(action=audit.Action.EXPORTED)
    if not (Request.objects.exists() or User.objects.exists() or changes.exists()):
        raise Refused(
            f"There is nothing to back up: the installation in {settings.HOME} has never been "
            "used. Check LEGAL_TRIAGE_HOME, and DATABASE_URL if you use it."
        )


def back_up(path: Path, keys: Sequence[Identity], progress: Progress = silent) -> Manifest:
    """Write the data as it was at one moment. `path` is either whole or as it was before.

    Any one of the keys will open it. Without keys, it is not encrypted.
    """
    try:
        _check_replaceable(path, keys or stored_keys())
        with atomic_write(path) as file, archive.create(file, keys) as zipped:
            audit.record(None, audit.Action.EXPORTED, "Started a backup of everything")
            # It is made now, since past clients who are erased after this backup will need it.
            DigestKey.objects.get_or_create(pk=1)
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


def _check_replaceable(path: Path, keys: Sequence[Identity]) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise Refused(f"{path} is not a file. Name one, such as backup.zip.age.")
    if not path.stat().st_size:
        return
    if (ours := archive.is_encrypted_with(path, keys)) is False:
        raise Refused(f"{path} exists and is not a backup with this key. Choose another name.")
    if ours and Request.objects.exists():
        return
    try:
        with archive.opened(path, keys) as (_, earlier):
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


@dataclass
class Restored:
    """`known` counts the lines of the records of erasure that came from outside the backup."""

    manifest: Manifest
    known: int
    erased: int
    withdrawn: int


def restore(
    path: Path,
    keys: Sequence[Identity] = (),
    records: Iterable[Path] = (),
    progress: Progress = silent,
) -> Restored:
    """`records` are other data folders' records of erasure, to apply along with this one's."""
    _check_empty()
    known = ledger.on_file().union(ledger.stored(), *map(ledger.read, records))
    try:
        with (
            archive.opened(path, keys) as (zipped, manifest),
            rows.upgraded(zipped, manifest, progress) as tables,
            ExitStack() as undo,
        ):
            with transaction.atomic():
                _lock_tables()
                _check_empty()
                replaced = files.names()
                rows.load(apps, *tables, progress)
                Upload.objects.update(file="", preview={})
                hand_off.hold_after_restore()
                search.index_all(progress)
                files.load(zipped, manifest, undo, progress)
                audit.record(None, audit.Action.CREATED, "Restored a backup")
                progress("Repeating erasures", 0, 0)
                restored = Restored(manifest, len(known), *_repeat_erasures(known))
            undo.pop_all()
    except (OSError, OperationalError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise Refused(f"Nothing was restored: {cause}.") from None
    for name in set(replaced) - set(files.names()):
        default_storage.delete(name)
    erasure.sweep()
    return restored


def _check_empty() -> None:
    if Request.objects.exists() or User.objects.exists():
        raise Refused(
            "This installation has requests or accounts, and a restore never overwrites them. "
            "Point LEGAL_TRIAGE_HOME, and DATABASE_URL if you use it, at an empty one."
        )


def _lock_tables() -> None:
    """On SQLite the transaction itself keeps other writers out."""
    if connection.vendor == "postgresql":
        names = ", ".join(map(connection.ops.quote_name, sorted(rows.tables(apps))))
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {names} IN EXCLUSIVE MODE")


def _repeat_erasures(known: set[ledger.Line]) -> tuple[int, int]:
    """Erase and withdraw again whatever the backup predates. Returns how many of each."""
    to_erase, to_withdraw = _still_to_remove(known - ledger.stored())
    for batch in batched(to_erase):
        # The backup may know them by other names, and has its own `DigestKey`.
        ledger.record(Removal.Kind.ERASED, Request.objects.filter(pk__in=batch))
        erasure.delete(batch, None, "Erased again after a restore")
    for pk in to_withdraw:
        release.set_consent(pk, False, None)
    ledger.merge(known)
    return len(to_erase), len(to_withdraw)


def _still_to_remove(lines: set[ledger.Line]) -> tuple[list[int], list[int]]:
    erased, withdrawn = set(), {}
    for kind, at, *marks in sorted(lines, key=lambda line: line.at):
        # The second may be the `by_id` of an earlier wording, which is the one that a backup holds.
        if kind == Removal.Kind.ERASED:
            erased.update(marks)
        else:
            withdrawn.update(dict.fromkeys(marks, at))
    to_erase, to_withdraw = [], []
    requests = Request.objects.all() if lines else Request.objects.none()
    fields = ("pk", "reference", "text", "consent_changed_at")
    for pk, reference, text, changed in requests.values_list(*fields).iterator(200):
        mark = digests.by_id(reference, text)
        if mark in erased:
            to_erase.append(pk)
        elif mark in withdrawn and (changed is None or changed < withdrawn[mark]):
            to_withdraw.append(pk)
    return to_erase, to_withdraw
