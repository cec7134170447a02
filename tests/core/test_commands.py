import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from tests.core.migrating import LATER, add_migration, rebuild_requests
from tests.factories import make_request
from triage.core.commands import prepare
from triage.intake.models import Request


@pytest.mark.parametrize("kept", [0, 1])
def test_an_upgrade_never_frees_the_id_of_an_erased_request(transactional_db, monkeypatch, kept):
    *_, gone = (make_request(f"Story {number}.").pk for number in range(kept + 1))
    Request.objects.filter(pk=gone).delete()
    add_migration(monkeypatch, *rebuild_requests())
    recorder = MigrationRecorder(connection)
    try:
        prepare()
        assert LATER in recorder.applied_migrations()
    finally:
        recorder.record_unapplied(*LATER)
    assert make_request("New.").pk > gone
