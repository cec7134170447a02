import random

import pytest
from playwright.sync_api import expect

from tests.annotation.steps import Volunteer
from tests.factories import FAMILY, HOUSING, WORK, area, make_released, make_request, make_user
from tests.pages import Page
from triage.intake.models import Labels
from triage.web.staleness import REFUSAL, changes, seal


@pytest.fixture
def tabs(client_for, admin):
    """Two admins with the same page open."""
    return lambda address: [Page(client_for(it), address) for it in (admin, make_user("admin"))]


@pytest.mark.parametrize("seed", range(20))
def test_exactly_the_facts_that_differ_are_changes(seed):
    chance = random.Random(seed)
    before, after = ({label: chance.choice(["", "a", "b"]) for label in "abcdef"} for _ in "12")
    expected = {label: now for label, now in after.items() if now != before[label]}
    assert changes(seal(before), after) == expected


def test_an_older_tab_does_not_give_back_a_role_and_keeps_what_was_typed(tabs):
    person = make_user("annotator", "intake", name="Sam")
    old, new = tabs(f"/people/{person.pk}/")
    new.send(roles=["annotator"])
    refused = old.send(name="Sam Lee")
    person.refresh_from_db()
    assert REFUSAL in refused.text and "Roles: now “Annotator" in refused.text
    assert (person.name, person.roles) == ("Sam", {"annotator"})
    refused.send()
    person.refresh_from_db()
    assert (person.name, person.roles) == ("Sam Lee", {"annotator"})


def test_saving_an_areas_code_does_not_erase_newer_examples(tabs):
    old, new = tabs(f"/areas/{area(WORK).pk}/")
    new.send(examples="I was sacked.\r\nI was not paid.")
    old.send(code="WO-00").send()
    assert (area(WORK).code, area(WORK).examples) == ("WO-00", ["I was sacked.", "I was not paid."])


def test_where_both_changed_a_field_the_second_is_told_and_may_still_choose(tabs):
    old, new = tabs("/labels/settings/")
    new.send(lease_minutes="45")
    refused = old.send(lease_minutes="50")
    assert "now “45”" in refused.text and refused.forms[0].values["lease_minutes"] == ["50"]
    assert refused.send().response.status_code == 302


def test_a_mistake_in_between_does_not_hide_a_change(tabs):
    old, new = tabs("/labels/settings/")
    corrected = old.send(minimum="three")
    new.send(lease_minutes="45")
    assert REFUSAL in corrected.send(minimum="3").text


def test_making_the_same_change_twice_is_no_conflict(tabs):
    for tab in tabs("/labels/settings/"):
        assert tab.send(lease_minutes="45").response.status_code == 302


def test_an_unticked_box_stays_unticked(tabs):
    old, new = tabs("/time-limits/")
    new.send(day_first=None)
    assert "day_first" not in old.send(states=["VIC"]).forms[0].values


def test_a_second_ruling_does_not_replace_or_withdraw_one_that_it_never_saw(tabs):
    request = make_released()
    Volunteer().annotate({HOUSING: 80})
    old, new = tabs(f"/labels/disputes/{request.pk}/")
    new.send(areas=[area(FAMILY).pk])
    for refused in old.send(areas=[area(WORK).pk]), old.send(withdraw="1"):
        assert f"The ruling: now “{FAMILY}, by" in refused.text
    assert Labels.objects.get().settled[str(area(FAMILY).pk)] == 1


def test_a_button_on_an_older_page_says_what_changed(tabs):
    pk = area(WORK).pk
    old, new = tabs(f"/areas/{pk}/")
    new.send(name="Work")
    refused = old.send("retire/")
    assert refused.response.status_code == 409 and "Name: now “Work”" in refused.text
    assert not area("Work").retired


@pytest.mark.parametrize("sent_as", ["{}", "W/{}", " {} "])
def test_the_api_refuses_a_write_whose_etag_is_out_of_date(api_for, intake, sent_as):
    api, address = api_for(intake), f"/api/v1/requests/{make_request().reference}/"

    def close(tag):
        body = {"reason": "advised", "note": "Rang her."}
        return api.post(f"{address}close/", body, headers={"If-Match": sent_as.format(tag)})

    tag = api.get(address)["ETag"]
    fresh = api.post(f"{address}raise-flag/", {"kind": "self_harm"})["ETag"]
    refused = close(tag)
    assert refused.status_code == 412 and "Flags" in refused.json()["changed"]
    assert close("nonsense").status_code == 412
    assert close(fresh).json()["stage"] == "closed"


def test_text_typed_in_one_form_outlives_the_sending_of_another(page_for, intake):
    page = page_for(intake)
    page.goto(f"/requests/{make_request().pk}/")
    page.get_by_label("Add a note").fill("Rang twice.")
    page.get_by_text("Add a flag or a deadline").click()
    page.get_by_role("button", name="Raise the flag").click()
    expect(page.get_by_text("The flag is raised.")).to_be_visible()
    expect(page.get_by_label("Add a note")).to_have_value("Rang twice.")
    assert page.evaluate("sessionStorage.length") == 0
