import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests.desk.steps import reviewed
from tests.factories import FAMILY, HOUSING, WORK, area
from tests.pages import Page
from triage.core.errors import Refused
from triage.desk import directory, postcodes
from triage.desk.models import Service, TimeLimit
from triage.intake.models import Contact, Group

SHEET = f"""Referral list, 2027
Organisation,Phone no.,E-mail,Areas of law,Postcodes served,Language(s),Client groups,Active?,Notes
Tenants Line,+61 3 5550 1000,t@example.org,{HOUSING}; Family law,"3000 – 3207, 800",vi / Arabic,,Y,x
Elders Help,5550 2000,N/A,All,Statewide,None,"seniors, Low income",No,
"""


@pytest.fixture
def load(db, tmp_path):
    def load(text):
        (path := tmp_path / "services.csv").write_text(text)
        call_command("load_services", str(path))

    return load


def service(name, *areas, groups=(), **fields):
    made = Service.objects.create(name=name, contact="5550 0100", **fields)
    made.areas.set(map(area, areas))
    made.groups.set(Group.objects.filter(name__in=groups))
    return made


def test_a_sheet_loads_as_people_head_and_fill_it(load, capsys):
    load(SHEET)
    elders, tenants = Service.objects.all()
    assert tenants.contact == "+61 3 5550 1000; t@example.org" and not tenants.retired
    assert (tenants.postcodes, tenants.languages) == ("3000-3207, 800", "Vietnamese, Arabic")
    assert {it.name for it in tenants.areas.all()} == {HOUSING, FAMILY}
    assert (elders.contact, elders.postcodes, elders.languages) == ("5550 2000", "", "")
    assert elders.retired and elders.groups.count() == 2 and not elders.areas.exists()
    assert "not used: Notes" in capsys.readouterr().err


def test_the_download_loads_back_and_a_narrower_file_changes_only_its_columns(
    load, client_for, admin
):
    load(SHEET)
    client = client_for(admin)
    file = SimpleUploadedFile("services.csv", client.get("/referrals/download/").content)
    assert (
        "Changed: 0. The same: 2"
        in client.post("/referrals/upload/", {"file": file}, follow=True).text
    )
    load("name,contact\ntenants line,5550 3000\n")
    tenants = Service.objects.get(contact="5550 3000")
    assert (tenants.areas.count(), tenants.languages) == (2, "Vietnamese, Arabic")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("B,5550,Housing,", f"Is it “{HOUSING}”"),
        ("B,5550,,Geelong", "not a postcode"),
        ("B,5550,,30003001", "not a postcode"),
        ("a,5550,,", "same name"),
        ("B,,Tax,3000", "contact"),
    ],
)
def test_one_bad_row_loads_nothing(load, row, cause):
    with pytest.raises(Refused, match=f"row 3: .*{cause}"):
        load(f"Name,Phone,Areas,Postcodes\nA,5550,Tax,3000\n{row}\n")
    assert not Service.objects.exists()


def test_postcodes_are_matched_as_people_write_them():
    listed = postcodes.tidy("800; 3000 to 3207 3350\nsw1a, 42*")
    inside = ("0800", "3000", "VIC 3207", "3350", "SW1A 1AA", "sw1a1aa", "4217")
    assert all(postcodes.holds(listed, it) for it in inside)
    assert not any(postcodes.holds(listed, it) for it in ("3208", "8000", "SW1 1AA", "unknown"))


@pytest.mark.parametrize(
    ("typed", "serves"), [("٣٠٥٦", True), ("２０００", False), ("none", None), ("30", None)]
)
def test_a_postcode_is_read_in_any_digits_and_what_is_none_rules_nothing_out(db, typed, serves):
    request = reviewed()
    request.contact = Contact.objects.create(request=request, postcode=typed)
    service("Local", HOUSING, postcodes="3000-3207")
    assert directory.ranked(request, [])[0].serves is serves


def test_services_are_ranked_for_the_request_and_say_why(db):
    request = reviewed()
    request.contact = Contact.objects.create(request=request, postcode="3056", language="vi")
    request.groups.set(Group.objects.filter(name="Seniors"))
    service("A: elsewhere", HOUSING, postcodes="2000-2999", languages="Vietnamese")
    service("B: other law", WORK), service("C: general"), service("Gone", HOUSING, retired=True)
    service("D: for others", HOUSING, groups=["Low income"]), service("E: housing", HOUSING)
    service("F: best", HOUSING, groups=["Seniors"], postcodes="3056", languages="Thai, Vietnamese")
    fits = directory.ranked(request, [area(HOUSING)])
    assert "".join(it.name[0] for it in fits) == "FEDCBA"
    assert fits[0].why == [f"Takes {HOUSING}", "Serves 3056", "Speaks Vietnamese", "For Seniors"]
    assert (fits[2].against, fits[5].against) == (["Meant for Low income"], ["Does not serve 3056"])


def test_suggested_areas_rank_until_a_review_and_a_referred_problem_gives_way(
    suggested, do, page_of
):
    request = suggested({HOUSING: 0.9, WORK: 0.8})
    first = service("Housing A", HOUSING)
    service("Family", FAMILY), service("Housing B", HOUSING), service("Work", WORK)

    def best():
        return [it.name for it in page_of(request).context["best_services"]]

    assert best() == ["Housing A", "Housing B", "Work"]
    do(request, "refer", service=first.pk, keep_open="true")
    assert best() == ["Work", "Housing B", "Family"]


def test_a_thousand_services_cost_the_page_no_more_queries_and_each_can_be_found(
    client_for, intake, django_assert_max_num_queries
):
    client, address = client_for(intake), f"/requests/{reviewed().pk}/"
    service("First", HOUSING), client.get(address)
    with django_assert_max_num_queries(100) as few:
        client.get(address)
    most = len(few)
    Service.objects.bulk_create(Service(name=f"Centre {n}", contact="5550") for n in range(1000))
    with django_assert_max_num_queries(most):
        page = Page(client, address)
    assert page.text.count('name="service"') == 15
    assert "Centre 987" in page.send(look="", find="987 centre").text


def test_an_older_form_does_not_undo_a_change_to_a_service(client_for, admin):
    address = f"/referrals/{service('Tenants Line', HOUSING).pk}/"
    mine, theirs = Page(client_for(admin), address), Page(client_for(admin), address)
    theirs.send(contact="5550 9999")
    refused = mine.send(postcodes="3000 to 3010")
    assert "5550 9999" in refused.text and not Service.objects.get().postcodes
    refused.send()
    assert Service.objects.values_list("contact", "postcodes").get() == ("5550 9999", "3000-3010")


@pytest.mark.parametrize("kind", ["services", "time-limits"])
def test_the_api_refuses_a_write_over_a_change_it_has_not_seen(api_for, admin, kind):
    api, row = api_for(admin), service("A") if kind == "services" else TimeLimit.objects.first()
    seen = api.get(address := f"/api/v1/{kind}/{row.pk}/")["ETag"]
    now = api.patch(address, {"name": "Theirs"}, headers={"If-Match": seen})["ETag"]
    refused = api.patch(address, {"name": "Mine"}, headers={"If-Match": seen})
    assert (refused.status_code, refused.data["changed"]) == (412, {"Name": "Theirs"})
    assert api.delete(address, headers={"If-Match": seen}).status_code in (405, 412)
    assert api.patch(address, {"name": "Mine"}, headers={"If-Match": now}).status_code == 200


def test_sending_a_time_limit_twice_adds_one(api_for, admin):
    limit = {"name": "Appeal", "days": 9, "triggers": "refused", "source": "An Act", "state": "vic"}
    first, second = (api_for(admin).post("/api/v1/time-limits/", limit).data for _ in range(2))
    assert first == second and TimeLimit.objects.filter(name="Appeal").count() == 1
