import base64
import csv
import io
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.accounts.steps import is_in, join
from tests.factories import FAMILY, HOUSING, make_user
from triage.accounts import invitations
from triage.accounts.models import Link, User


@pytest.fixture
def upload(client_for, admin):
    def upload(text, firm=""):
        file = SimpleUploadedFile("firm.csv", text.encode())
        return client_for(admin).post(reverse("accounts:invite-firm"), {"file": file, "firm": firm})

    return upload


def links(response):
    text = base64.b64decode(response.context["download"]).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_a_firm_is_invited_and_its_links_work(upload, client):
    response = upload(
        "Email,Name,firm,Years in practice,specialities,roles,phone\n"
        f"Zoe@Webb.example,Zoë Ng,,12,{FAMILY.upper()} | {HOUSING}|{FAMILY},,1\n"
        "sam@webb.example,=1+1,Other,,,Intake|admin,2\n",
        firm="Webb",
    )
    zoe, sam = User.objects.filter(email__endswith="webb.example").order_by("pk")
    assert (zoe.firm, zoe.years_in_practice, zoe.roles) == ("Webb", 12, {"annotator"})
    assert {area.name for area in zoe.specialities.all()} == {FAMILY, HOUSING}
    assert (sam.firm, sam.roles) == ("Other", {"intake", "admin"})
    assert "Columns not used: phone" in response.text
    rows = links(response)
    assert [row["name"] for row in rows] == ["Zoë Ng", "'=1+1"]
    join(client, urlsplit(rows[0]["link"]).path)
    assert is_in(client)


def test_a_column_that_was_read_is_not_reported_as_unused(upload):
    response = upload("email,name,years-in-practice\nzoe@webb.example,Zoë,12\n")
    assert User.objects.get(name="Zoë").years_in_practice == 12
    assert "not used" not in response.text


def test_bad_rows_are_all_listed_and_nobody_is_invited(upload):
    response = upload(
        "email,name,years_in_practice,specialities,roles\n"
        "ok@example.org,Fine,,,\n"
        "not an address,A,,,\n"
        "OK@example.org,Twice,,,\n"
        "b@example.org,,,,\n"
        "c@example.org,C,2009,,\n"
        "d@example.org,D,,Space law,\n"
        "e@example.org,E,,,boss\n"
    )
    causes = ["“email”", "Row 2 has", "“name”", "“years_in_practice”", "“Space law”", "“boss”"]
    errors = list(response.context["form"].non_field_errors())[1:]
    for row, (cause, error) in enumerate(zip(causes, errors, strict=True), start=3):
        assert error.startswith(f"firm.csv, row {row}: {cause}")
    assert (User.objects.count(), Link.objects.count()) == (1, 0)


def test_a_file_changes_nobody_who_is_known_and_renews_only_open_invitations(upload, intake):
    gone = make_user("intake", is_active=False)
    text = f"email,name,roles\n{intake.email},X,admin\n{gone.email},X,admin\nnew@example.org,N,\n"
    [first], [second] = links(upload(text)), links(upload(text))
    assert first["email"] == second["email"] == Link.objects.get().user.email == "new@example.org"
    assert first["link"] != second["link"]
    assert not User.objects.filter(name="X").exists()
    assert User.objects.filter(is_admin=True).count() == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("email,name\n", "nobody in it"),
        ("name\nAna\n", "no “email” column"),
        ("email,name\n" + "".join(f"{n}@example.org,N\n" for n in range(3)), "more than 2 people"),
    ],
)
def test_an_unusable_file_is_refused(upload, monkeypatch, text, cause):
    monkeypatch.setattr(invitations, "MAX_PEOPLE", 2)
    assert cause in upload(text).text
