"""A migration such as a later release might bring."""

from django.db import migrations, models
from django.db.migrations.loader import MigrationLoader

LATER = ("intake", "9000_later")


def add_migration(monkeypatch, *operations):
    """It comes after all the others."""
    migration = migrations.Migration(LATER[1], LATER[0])
    migration.operations = operations
    migration.dependencies = MigrationLoader(None).graph.leaf_nodes()
    load_disk = MigrationLoader.load_disk

    def load_with_it(loader):
        load_disk(loader)
        loader.disk_migrations[LATER] = migration

    monkeypatch.setattr(MigrationLoader, "load_disk", load_with_it)


def rebuild_requests():
    """Operations that make SQLite copy the table, and that leave its columns as they were."""
    return [
        migrations.AddField("request", "extra", models.IntegerField(default=1)),
        migrations.RemoveField("request", "extra"),
    ]
