from django.core.management import call_command
from pyrage.x25519 import Identity

from tests.factories import make_request
from tests.service.privacy.filling import MARK, fill, tables_holding
from triage.desk.models import Answer, Clearance, Delivery, SearchEntry
from triage.intake.models import Contact, Request
from triage.service.backup import back_up, restore
from triage.service.privacy import client_copy, erasure, personal_data
from triage.service.privacy.personal_data import dependants


def test_export_backup_and_erasure_cover_every_table_and_field(transactional_db, tmp_path):
    request = make_request()
    words = fill(request)
    # A restore holds back a hand-off that is still due, and says so in place of its failure.
    Delivery.objects.update(due_at=None)
    assert len(words) > 40

    def absent_from(text):
        return {key for key, word in words.items() if word not in text}

    def exported():
        return personal_data.as_json(personal_data.export(Request.objects.get(pk=request.pk), None))

    # A cleared conflict tells of another client.
    assert absent_from(exported()) == {(Clearance, "reason")}
    unread = absent_from(client_copy.as_html([request], None))
    assert {key for key in unread if key[0] in (Request, Contact, Answer)} == {
        (Answer, "key"),
        (Answer, "value"),
    }

    back_up(tmp_path / "backup", keys := [Identity.generate()])
    call_command("flush", interactive=False, verbosity=0)
    restore(tmp_path / "backup", keys)
    assert absent_from(exported()) == {(Clearance, "reason"), (SearchEntry, "tokens")}
    assert all(table._base_manager.filter(**{it: request.pk}) for table, it, _ in own_tables())

    assert len(tables_holding(MARK)) > 10
    erasure.erase(Request.objects.filter(pk=request.pk), None)
    assert not tables_holding(MARK)
    assert not any(table._base_manager.filter(**{it: request.pk}) for table, it, _ in own_tables())


def own_tables():
    return [it for it in dependants() if it[1] != "other"]
