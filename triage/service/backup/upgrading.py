"""Bringing an older backup's tables up to this release, without touching the real database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryFile
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from django.db import connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from triage.core.commands import check_not_newer
from triage.core.progress import Progress
from triage.service.backup import archive, rows
from triage.service.backup.archive import Damaged, Manifest

Key = tuple[str, str]


@contextmanager
def current(
    zipped: ZipFile, manifest: Manifest, progress: Progress
) -> Iterator[tuple[ZipFile, Manifest]]:
    """An archive of the same rows in today's tables: this one, unless it is older."""
    loader = MigrationLoader(None)
    applied = _applied(manifest, loader)
    if applied == set(loader.graph.nodes):
        yield zipped, manifest
        return
    with TemporaryFile(dir=settings.HOME) as file:
        with _scratch_database(), archive.create(file) as upgraded:
            progress("Upgrading the backup", 0, 0)
            executor = MigrationExecutor(connections["default"])
            leaves = executor.loader.graph.leaf_nodes()
            steps = executor.migration_plan(leaves)
            plan = [step for step in steps if (step[0].app_label, step[0].name) in applied]
            then = executor.migrate(leaves, plan).apps
            with transaction.atomic():
                rows.load(then, zipped, manifest, progress)
            MigrationExecutor(connections["default"]).migrate(leaves)
            tables = rows.dump(apps, upgraded, progress)
        with ZipFile(file) as reopened:
            yield reopened, replace(manifest, tables=tables)


def _applied(manifest: Manifest, loader: MigrationLoader) -> set[Key]:
    keys = {(app, name) for app, _, name in (m.partition(".") for m in manifest.migrations)}
    check_not_newer("backup", keys, loader)
    applied = keys & set(loader.graph.nodes)
    if not applied or any(not applied >= set(loader.graph.forwards_plan(key)) for key in applied):
        raise Damaged("its list of migrations has gaps")
    return applied


@contextmanager
def _scratch_database() -> Iterator[None]:
    """Stands in as the default, which is what data migrations write to.

    A SQLite database with an empty name lives in a temporary file that no crash can leave behind.
    """
    real = connections["default"]
    own = {"ENGINE": "django.db.backends.sqlite3", "NAME": "file:", "OPTIONS": {}}
    connections["default"] = DatabaseWrapper(real.settings_dict | own)
    try:
        yield
    finally:
        connection.close()
        connections["default"] = real
