import hashlib

import pytest
from django.core.files.base import ContentFile

from tests.factories import STORY, make_request
from triage.intake import digests, rewriting, uploads
from triage.intake.arrival import receive
from triage.intake.importing import import_requests
from triage.intake.models import Group, Release, Removal, Request, Upload
from triage.intake.signals import revising
from triage.intake.tasks import import_upload
from triage.jobs.models import Job
from triage.service.privacy import erasure, ledger

LONG = f"{STORY} " * 4
TINY = "Need help"


def erase(*requests):
    return erasure.erase(Request.objects.filter(pk__in=[it.pk for it in requests]), None)


def kept_out(*row):
    return bool(digests.erased([digests.by_row(*row)]))


@pytest.mark.parametrize(
    ("erased", "out", "let_in"),
    [
        (
            (STORY, "Zoë O'Brien", "Acme"),
            [
                ("7", STORY, "Zoe OBrian", ""),
                ("8", STORY, "Zoë O'Brien", "Acme"),
                ("", STORY, "zoe  o’brien ", "Acme Pty Ltd"),
                ("", f"'{STORY.upper()}\r\n", "O'Brien, Zoë", ""),
            ],
            [("8", STORY, "Ada Okafor", "Acme"), ("", "Something else.", "Zoë O'Brien", "Acme")],
        ),
        ((LONG, "Kim Lee", ""), [("8", LONG, "K. Li", ""), ("", LONG, "", "")], []),
        ((STORY, "", ""), [("8", STORY, "", ""), ("", STORY, "", "")], [("", STORY, "Ada", "")]),
        ((TINY, "", ""), [("7", TINY, "", ""), ("", TINY, "", "")], [("8", TINY, "", "")]),
        (
            ("", "Kim Lee", "Acme"),
            [("7", "", "Kim Li", ""), ("8", "", "KIM  LEE", "acme"), ("", "", "Lee, Kim", "Acme")],
            [("8", "", "Kim Lee", "Gull Cafe"), ("", STORY, "Kim Lee", "Acme")],
        ),
    ],
)
def test_the_same_person_stays_out_and_another_gets_in(db, erased, out, let_in):
    text, client_name, other_party = erased
    erase(make_request(text, reference="7", client_name=client_name, other_party=other_party))
    assert [row for row in (*out, *let_in) if kept_out(*row)] == out
    assert ledger.counts() == {"erased": 1}


def test_a_row_from_before_staff_edited_it_stays_out(db, tmp_path):
    (file := tmp_path / "sheet.csv").write_text(f"text,client_name\n{STORY},Kim Le\n")
    import_requests(file)
    request = Request.objects.get()
    for change in {"text": f"{STORY} It is cold."}, {"client_name": "Kim Lee"}, {"text": "New."}:
        revising.send(Request, request_ids=[request.pk])
        Request.objects.update(**change)
    erase(request)
    assert kept_out("", STORY, "Kim Lee", "")
    for rows in file.read_text(), f"id,text,client_name\n9,{STORY},KIM  LE\n":
        file.write_text(rows)
        assert "Erased here before" in str(import_requests(file).sentences())
    assert not Request.objects.exists()


def test_a_newer_copy_stays_out_though_staff_had_added_to_the_story(intake):
    request = make_request(client_name="Kim Lee")
    rewriting.add_to(request, intake, "She rang to say that it is cold.")
    rewriting.rewrite(request, newer := f"{STORY} Now he wants me out.", intake)
    erase(request)
    assert kept_out("", newer, "Kim Lee") and kept_out("", STORY, "Kim Lee")


def test_the_digests_of_the_first_release_still_count(db):
    by_id, by_words = (
        hashlib.sha256("\0".join([*parts, STORY]).encode()).hexdigest()
        for parts in (["id", "7"], ["names", "Kim Lee", ""])
    )
    Removal.objects.create(kind="erased", by_id=by_id, by_words=by_words)
    assert (
        kept_out("7", STORY) and kept_out("8", STORY, "Kim  Lee") and kept_out("", STORY, "Kim Lee")
    )
    assert not kept_out("8", STORY, "Ada Okafor")


def test_anyone_can_ask_again_in_the_same_words(db):
    sent = {"by": None, "source": "public", "text": LONG, "client_name": "Kim Lee"}
    erase(receive(reference="first", **sent)[0])
    assert receive(reference="second", **sent)[1]


def test_the_names_of_their_uploads_go_and_others_stay(intake, run_jobs):
    def upload(name, story):
        file = ContentFile(f"text,client_name\n{story},Kim Lee\n", name)
        return uploads.accept(file, False, intake)

    brought = upload("From her doctor.csv", STORY)
    job = import_upload.start(intake, upload_id=brought.pk)
    Upload.objects.filter(pk=brought.pk).update(job=job)
    run_jobs(import_upload)
    Job.objects.filter(pk=job.pk).update(error="From her doctor.csv: row 2 is bad.")
    upload("Waiting.csv", STORY.lower())
    for name in "KimLee_intake.csv", "lee.csv", "Fleet drivers.csv":
        upload(name, "Another story.")
    erase(Request.objects.get())
    names = list(Upload.objects.order_by("pk").values_list("name", flat=True))
    assert names == ["(name removed)"] * 4 + ["Fleet drivers.csv"]
    assert Job.objects.get(pk=job.pk).error == "(name removed): row 2 is bad."


def test_an_unapproved_group_goes_with_its_last_member(db):
    group = Group.objects.create(name="Refugee (Tran family)", approved=False)
    group.requests.add(first := make_request(), second := make_request())
    erase(first)
    assert Group.objects.contains(group)
    erase(second)
    assert not Group.objects.contains(group) and Group.objects.exists()


def test_nor_does_the_de_identified_text_come_back_from_another_tools_export(db):
    request = make_request(f"Kim Lee says: {STORY}", client_name="Kim Lee")
    released = Release.objects.create(request=request, text=f"[PERSON 1] says: {STORY}").text
    erase(request)
    assert kept_out("", released) and kept_out("41", released)
