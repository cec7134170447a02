import pytest
from django.core.management import call_command

from annotation.models import Annotation
from tests.annotation.steps import Volunteer, output, table, weights
from tests.factories import HOUSING, NOT_LEGAL, WORK, make_released, make_request, make_user
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Labels
from triage.intake.release import set_consent

HEADER = "request_id,annotator,area,confidence\n"


@pytest.fixture
def load(db, tmp_path):
    def load(text):
        (path := tmp_path / "votes.csv").write_text(text)
        call_command("import_annotations", str(path))

    return load


def test_the_commands_work_end_to_end_and_twice_adds_nothing(cli, tmp_path):
    (requests := tmp_path / "requests.csv").write_text("id,text\n007,My tax is wrong.\n")
    (votes := tmp_path / "votes.csv").write_text(
        f"{HEADER}007,ann,Tax,42\n007,Ann ,health,100\n007,bo,TAX,100\n007,cy,Health,79\n"
    )
    cli("import_requests", requests, "--released")
    assert "3 added" in cli("import_annotations", votes).stderr
    assert "0 added, 0 replaced, 3 already" in cli("import_annotations", votes).stderr
    assert cli("export_labels", "--scheme", "confidence").stdout.splitlines() == [
        "id,area,weight",
        "007,Health,0.895",
        "007,Tax,0.71",
    ]


def test_known_annotators_are_found_and_unknown_ones_cannot_sign_in(load):
    make_released(reference="a")
    known = make_user("annotator", email="kim@example.org")
    load(f"{HEADER}a,KIM@example.org,Tax,50\na,Lee Chan,Tax,50%\na,new@example.org,Tax,50.0\n")
    new = User.objects.exclude(pk=known.pk)
    assert [(user.is_active, user.has_usable_password()) for user in new] == [(False, False)] * 2
    assert Labels.objects.values_list("annotators", "random").get() == (3, True)
    assert Volunteer().next() == {}


@pytest.mark.parametrize("make, consent", [(make_request, True), (make_released, False)])
def test_annotations_need_both_release_and_consent(load, make, consent):
    make(reference="a", consent=consent)
    with pytest.raises(Refused, match="row 2: Annotation needs a released text and consent"):
        load(f"{HEADER}a,ann,Tax,50\n")
    assert not Annotation.objects.exists()


def test_an_old_file_does_not_bring_back_what_withdrawing_consent_deleted(load, capsys):
    withdrawn, kept = make_released(reference="a"), make_released(reference="b")
    load(votes := f"{HEADER}a,ann,Tax,50\nb,ann,Tax,50\n")
    set_consent(withdrawn.pk, False, None)
    load(votes)
    assert "consent was withdrawn: 1." in capsys.readouterr().err
    assert [Annotation.objects.get().text_id, Labels.objects.get().pk] == [kept.pk] * 2


@pytest.mark.parametrize(
    "row, cause",
    [
        ("b,ann,Tax,50", "No request"),
        ("a,,Tax,50", "annotator"),
        ("a,bo,Taxes,50", "no area called “Taxes”"),
        *((f"a,bo,Tax,{bad}", "1 to 100") for bad in ("", "0", "101", "0.8", "72.5", "nan")),
        ("a,ann,Tax,51", "another confidence"),
        (f"a,ann,{NOT_LEGAL},50", "together"),
    ],
)
def test_one_bad_row_stores_nothing(load, row, cause):
    make_released(reference="a")
    with pytest.raises(Refused, match=f"votes.csv, row 3: .*{cause}"):
        load(f"{HEADER}a,ann,Tax,50\n{row}\n")
    assert not Annotation.objects.exists()
    assert not User.objects.exists()


def test_rows_far_apart_make_one_annotation_and_may_contradict_each_other(load):
    first, _ = make_released(reference="a"), make_released(reference="b")
    apart = f"{HEADER}a,ann,Tax,50\n" + "b,ann,Tax,50\n" * 1200
    with pytest.raises(Refused, match=r"(?s)row 1203: .*another confidence.*row 1204: No request"):
        load(f"{apart}a,ann,Tax,51\nc,ann,Tax,50\n")
    load(f"{apart}a,ann,Health,70\n")
    assert sorted(Annotation.objects.get(text=first.pk).areas.values()) == [50, 70]


def test_a_column_of_ids_in_place_of_annotators_does_not_make_endless_accounts(load, monkeypatch):
    monkeypatch.setattr("annotation.vote_files.MAX_ANNOTATORS", 2)
    make_released(reference="a")
    with pytest.raises(Refused, match="more than 2 annotators"):
        load(HEADER + "".join(f"a,{number},Tax,50\n" for number in range(3)))


def test_a_corrected_file_replaces_imported_votes_but_never_work_done_here(load):
    request = make_released(reference="a")
    volunteer = Volunteer()
    volunteer.annotate({HOUSING: (80, [0, 2])})
    load(f"{HEADER}a,ann,Tax,50\n")
    load(f"{HEADER}a,ann,{WORK},60\n")
    with pytest.raises(Refused, match=r"row 3: .*submitted here"):
        load(f"{HEADER}a,bo,Tax,50\na,{volunteer.user.email},Tax,50\n")
    assert weights(request, "confidence") == {HOUSING: 0.8, WORK: 0.6}


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_imports_to_the_same_labels(load, format):
    make_released(reference="a")
    load(f"{HEADER}a,Lee Chan,Tax,50\n")
    Area.objects.create(name="Animals", description="Pets.")
    Volunteer().annotate({"Animals": 70, "Tax": 10})
    exported = output("export_annotations", f"--format={format}")
    before = Labels.objects.values("majority", "confidence", "annotator").get()
    load(exported)
    Annotation.objects.all().delete()
    Labels.objects.all().delete()
    load(exported)
    assert Labels.objects.values(*before).get() == before
    assert User.objects.count() == 2
    assert table(output("export_annotations"))[0]["annotator"] == "Lee Chan"


def test_ids_are_found_as_a_spreadsheet_saved_them_unless_two_could_be_meant(load):
    for reference in "3085", "0017", "08", "008":
        make_released(reference=reference)
    load(f"{HEADER}3085.0,ann,Tax,50\n17,ann,Tax,50\n008,ann,Tax,50\n")
    found = Annotation.objects.values_list("text__request__reference", flat=True)
    assert set(found) == {"3085", "0017", "008"}
    with pytest.raises(Refused, match="any of several"):
        load(f"{HEADER}8,ann,Tax,50\n")
