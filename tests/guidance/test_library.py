import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from triage.core.errors import Refused
from triage.guidance.library import import_guidance
from triage.guidance.models import Entry

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "guidance.csv").write_text(text)
        return import_guidance(tmp_path / "guidance.csv")

    return load


def test_an_import_adds_and_updates_and_twice_changes_nothing(load):
    load("question,answer,explanation\nBond?,Apply.,Details.\nWages?,Ask.,\n")
    again = "Question;Answer\nBOND?;Apply to the tribunal.\nWages?;Ask.\nFines?;Appeal.\n"
    assert "1 added, 1 updated, 1 unchanged" in load(again)
    assert "0 added, 0 updated, 3 unchanged" in load(again)
    bond = Entry.objects.get(question="BOND?")
    assert (bond.answer, bond.explanation) == ("Apply to the tribunal.", "Details.")


@pytest.mark.parametrize("row", ["Wages?,", "bond?,Give up.", f"{'a' * 501},Yes."])
def test_one_bad_row_stores_nothing(load, row):
    with pytest.raises(Refused, match="3"):
        load(f"question,answer\nBond?,Apply.\n{row}\n")
    assert not Entry.objects.exists()


def test_answers_labelled_wrong_never_become_guidance(load):
    assert "Left out 1" in load("question,answer,label\nBond?,Give up.,0\nBond?,Apply.,1\n")
    assert Entry.objects.get().answer == "Apply."


def test_labels_are_read_however_a_spreadsheet_writes_them(load):
    assert "2 added" in load("question,answer,label\nA?,a,1.0\nB?,b,TRUE\nB?,c,FALSE\n")
    with pytest.raises(Refused, match="row 2: The label must be"):
        load("question,answer,label\nA?,a,maybe\n")


def test_an_admin_edits_and_a_download_loads_back(admin, intake, client_for):
    client = client_for(admin)
    fields = {"question": "Can I get my bond back?", "answer": "<b>Usually</b>, yes."}
    client.post("/guidance/add/", fields)
    assert "already guidance" in client.post("/guidance/add/", fields).text
    entry = Entry.objects.get()
    assert "&lt;b&gt;Usually" in client_for(intake).get(f"/guidance/{entry.pk}/").text

    file = SimpleUploadedFile("guidance.csv", client.get("/guidance/download/").getvalue())
    assert "1 unchanged" in client.post("/guidance/import/", {"file": file}, follow=True).text

    assert "bond back" in client_for(intake).get("/guidance/?q=BOND").text
    client.post(f"/guidance/{entry.pk}/edit/", {**fields, "retired": "on"})
    assert "bond back" not in client_for(intake).get("/guidance/").text


def test_guidance_is_public_only_while_the_file_or_an_admin_says_so(load):
    load("question,answer,public\nBond?,Apply.,yes\nWages?,Ask.,yes\nFines?,Appeal.,\n")
    load("question,answer\nBond?,Apply.\nWages?,Words that nobody has marked.\n")
    assert [entry.question for entry in Entry.objects.public()] == ["Bond?"]
    with pytest.raises(Refused, match="“public” must be"):
        load("question,answer,public\nBond?,Apply.,maybe\n")


def test_an_older_form_cannot_make_changed_guidance_public_again(admin, client_for):
    fields = {"question": "Bond?", "answer": "Apply.", "public": True}
    client, url = client_for(admin), f"/guidance/{Entry.objects.create(**fields).pk}/edit/"
    seal = re.search(r'name="as_seen" value="(.*?)"', client.get(url).text)[1]
    Entry.objects.update(public=False)
    assert "Nothing was saved" in client.post(url, fields | {"as_seen": seal}).text
    assert not Entry.objects.public()
