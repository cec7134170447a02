"""Groups that a file brought, and merging."""

import pytest

from reporting.reports import sources
from tests.factories import make_request
from triage.desk.models import Service
from triage.intake import groups
from triage.intake.models import Group, PublicForm
from triage.web.staleness import seal


@pytest.fixture
def elders(db):
    return Group.objects.create(name="Elders (Tran family)", approved=False)


def test_a_group_from_a_file_is_on_no_form_until_it_is_approved(elders, admin, intake, client_for):
    PublicForm(is_open=True, service_name="Us").save()
    request = make_request()
    request.groups.add(elders)
    staff, pages = client_for(intake), ("/ask/", "/add/", f"/requests/{request.pk}/edit/")
    assert not any("Tran" in staff.get(page).text for page in pages)
    client, url = client_for(admin), f"/groups/{elders.pk}/approve/"
    assert client.post(url, {"as_seen": seal({"Name": "Elders"})}).status_code == 409
    client.post(url)
    assert all("Tran" in staff.get(page).text for page in pages)


def test_merging_asks_first_moves_members_and_keeps_only_a_digest(elders, admin, client_for):
    seniors, both, one = Group.objects.get(name="Seniors"), make_request(), make_request()
    elders.requests.add(both, one)
    seniors.requests.add(both)
    client, url, before = client_for(admin), f"/groups/{elders.pk}/merge/", sources()
    assert "2 requests will move" in client.post(url, {"into": seniors.pk}).text
    assert seniors.requests.count() == 1
    client.post(url, {"into": seniors.pk, "confirmed": "yes"})
    assert seniors.requests.count() == 2 and sources() != before
    assert "Tran" not in str(list(Group.objects.values()))
    groups.merge(seniors, poor := Group.objects.get(name="Low income"), admin)
    names = ["elders (tran  family)", "SENIORS"]
    assert groups.find([*names, "Others"]) == dict.fromkeys(names, poor)


def test_a_groups_earlier_name_still_finds_it(elders, admin, intake, client_for, api_for):
    client_for(admin).post(f"/groups/{elders.pk}/", {"name": "Elders"})
    api_for(intake).post("/api/v1/requests/", {"text": "Hi", "groups": ["Elders (Tran family)"]})
    assert elders.requests.count() == 1


def test_an_unapproved_group_goes_with_its_last_member(elders):
    elders.requests.add(member := make_request())
    groups.drop_unused()
    assert Group.objects.filter(approved=False).exists()
    member.delete()
    groups.drop_unused()
    assert not Group.objects.filter(approved=False).exists() and Group.objects.count() == 10


def test_merging_keeps_the_services_that_are_meant_for_a_group(elders, admin):
    seniors = Group.objects.get(name="Seniors")
    one, both = (Service.objects.create(name=name, contact="5550") for name in "AB")
    one.groups.add(elders)
    both.groups.add(elders, seniors)
    groups.merge(elders, seniors, admin)
    assert [*one.groups.all()] == [*both.groups.all()] == [seniors]
