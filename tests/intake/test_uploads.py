import errno
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from tests.factories import FAMILY, make_user
from triage.intake import tasks, uploads
from triage.intake.models import Request, Upload
from triage.jobs.models import Job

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
        ("id,story\n1,a\n", "no “text” column"),
        ("id,text\n", "nothing new"),
    ],
)
def test_a_file_that_cannot_be_imported_is_explained_and_not_kept(client, kept, content, message):
    assert message in upload(client, content)
    assert not kept()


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
