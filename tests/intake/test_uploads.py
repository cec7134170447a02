import errno
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from tests.factories import FAMILY, make_request, make_user
from triage.intake import tasks, uploads
from triage.intake.importing import import_requests
from triage.intake.models import Request, Upload
from triage.jobs.models import Job
from triage.service.privacy import erasure

FILE = "id,text,groups,notes\n1,A private story,Carers,x\n"


@pytest.fixture
def client(intake, client_for):
    return client_for(intake)


@pytest.fixture
def kept(settings):
    return lambda: list(settings.MEDIA_ROOT.glob("uploads/*"))


def upload(client, content=FILE):
    file = SimpleUploadedFile("requests.csv", content.encode())
    return client.post(reverse("intake:imports"), {"file": file}, follow=True).text


def url(name):
    return reverse(f"intake:{name}", args=[Upload.objects.get().pk])


def test_a_full_disk_leaves_no_part_of_a_file(intake, kept):
    class CutShort(SimpleUploadedFile):
        def chunks(self, chunk_size=None):
            yield self.read(20)
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        uploads.accept(CutShort("requests.csv", FILE.encode()), False, intake)
    assert kept() == []


def test_a_storage_without_local_paths_works(client, run_jobs, settings):
    elsewhere = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": elsewhere}
    upload(client)
    client.post(url("start-import"))
    run_jobs(tasks.import_upload)
    assert Request.objects.count() == 1


def test_a_file_is_previewed_imported_once_and_deleted(client, run_jobs, kept):
    page = upload(client)
    assert "A private story" in page and "New groups: “Carers”" in page and "“notes”" in page
    assert kept() and not Request.objects.exists()
    client.post(url("start-import"))
    client.post(url("start-import"))
    run_jobs(tasks.import_upload)
    assert (
        Job.objects.get(task="intake.import_upload").state == "done"
        and Request.objects.get().text == "A private story"
    )
    assert "Imported 1 request." in client.get(url("import")).text
    assert not kept() and Upload.objects.get().preview == {}
    assert "Carers" not in str(Upload.objects.get().outcome)


def test_an_admin_sees_no_story_and_nobody_sees_another_persons_upload(admin, client_for):
    page = upload(client_for(admin))
    assert "Ready to import" in page and "A private story" not in page
    other = client_for(make_user("intake"))
    assert other.get(url("import")).status_code == 404
    assert other.post(url("start-import")).status_code == 404


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,\n2,a,b\n", "2 rows have problems"),
        ('id,text\n1,a\n2,"b\n', "A quote is not closed"),
        ("id,town\n1,a\n", "Which column holds the story?"),
    ],
)
def test_a_file_that_cannot_be_imported_is_explained_and_never_started(client, content, message):
    assert message in upload(client, content)
    client.post(url("start-import"))
    assert not Job.objects.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [("7,My boss sacked me.\n8,Evicted\n", "no “text” column"), ("id,text\n", "nothing new")],
)
def test_a_file_with_no_header_or_no_rows_is_not_kept(client, kept, content, message):
    page = upload(client, content)
    assert message in page and "sacked" not in page
    assert not kept()


def seal(page):
    return {"as_seen": re.search(r'name="as_seen" value="([^"]+)"', page)[1]}


def test_a_mapping_is_checked_before_it_is_used_and_then_remembered(client, run_jobs):
    first = upload(client, "A,Words,Agreed\nKim Lee,Evicted,yes\n")
    choices = {"column_0": "client_name", "column_1": "text", "column_2": "consent"}
    page = client.post(url("start-import"), choices | {"column_0": "consent"} | seal(first)).text
    assert "Only one column can be “consent”" in page
    page = client.post(url("start-import"), choices | seal(first), follow=True).text
    assert "1 new request" in page and not Job.objects.exists()
    old_tab = client.post(url("start-import"), choices | seal(first)).text
    assert "changed while you had it open" in old_tab and not Job.objects.exists()
    client.post(url("start-import"), choices | seal(page))
    run_jobs(tasks.import_upload)
    assert Request.objects.values_list("client_name", "consent").get() == ("Kim Lee", True)
    assert "as they were last chosen" in upload(client, "agreed,A,Words\nno,Jo Ng,Sacked\n")
    assert Upload.objects.last().preview["lines"][0]["name"] == "Jo Ng"


def test_a_preview_that_is_out_of_date_overwrites_nothing(client, run_jobs, file_of):
    sheet = "id,text,phone\n1,My bond was kept.,0491 570 00{}\n".format
    import_requests(file_of(sheet(1)))
    upload(client, sheet(2))
    import_requests(file_of(sheet(3)), update=True)
    for phone, said in [("0491 570 003", "since your preview"), ("0491 570 002", "and updated: 1")]:
        client.post(url("start-import"), {"update": "yes"})
        run_jobs(tasks.import_upload)
        assert Request.objects.get().contact.phone == phone
        assert said in client.get(url("import")).text


def test_consent_can_be_withdrawn_from_a_file_with_bad_rows(client, run_jobs, file_of):
    import_requests(file_of("id,text,consent\n1,a,yes\n"))
    assert "not been withdrawn yet" in upload(client, "id,text,consent\n1,a,no\n2,,\n")
    client.post(url("start-import"))
    run_jobs(tasks.import_upload)
    assert not Request.objects.get().consent
    assert "Consent was withdrawn all the same" in client.get(url("import")).text


def test_erasure_finds_a_story_under_any_header(client, kept):
    erased = make_request("My bond was kept.")
    upload(client, "Ref,Story\n1,Somebody else was sacked.\n")
    upload(client, "Ref,Story\n1,My bond was kept.\n")
    erasure.erase(Request.objects.filter(pk=erased.pk), None)
    assert [file.read_text()[-8:] for file in kept()] == ["sacked.\n"]


def test_a_sheet_is_mapped_imported_and_then_updated(
    intake, page_for, check_accessible, run_jobs, file_of
):
    sheet = (
        "Ref,First name,Surname,Ring on,What happened,Status\n"
        "{},Kim,{},ask for Kim,My landlord kept the bond.,Open\n"
        "18,Jo,Ng,0491 570 156 (work),I was sacked last year.,Closed\n"
        "Total,2,,,,\n"
    ).format
    page = page_for(intake)

    def send(content):
        page.goto(reverse("intake:imports"))
        page.get_by_label("File", exact=True).set_input_files(file_of(content))
        page.get_by_role("button", name="Upload and preview").click()

    def start():
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        run_jobs(tasks.import_upload)

    send(sheet("0017", "Lea"))
    expect(page.get_by_text("Passed over as totals or footers: row 4")).to_be_visible()
    page.get_by_label("Ring on").select_option("phone")
    page.get_by_role("button", name="Preview with these choices").click()
    expect(page.get_by_role("row", name="Jo Ng")).to_contain_text("0491 570 156")
    start()
    send(sheet("17", "Lee"))
    expect(page.get_by_label("Ring on")).to_have_value("phone")
    expect(page.get_by_role("row", name="Kim Lee")).to_contain_text("Changed Name")
    expect(page.get_by_role("row", name="Jo Ng")).to_contain_text("The same")
    check_accessible(page)
    page.get_by_label("Update them from the file").check()
    start()
    expect(page.get_by_text("Changed in the file, and updated: 1")).to_be_visible()
    stored = Request.objects.order_by("pk").values_list("reference", "client_name", "case__open")
    assert list(stored) == [("0017", "Kim Lee", True), ("18", "Jo Ng", False)]


def test_a_file_over_the_limit_is_refused(client, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 10)
    assert "The file is over" in upload(client)


def test_leaving_out_labels_takes_a_tick(client, run_jobs):
    assert "look like labels" in upload(client, f"text,{FAMILY},Space law\na,1,1\n")
    client.post(url("start-import"))
    assert not Job.objects.exists()
    client.post(url("start-import"), {"without_labels": "on"})
    run_jobs(tasks.import_upload)
    assert Request.objects.get().case.status == "labelled"


def test_a_discarded_file_is_deleted_and_not_imported(client, run_jobs, kept):
    upload(client)
    client.post(url("start-import"))
    client.post(url("discard-import"))
    run_jobs(tasks.import_upload)
    assert not kept() and not Request.objects.exists()
    assert "has been deleted" in client.get(url("import")).text


def test_a_file_is_deleted_after_a_day(client, run_jobs, kept):
    upload(client)
    assert not tasks.delete_old_uploads.due()
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert tasks.delete_old_uploads.due()
    tasks.delete_old_uploads.start_once()
    run_jobs(tasks.delete_old_uploads)
    assert not kept() and Upload.objects.get().preview == {}
    assert not tasks.delete_old_uploads.due()


def test_a_preview_from_before_an_upgrade_is_made_again(client):
    upload(client)
    Upload.objects.update(preview={"ready": True, "columns": [["text", "The story"]]})
    assert "1 new request" in client.get(url("import")).text
