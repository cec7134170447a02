import io
import json

import pytest
from django.core.management import call_command

from tests.factories import FAMILY, HOUSING, NOT_LEGAL, WORK, area, make_request
from triage.accounts.audit import events_about
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake import release
from triage.intake.importing import import_requests
from triage.intake.models import Group, Labels, Release, Request
from triage.intake.signals import usability_changed
from triage.intake.stories import read_stories

pytestmark = pytest.mark.django_db


def weights(reference):
    labels = Labels.objects.get(request__reference=reference)
    assert labels.settled == labels.majority == labels.confidence == labels.annotator
    return {Area.objects.get(pk=pk).name: weight for pk, weight in labels.settled.items()}


def test_spreadsheet_csv(load):
    load(b'\xef\xbb\xbftext,id\r\n"Rent, late\r\nand ""mould""",1\r\n')
    request = Request.objects.get()
    assert (request.reference, request.text) == ("1", 'Rent, late\r\nand "mould"')
    assert (request.case.status, request.consent) == ("waiting", False)
    assert events_about(request.pk).get().detail == "Imported"
    assert not Release.objects.exists()


def test_a_list_of_areas_makes_every_other_a_no(load):
    said = load(f"id,text,areas\n1,a, {FAMILY.upper()} |{WORK}\n2,b,\n")
    assert {name for name, weight in weights("1").items() if weight} == {FAMILY, WORK}
    assert len(weights("1")) == 33
    assert {it.reference: it.case.status for it in Request.objects.all()} == {
        "1": "labelled",
        "2": "waiting",
    }
    assert "skip the review queue" in said and "not yet used in training: 1" in said


def test_an_empty_cell_is_not_judged(load):
    load(f"id,text,{FAMILY},{WORK},{HOUSING}\n1,a,1.0,,FALSE\n2,b,,,\n")
    assert weights("1") == {FAMILY: 1, HOUSING: 0}
    assert Labels.objects.count() == 1


def test_groups_names_and_consent(load):
    said = load("text,Groups,consent,Client name,other_party\na,seniors|Carers|carers,yes,Al,Bo\n")
    request = Request.objects.get()
    assert [group.name for group in request.groups.all()] == ["Seniors", "Carers"]
    assert (request.consent, request.client_name, request.other_party) == (True, "Al", "Bo")
    assert "New groups: “Carers”" in said
    assert not Group.objects.get(name="Carers").approved


def test_released_texts_are_usable_unless_their_row_gives_no_consent(load, heard):
    calls = heard(usability_changed)
    said = load("text,consent\na,\nb,0\n", released=True)
    usable = Release.objects.usable().get()
    assert usable.text == "a" and usable.pk in calls[0]["request_ids"]
    assert "gives no consent: 1" in said


@pytest.mark.parametrize(
    ("content", "count"),
    [("id,text\n1,a\n2,a\n1,a\n", 2), ("text\na\nb\na\n", 3), ("id,text\n1,a\n,a\n", 2)],
)
def test_importing_twice_adds_nothing(load, content, count):
    load(content)
    assert f"Already here, and not added again: {count}" in load(content)
    assert Request.objects.count() == count


def test_one_bad_row_stores_nothing_and_every_bad_row_is_listed(load):
    make_request(reference="old")
    rows = [
        *("1,fine,,New group,", "1,secret,,,", "old,secret,,,", "4, ,,,", "5,secret,Space law,,"),
        *(f"6,secret,{NOT_LEGAL}|{FAMILY},,", "7,secret,,,2", f"8,secret,{FAMILY},,1", "9,secret"),
    ]
    with pytest.raises(Refused) as refusal:
        load("\n".join([f"id,text,areas,groups,{WORK}", *rows]))
    causes = ["same id", "another text", "is empty", "“Space law”", "together", "1, 0", "disagree"]
    for number, cause in enumerate([*causes, "2 cells"], start=3):
        assert cause in refusal.value.listed[number]
    assert "secret" not in str(refusal.value)
    assert Request.objects.count() == 1 and not Group.objects.filter(name="New group").exists()


def test_a_failure_while_storing_leaves_nothing(load):
    def fail(**_):
        raise OSError

    usability_changed.connect(fail)
    with pytest.raises(OSError):
        load("text,groups\n" + "a,Carers\n" * 600, released=True)
    usability_changed.disconnect(fail)
    assert not Request.objects.exists() and not Group.objects.filter(name="Carers").exists()


def test_an_id_stored_during_the_check_is_seen(load):
    def interfere(stage, *_):
        if stage == "Storing" and not Request.objects.exists():
            make_request("a", reference="1")

    assert "Imported 1 request." in load("id,text\n1,a\n2,b\n", progress=interfere)


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (f"text,{FAMILY},Space law\na,1,0\n", "Space law"),
        ("text,Famly law\na,1\n", "Famly law"),
        ("text,Housing\na,1\n", "Housing"),
        (f"text,category\na,{FAMILY}\n", "category"),
    ],
)
def test_labels_under_an_unknown_header_are_refused_unless_ignored(load, content, column):
    with pytest.raises(Refused, match=f"look like labels.*“{column}”"):
        load(content)
    assert f"Ignored columns: “{column}”" in load(content, ignore=[column])


def test_a_retired_area_takes_no_labels(load):
    Area.objects.filter(pk=area(FAMILY).pk).update(retired=True)
    with pytest.raises(Refused, match="look like labels"):
        load(f"text,{FAMILY},{WORK}\na,1,0\n")


def test_other_columns_are_named_as_ignored(load):
    said = load("text,notes,urgent\na,call back,1\n")
    assert "Ignored columns: “notes”" in said and "no current area: “urgent”" in said


def test_a_second_import_gives_stored_requests_the_release_and_labels_they_lack(load):
    load("id,text\n1,a\n2,b\n")
    Release.objects.create(request=Request.objects.first(), state="proposed", text="[PERSON 1]")
    load(f"id,text,{FAMILY}\n1,a,1\n2,b,\n", released=True)
    assert sorted(Release.objects.usable().values_list("text", flat=True)) == ["a", "b"]
    assert "other labels: 1" in load(f"id,text,{FAMILY}\n1,a,0\n")
    assert weights("1") == {FAMILY: 1}


def test_a_second_import_undoes_no_pull_back_or_withdrawal(load, intake):
    load("text\na\nb\n", released=True)
    first, second = Request.objects.values_list("pk", flat=True)
    release.pull_back(first, intake)
    release.set_consent(second, False, intake)
    assert "left for staff to release: 2" in load("text\na\nb\n", released=True)
    assert not Release.objects.usable().exists()


def export(*arguments):
    output = io.StringIO()
    call_command("export_requests", *arguments, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_is_audited_and_reads_back_as_nothing_new(load, format):
    load('text,groups\n"=1+1\r\nrent",Seniors|Low income\n')
    exported = export("--format", format)
    assert "Seniors" in exported and ("'=1+1" in exported) == (format == "csv")
    assert events_about(Request.objects.get().pk).filter(action="exported").exists()
    assert load(exported).startswith("Imported 0 requests. Already here")


def test_a_released_export_holds_only_usable_texts(load):
    load("id,text,consent,client_name\n1,a,1,Al\n2,b,0,Bo\n", released=True)
    Release.objects.update(text="[PERSON 1]")
    assert json.loads(export("--released", "--format=jsonl")) == {"id": "1", "text": "[PERSON 1]"}


def test_stories_are_all_checked_before_any_is_given(file_of):
    count, stories = read_stories(file_of("text,id\na,x\n\nb,\n"))
    assert (count, list(stories)) == (2, [("x", "a"), ("2", "b")])
    with pytest.raises(Refused, match="row 3: The text is empty"):
        read_stories(file_of("text,id\na,x\n,y\n"))


def test_the_command_names_the_file_row_and_cause(cli, file_of):
    result = cli("import_requests", file_of("id,text\n1,\n"), check=False)
    assert result.returncode and "requests.csv, row 2: The text is empty." in result.stderr


def test_a_declared_row_that_holds_its_own_name_waits_for_staff(db, tmp_path):
    file = tmp_path / "requests.csv"
    file.write_text(
        "id,text,client_name\n1,I am Ada Okafor.,Ada Okafor\n2,I am [PERSON 1].,Ivo Brandt"
    )
    assert "holds a name in its row: 1." in " ".join(import_requests(file, released=True).notes())
    import_requests(file, released=True)
    assert [*Release.objects.values_list("request__reference", flat=True)] == ["2"]
