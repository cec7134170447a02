"""The stored files that rows name, such as models. Uploads last a day, and are not carried."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from zipfile import ZipFile, ZipInfo

from django.apps import apps
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import FileField

from triage.core.progress import Progress
from triage.intake.models import Upload
from triage.service.backup import rows
from triage.service.backup.archive import Damaged, Manifest, member
from triage.service.privacy.personal_data import Table

_PLAIN_NAME = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*)*", re.ASCII)


def names() -> list[str]:
    found: set[str] = set()
    for table, field in _columns():
        found.update(table._base_manager.values_list(field, flat=True))
    return sorted(filter(None, found))


def dump(wanted: list[str], archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    """A file that has gone missing is noted. It is no reason to go without a backup."""
    for done, name in enumerate(wanted):
        progress("Copying model files", done, len(wanted))
        try:
            source = default_storage.open(name)
        except FileNotFoundError:
            manifest.missing_files.append(name)
            continue
        # A ZipInfo of its own leaves it uncompressed: weights hardly shrink.
        with source, archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as copy:
            shutil.copyfileobj(source, copy, 2**20)
        manifest.files.append(name)


def load(archive: ZipFile, manifest: Manifest, undo: ExitStack, progress: Progress) -> None:
    """Store the files that the restored rows name, overwriting none. `undo` takes them away."""
    wanted = names()
    for done, name in enumerate(wanted):
        progress("Restoring model files", done, len(wanted))
        if len(name) > 90 or not _PLAIN_NAME.fullmatch(name):
            raise Damaged("it names a file outside the storage")
        if name in manifest.missing_files:
            continue
        free = default_storage.get_available_name(name)
        if not default_storage.exists(free):
            undo.callback(default_storage.delete, free)
        with member(archive, f"files/{name}") as source:
            saved = default_storage.save(free, File(source))
        for table, field in _columns():
            table._base_manager.filter(**{field: name}).update(**{field: saved})


def _columns() -> Iterator[tuple[Table, str]]:
    for table in rows.tables(apps).values():
        if table is not Upload:
            fields = table._meta.local_fields
            yield from ((table, field.name) for field in fields if isinstance(field, FileField))
