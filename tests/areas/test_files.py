import io
import json
import random

import pytest
from django.core.management import call_command

from tests.factories import FAMILY, HOUSING, NOT_LEGAL, area
from triage.accounts.models import AuditEvent
from triage.areas import taxonomy
from triage.areas.forms import AreaForm
from triage.areas.models import Area
from triage.areas.taxonomy import areas_csv
from triage.core.errors import Refused

pytestmark = pytest.mark.django_db


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "areas.csv").write_bytes(text.encode())
        said = io.StringIO()
        call_command("load_areas", tmp_path / "areas.csv", stderr=said)
        return said.getvalue()

    return load


def names():
    return [each.name for each in Area.objects.current()]


def test_the_file_becomes_the_list_and_known_names_keep_their_ids(load):
    family, housing = area(FAMILY), area(HOUSING)
    said = load(
        " Name ,DESCRIPTION,examples,Plain name,notes\n"
        '"Wills, estates",After a death,Mum died | Who gets the house?,Wills,x\n'
        " FAMILY   law ,Separation,,,\n"
    )
    assert names() == ["Wills, estates", "FAMILY law"]
    assert area("Wills, estates").examples == ["Mum died", "Who gets the house?"]
    assert area("Wills, estates").plain_name == "Wills"
    now = area("FAMILY law")
    assert (now.pk, now.description, now.examples) == (family.pk, "Separation", [])
    assert now.theme == family.theme != "", "The file has no column for it."
    assert Area.objects.get(pk=housing.pk).retired
    assert "1 added, 1 changed, 32 retired" in said and "not used: notes" in said
    assert "32 retired" in AuditEvent.objects.get().detail


def test_a_header_may_have_hyphens_and_no_two_may_mean_one_field(load):
    assert "not used" not in load("name,description,Plain-name\nWills,After a death,Estates\n")
    assert area("Wills").plain_name == "Estates"
    with pytest.raises(Refused, match="Two columns mean “plain_name”"):
        load("name,description,plain_name,Plain name\nWills,After a death,A,B\n")


def test_a_retired_area_comes_back_under_its_id_whatever_its_case(load):
    load("name,description\nÉnergie,Bills\n")
    pk = area("Énergie").pk
    load("name,description\nOther,\n")
    assert "1 brought back" in load("name,description\néNERGIE,Bills\n")
    assert Area.objects.current().get().pk == pk


def test_not_a_legal_issue_is_exclusive_whatever_the_file_says(load):
    Area.objects.filter(name=NOT_LEGAL).delete()
    load("name,description,exclusive\nNOT A LEGAL issue,No,0\nSpam,Junk,yes\nDebt,Loans,\n")
    assert [each.exclusive for each in Area.objects.current()] == [True, True, False]
    Area.objects.all().delete()
    load("name,description\nnot a legal issue,No\n")
    assert Area.objects.get().exclusive


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("DEBT,Again,,", "already in row 2"),
        (",No name,,", "“name”"),
        ("\ufeff,No name,,", "“name”"),
        ("Wills|Estates,x,,", "cannot hold |"),
        *(
            (f"{name},x,,", "column called")
            for name in ("ID", "Text", "areas", "groups", "suggested")
        ),
        ("n" * 101 + ",x,,", "at most 100"),
        ("Long," + "d" * 2001 + ",,", "at most 2000"),
        ("Many,x," + "story|" * 201 + ",", "200 examples"),
        ("Odd,x,,perhaps", "must be 1, 0"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_row_is_named_and_nothing_changes(load, row, cause):
    before = names()
    with pytest.raises(Refused, match=r"areas\.csv, row 3: ") as refusal:
        load(f"name,description,examples,exclusive\nDebt,Loans,,\n{row}\n")
    assert cause in str(refusal.value)
    assert names() == before


def test_an_empty_or_endless_list_is_refused(load):
    with pytest.raises(Refused, match="no areas"):
        load("name,description\n")
    with pytest.raises(Refused, match="row 502: The limit is 500"):
        load("name,description\n" + "".join(f"Area {n},x\n" for n in range(501)))


def test_json_lines_may_give_examples_as_a_list(load):
    load(json.dumps({"name": "Debt", "description": "Loans", "examples": ["a | b", "c\nd"]}))
    assert area("Debt").examples == ["a | b", "c d"]


def test_the_default_areas_load_back_unchanged(load):
    assert "33 areas: nothing changed" in load("".join(areas_csv()))
    assert not AuditEvent.objects.exists()


def test_whatever_an_admin_types_loads_back_unchanged(load):
    rng = random.Random(2)
    pieces = ["=", "-", "@", "'", '"', "|", ",", ";", "\r\n", " ", "[]", '["', "é", "word", "1"]

    def typed():
        return "".join(rng.choices(pieces, k=rng.randint(0, 5)))

    for number in range(80):
        fields = {field: typed() for field in ("description", "examples", "code", "theme")}
        form = AreaForm(fields | {"name": typed().replace("|", "") + f"x{number}"})
        assert form.is_valid()
        taxonomy.add_area(form.cleaned_data, by=None)
    assert "nothing changed" in load("".join(areas_csv()))
