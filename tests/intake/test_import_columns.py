import io
import json

import pytest
from django.core.management import call_command

from tests.factories import FAMILY, WORK
from triage.core.errors import Refused
from triage.intake import groups
from triage.intake.importing import fields, values
from triage.intake.models import Contact, Group, Labels, Request

STORY = "My landlord has kept the whole bond."


@pytest.fixture
def command(db, file_of):
    def command(content, *arguments):
        said = io.StringIO()
        call_command("import_requests", file_of(content), *arguments, stderr=said)
        return said.getvalue()

    return command


def test_a_sheets_own_headers_are_guessed_and_named(command):
    said = command(
        "Intake report\n\n"
        "Ref,Surname,First name,Date received,Phone,E-mail,Language,Story,Status,DOB\n"
        f"A1,Lee,Kim,25/3/2026,491570156,Kim <kim@example.org>,Vietnamese,{STORY},Open,1/2/1980\n"
        "Total: 1\n"
    )
    request = Request.objects.get()
    assert (request.reference, request.client_name, request.text) == ("A1", "Kim Lee", STORY)
    assert (str(request.received), request.stated_language) == ("2026-03-25", "")
    contact = Contact.objects.values_list("phone", "email", "language", "safe_channels").get()
    assert contact == ("0491570156", "kim@example.org", "vi", [])
    assert "“Story” as text" in said and "Ignored columns: “DOB”" in said and "“Total: 1”" in said


@pytest.mark.parametrize(
    ("header", "cell", "field"),
    [
        ("Case No.", "26/104", "id"),
        ("Client ID", "104", None),
        ("Date of enquiry (dd/mm/yyyy)", "3/1/2026", "received"),
        ("Hearing date", "3/1/2026", None),
        ("Client's full name", "Kim Lee", "client_name"),
        ("Lawyer name", "Jo Ng", None),
        ("ContactNumber", "0491 570 156", "phone"),
        ("Best way to get them", "0491 570 156", "phone"),
        ("Phone (other party)", "0491 570 156", None),
        ("Referrer", "jo@example.org", None),
        ("Mobile", "Yes", None),
        ("Where it stands", "Closed", "outcome"),
        ("Consent given?", "Yes", "refusal"),
        ("Consent to contact", "No", None),
        ("Area of law", FAMILY, None),
    ],
)
def test_a_column_is_guessed_by_its_header_and_its_values(header, cell, field):
    samples = {header: [cell], "Issue": ["Housing"], "Case notes": [STORY]}
    guessed = fields.guess(samples, fields.FIELDS, {FAMILY.lower()})
    assert (guessed.get(header), guessed["Case notes"]) == (field, "text")


def test_a_guess_never_gives_consent_but_column_can(command):
    sheet = f"Nr,Sachverhalt,Consent given,Vorname,Nachname\n{{}},{STORY},Yes,{{}},Lee\n".format
    punctuated = sheet(1, "Kim").replace("Consent given", "Consent?")
    assert "never gives consent" in command(punctuated, "--column", "id=Nr")
    names = ["client_name=Vorname", "Client name=nachname"]
    command(sheet(2, "Jo"), "--column", "id=Nr", "--column", "consent=Consent given", *names)
    stored = Request.objects.order_by("pk").values_list("client_name", "consent")
    assert list(stored) == [("", False), ("Jo Lee", True)]


@pytest.mark.parametrize(
    ("pair", "message"),
    [("text", "FIELD=HEADER"), ("colour=id", "no field “colour”"), ("text=Gone", "no “Gone” col")],
)
def test_a_wrong_column_option_is_explained(command, pair, message):
    with pytest.raises(Refused, match=message):
        command("id,text\n1,a\n", "--column", pair)


def test_no_guess_stops_a_file_that_names_its_text_column(load):
    said = load("text,Ref,Date,phone\na,7,3/1/2026,4.92E+08\nb,7,1/1/2026,\nc,8,soon,\n")
    assert Request.objects.count() == 3 and "Ignored columns: “Ref”" in said
    assert "“Date” could not be read, and is left out, in row 4" in said
    assert "“phone” could not be read, and is left out, in row 2" in said


@pytest.mark.parametrize(
    ("cell", "phone"),
    [
        ("491570156.0", "0491570156"),
        ("4.91570156E+08", "0491570156"),
        ("61491570156", "+61491570156"),
        ("'+44 20 7946 0000", "+44 20 7946 0000"),
        ("55501234", "55501234"),
    ],
)
def test_a_phone_number_gets_back_what_a_spreadsheet_took(cell, phone):
    assert values.phone(cell) == phone


def test_groups_are_split_as_typed_and_found_after_a_merge(load, admin):
    seniors = Group.objects.get(name="Seniors")
    groups.merge(Group.objects.create(name="Elderly, frail"), seniors, admin)
    cells = ["Seniors;Low income", "Elderly, frail, Low income", "Seniors\nLow income", "N/A"]
    assert "New groups" not in load("text,groups\n" + "".join(f'a,"{it}"\n' for it in cells))
    assert [it.groups.count() for it in Request.objects.order_by("pk")] == [2, 2, 2, 0]
    assert seniors.requests.count() == 3


def test_doccanos_label_column_is_read_as_labels(load):
    rows = [
        {"id": 1, "text": "a", "label": [FAMILY]},
        {"id": 2, "text": "b", "label": [[0, 1, WORK]]},
    ]
    load("\n".join(map(json.dumps, rows)))
    load(f"id,text,label\n3,c,{FAMILY}#{WORK}\n")
    assert [sum(it.settled.values()) for it in Labels.objects.order_by("pk")] == [1, 1, 2]
