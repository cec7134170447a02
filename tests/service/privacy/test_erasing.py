import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, models
from django.utils import timezone

from tests.factories import STORY, make_request, make_requests
from tests.pages import Page
from triage.accounts import audit
from triage.core.errors import Conflict
from triage.desk import cases, search
from triage.desk.models import Case, Clearance
from triage.intake import uploads
from triage.intake.arrival import receive
from triage.intake.importing import import_requests
from triage.intake.models import Request, Upload
from triage.learning.models import ModelVersion
from triage.service.privacy import duplicates, erasure, ledger, tasks
from triage.service.privacy.models import Retention, Sweep
from triage.service.privacy.personal_data import dependants

SECRET = "Zygomorph hid my passport in the quokkashed."
WORDS = (b"zygomorph", b"quokkash", b"wombatson", b"0491 570 156")
sqlite_only = pytest.mark.skipif(connection.vendor != "sqlite", reason="Reads SQLite's files.")


def traces(*folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return {path.name for path in files if any(w in path.read_bytes().lower() for w in WORDS)}


def test_every_table_that_refers_to_a_request_goes_with_it():
    keys = [key for _, _, key in dependants()]
    assert len(keys) > 10
    assert [str(key) for key in keys if key.remote_field.on_delete is not models.CASCADE] == []
    by_number = [
        str(field)
        for table in apps.get_models()
        for field in table._meta.fields
        if field.name.endswith(("request", "request_id", "request_ids")) and not field.is_relation
    ]
    assert by_number == ["accounts.AuditEvent.request_id", "accounts.AuditEvent.request_ids"]


@sqlite_only
def test_an_erased_story_is_nowhere_on_disk_or_in_the_logs(
    transactional_db, intake, client_for, make_used, settings, tmp_path, caplog
):
    caplog.set_level("INFO")
    draw = random.Random(0)
    others = ["Rent is late. " * draw.randrange(1, 400) for _ in range(300)]
    make_requests(others[:151])
    request = make_used(f"{SECRET} " * 200, client_name="Ada Wombatson")
    make_requests(others[151:])
    assert Request.objects.get(pk__in=search.matching("quokkashed")) == request
    for text in request.text, STORY:
        uploads.accept(ContentFile(f"text\n{text}\n", "more.csv"), False, intake)
    database = Path(connection.settings_dict["NAME"])
    # Closing a file drops this process's locks on it, so another process reads the database.
    script = (
        "import glob, sys; print(sum(word.encode() in open(name, 'rb').read().lower() "
        "for name in glob.glob(sys.argv[1] + '*') for word in sys.argv[2:]))"
    )
    found = [sys.executable, "-c", script, database, *map(bytes.decode, WORDS)]
    assert int(subprocess.check_output(found)) >= len(WORDS)
    assert traces(tmp_path)

    client, page = client_for(intake), f"/requests/{request.pk}/privacy/"
    assert "Tick the box" in client.post(page).text
    with closing(sqlite3.connect(database)) as worker:
        worker.execute("SELECT count(*) FROM intake_request").fetchall()
        assert client.post(page, {"sure": "on"}).status_code == 302
        assert int(subprocess.check_output(found)) == 0
    assert not traces(tmp_path)
    assert not any(word.decode() in caplog.text.lower() for word in WORDS)
    assert request.reference not in ledger.path().read_text()
    assert (
        Upload.objects.exclude(file="").count() == len(default_storage.listdir("uploads")[1]) == 1
    )
    assert Request.objects.filter(pk__in=search.matching("rent")).count() == 300
    assert ModelVersion.objects.get().withdrawn == 1
    assert audit.events_about(request.pk).last().detail == "Erased"


@sqlite_only
def test_a_long_read_leaves_the_sweep_to_a_worker(transactional_db, run_jobs):
    make_request(SECRET)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM intake_request").fetchall()
        erased = erasure.erase(Request.objects.all(), None, hurry=True)
        assert (erased.requests, erased.swept, tasks.sweep.due()) == (1, False, True)
    tasks.sweep.start()
    run_jobs(tasks.sweep)
    assert not Sweep.objects.exists()
    assert erasure.sweep()


def test_the_api_exports_and_erases_one_request_only(transactional_db, intake, api_for, make_used):
    request, other = make_used(SECRET, reference="a/1"), make_used(STORY)
    search.index_all()
    Clearance.objects.create(request=request, other=other, by=intake, reason="Her husband.")
    api, address = api_for(intake), "/api/v1/personal-data/a/1/"
    data = api.get(address).json()
    assert data["request"]["text"] == data["records"]["intake_release"][0]["text"] == SECRET
    assert data["records"]["intake_contact"][0]["phone"] == "0491 570 156"
    assert data["records"]["intake_request_groups"][0]["group"] == "Seniors"
    assert data["records"]["annotation_annotation"][0]["annotator"].startswith("Account ")
    assert data["audit_trail"][-1]["action"] == "exported"
    assert STORY not in json.dumps(data)
    assert "husband" not in json.dumps(data)

    assert api.delete(address).json() == {
        "uploads": 0,
        "swept": connection.vendor == "sqlite",
        "duplicates": [other.reference],
    }
    assert api.get(address).status_code == 404
    for table, lookup, _ in dependants():
        assert not table.objects.filter(**{lookup: request.pk}).exists()
    assert Request.objects.get() == other
    with pytest.raises(Conflict, match="was erased"):
        receive(by=intake, source="api", text=SECRET, reference="a/1")


@pytest.mark.parametrize("rows", [f"id,text\n1,{SECRET}\n2,{STORY}", f"text\n{SECRET}\n{STORY}"])
def test_importing_the_file_again_leaves_it_out_and_says_so(db, tmp_path, rows):
    (file := tmp_path / "past.csv").write_text(rows)
    import_requests(file)
    erasure.erase(Request.objects.filter(text=SECRET), None)
    assert "Erased here before, and left out: 1." in str(import_requests(file).sentences())
    assert Request.objects.get().text == STORY


def test_likely_duplicates_are_named_and_only_those_ticked_go(intake, client_for):
    request, *copies = make_requests([SECRET] * 8, client_name="Ada Wombatson")
    namesake, stranger = make_request(client_name="ada wombatson"), make_request("Other words.")
    page = Page(client_for(intake), f"/requests/{request.pk}/privacy/")
    assert all(it.reference in page.text for it in copies) and stranger.reference not in page.text
    ticked = {"sure": "on", "also": [it.pk for it in copies]}
    assert "Look again" in page.send(sure="on", also=stranger.pk).text
    cases.close(copies[0], intake, "advised", "Rang her.")
    refused = page.send(**ticked)
    assert "now “Closed" in refused.text and Request.objects.count() == 10
    refused.send()
    assert set(Request.objects.all()) == {namesake, stranger}

    twin = make_request(stranger.text, reference="the twin")
    call_command("erase", stranger.reference, stderr=(said := StringIO()))
    assert "legal-triage erase -- 'the twin'" in said.getvalue() and Request.objects.contains(twin)


def test_the_same_phone_makes_a_duplicate_but_a_story_that_gives_it_does_not(db):
    def sent(text, phone):
        return receive(by=None, source="staff", text=text, contact={"phone": phone})[0]

    request, again = sent(STORY, "0491 570 156"), sent("A fine.", "+61491570156")
    sent("She rings me from 0491 570 156.", "0491 570 110")
    assert [it.other.pk for it in duplicates.of(request)] == [again.pk]


def test_retention_asks_first_and_spares_the_open_and_the_recent(admin, client_for, run_jobs):
    long_ago = {"created_at": timezone.now() - timedelta(days=31)}
    make_request(SECRET, **long_ago)
    kept = [make_request(**long_ago), make_request(), make_request(**long_ago)]
    Case.objects.exclude(pk=kept[0].pk).update(state=Case.State.LABELLED, open=False)
    audit.record(admin, audit.Action.CHANGED, "Closed", [kept[-1].pk])
    tasks.erase_expired.start()
    run_jobs(tasks.erase_expired)
    assert Request.objects.count() == 4

    client = client_for(admin)
    assert "This will erase 1 request " in client.post("/privacy/", {"days": 30}).text
    assert Retention.load().days is None
    page = client.post("/privacy/", {"days": 30, "confirmed": "yes"}, follow=True)
    assert "kept because not finished: <strong>1<" in page.text
    assert tasks.erase_expired.due()
    tasks.erase_expired.start()
    run_jobs(tasks.erase_expired)
    assert list(Request.objects.order_by("pk")) == kept


def test_only_requests_that_the_desk_has_finished_with_expire(db):
    long_ago = timezone.now() - timedelta(days=31)
    for stage in Case.State.values:
        make_request(reference=stage, created_at=long_ago)
    for stage in Case.State.values:
        Case.objects.filter(request__reference=stage).update(state=stage, open=stage in Case.OPEN)
    assert {r.reference for r in Retention(days=30).expired()} == {"closed", "referred", "labelled"}
    assert Retention(days=30).held_over().count() == len(Case.State) - 3
    Case.objects.filter(state="closed").update(settled_at=timezone.now())
    Case.objects.filter(state="labelled").update(open=True)
    assert Retention(days=30).expired().get().reference == "referred"


def test_a_line_cut_short_by_a_crash_spoils_no_other(db):
    ledger.path().write_text('{"kind": "era')
    make_request()
    erasure.erase(Request.objects.all(), None)
    assert ledger.counts() == {"erased": 1}
    assert ledger.on_file() == ledger.stored()


def test_the_pages_are_accessible_on_a_phone(page_for, intake, make_used, check_accessible):
    intake.is_admin = True
    intake.save()
    page = page_for(intake, viewport={"width": 390, "height": 800})
    request, _ = make_used(SECRET), make_request(SECRET)
    for note in "Rang on Monday.", "Her neighbour asked us too.":
        cases.add_note(request, intake, note)
    for address in "/privacy/", "/public-form/", f"/requests/{request.pk}/privacy/":
        page.goto(address)
        check_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the raw data").click()
    assert json.loads(download.value.path().read_text())["request"]["text"] == SECRET

    page.get_by_role("link", name="Open their copy").click()
    page.get_by_label("Include this note").last.uncheck()
    check_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as a file").click()
    page.emulate_media(media="print")
    for copy in download.value.path().read_text(), page.inner_text("body"):
        assert SECRET in copy and "Rang on Monday." in copy
        assert "neighbour" not in copy and "Include this note" not in copy
