import json

import pytest

from annotation import line
from annotation.models import Annotation
from tests.annotation.steps import Volunteer, output, table, weights
from tests.factories import HOUSING, STORY, WORK, area, make_released
from triage.accounts.models import AuditEvent, User
from triage.intake.models import Release, Request
from triage.intake.release import pull_back

pytestmark = pytest.mark.django_db


def test_finished_work_is_exported_even_from_the_deactivated_and_a_draft_is_a_draft(
    admin, client_for
):
    request = make_released()
    finished, stopped, gone = Volunteer(), Volunteer(), Volunteer()
    finished.annotate()
    stopped.post("save", stopped.next(), {WORK: 90}, stage=2)
    gone.annotate({HOUSING: 40})
    User.objects.filter(pk=gone.user.pk).update(is_active=False)
    rows = table(output("export_annotations"))
    assert [row["annotator"] for row in rows] == [finished.user.email, gone.user.email]
    assert weights(request, "confidence") == {HOUSING: 0.6}
    assert "1 draft," in client_for(admin).get("/labels/").text


@pytest.mark.parametrize("text", ["Hello,\r\n\r\nMy boss\nowes me\r\nwages", "=1+1 😭 my wages"])
def test_a_span_cut_from_the_exported_text_reads_the_same(text):
    make_released(text)
    Volunteer().annotate({WORK: (80, [len(text) - 5, len(text)])})
    (as_csv,) = table(output("export_spans"))
    as_json = json.loads(output("export_spans", "--format=jsonl"))
    assert as_json["text"] == text
    assert not as_csv["text"].startswith("=")
    for row in (as_csv, as_json):
        assert row["text"][int(row["start"]) : int(row["end"])] == row["quote"] == "wages"


def test_no_export_holds_a_text_that_was_pulled_back(intake):
    request = make_released(reference="a")
    Volunteer().annotate({HOUSING: (80, [3, 11])})
    exported = json.loads(output("export_annotations", "--by-text"))
    assert (exported["id"], exported["text"]) == ("a", STORY)
    assert exported["annotations"][0]["areas"] == [
        {"area": HOUSING, "confidence": 80, "spans": [[3, 11]]}
    ]
    pull_back(request.pk, intake)
    assert json.loads(output("export_annotations", "--by-text"))["text"] is None
    assert table(output("export_spans")) == []


@pytest.mark.parametrize(
    "path, command",
    [
        ("labels/?scheme=confidence", ["export_labels", "--scheme=confidence"]),
        ("annotations/?format=jsonl", ["export_annotations", "--format=jsonl"]),
        ("spans/?format=csv", ["export_spans"]),
        ("texts/", ["export_annotations", "--by-text"]),
    ],
)
def test_the_page_the_api_and_the_command_agree_and_are_audited(
    admin, client_for, api_for, path, command
):
    request = make_released(reference="marker")
    Volunteer().annotate({HOUSING: (80, [3, 11])})
    expected = output(*command)
    assert "marker" in expected
    for client, base in ((client_for, "/labels/export/"), (api_for, "/api/v1/exports/")):
        file = client(admin).get(base + path)
        for_excel = client is client_for and file["Content-Type"].startswith("text/csv")
        assert file.getvalue().decode() == "\ufeff" * for_excel + expected
        assert client(admin).get(f"{base}labels/?scheme=best").status_code == 400
    events = AuditEvent.objects.filter(action="exported", request_id=request.pk).order_by("pk")
    assert [event.user for event in events] == [None, admin, admin]


def test_a_large_export_starts_before_it_has_been_read(
    admin, client_for, django_assert_max_num_queries
):
    requests = Request.objects.bulk_create(Request(reference=n, consent=True) for n in range(4000))
    Release.objects.bulk_create(Release(request=r, state="released", text=STORY) for r in requests)
    line.usability_changed([request.pk for request in requests])
    people = User.objects.bulk_create(User(email=f"{n}@example.org") for n in range(7))
    pk = area(HOUSING).pk
    work = {"state": "finished", "areas": {pk: 80}, "spans": [[pk, 0, n] for n in (2, 11, 16)]}
    Annotation.objects.bulk_create(
        Annotation(text_id=request.pk, annotator=person, finished_at=request.created_at, **work)
        for request in requests
        for person in people
    )
    chunks = client_for(admin).get("/labels/export/spans/?format=jsonl").streaming_content
    with django_assert_max_num_queries(4):
        assert json.loads(next(chunks))["quote"] == "My"
    assert sum(chunk.count(b"\n") for chunk in chunks) == 4000 * 7 * 3 - 1
