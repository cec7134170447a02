"""Admins say who qualifies, and staff decide."""

import pytest

from tests.desk.test_editing import drawn
from triage.desk.eligibility import Rules
from triage.intake.arrival import receive
from triage.intake.eligibility import asks_postcode
from triage.intake.models import EligibilityDecision, PublicForm, Request

RENT, BENEFIT = "Do you rent?", "Do you get a benefit?"
YES, NO, UNKNOWN = "qualifies", "does_not_qualify", "not_enough_answers"


@pytest.fixture
def save_rules(admin, client_for):
    """Takes each field by its label."""
    PublicForm(questions=f"{RENT} | Yes | No\n{BENEFIT} | Yes | No\nAnything else?").save()
    client = client_for(admin)

    def save_rules(by_label, **more):
        page = client.get("/eligibility/")
        names = {field.label: field.name for field in page.context["form"]}
        typed = {names[label]: names.get(str(it), it) for label, it in by_label.items()}
        return client.post("/eligibility/", drawn(page) | typed | more)

    return save_rules


def person(answers, postcode=""):
    contact = {"answers": [*map(list, answers.items())], "postcode": postcode}
    return receive(by=None, source="api", text="My bond.", contact=contact)[0]


def result(answers, postcode=""):
    return Rules().assess(person(answers, postcode)).result


def test_one_failed_rule_decides_and_a_skipped_question_counts_against_nobody(save_rules):
    assert result({RENT: "No"}) is None
    save_rules({RENT: ["Yes"], BENEFIT: ["Yes"]})
    assert result({RENT: "yes", BENEFIT: "Yes"}) == YES and result({RENT: "No"}) == NO
    assert result({RENT: "Yes", BENEFIT: "I would rather not say"}) == UNKNOWN
    save_rules({}, needed="any")
    assert result({RENT: "No", BENEFIT: "Yes"}) == YES and result({RENT: "No"}) == UNKNOWN


def test_postcodes_are_lists_and_ranges(save_rules):
    assert "is not a postcode" in save_rules({}, postcodes="3000, Carlton").text
    assert not asks_postcode()
    save_rules({}, postcodes="3000 to 3207; 0800\n3350 3351")
    found = [result({}, it) for it in ("VIC 3053", "800", "٣٣٥١", "3208", "", "none", "30")]
    assert asks_postcode() and found == [YES, YES, YES, NO, UNKNOWN, UNKNOWN, UNKNOWN]


def test_a_reworded_question_is_flagged_and_old_answers_keep_their_meaning(
    save_rules, intake, client_for
):
    save_rules({RENT: ["Yes"]})
    own = "Do you own your home?"
    PublicForm(questions=f"{own} | Yes | No").save()
    tenant = person({own: "No"})
    assert "question has changed" in client_for(intake).get(f"/requests/{tenant.pk}/").text
    assert save_rules({}).status_code == 302 and result({RENT: "No"}) == NO
    assert "new wording" in save_rules({f"No longer asked: {RENT}": own}).text
    save_rules({f"No longer asked: {RENT}": own, own: ["No"]})
    [reason] = Rules().assess(tenant).reasons
    assert (reason.result, reason.outdated, result({RENT: "No"})) == (YES, False, NO)


def test_a_reworded_choice_is_never_taken_for_a_no(save_rules):
    save_rules({RENT: ["Yes"]})
    PublicForm(questions=f"{RENT} | I do | No").save()
    [reason] = Rules().assess(person({RENT: "I do"})).reasons
    assert (reason.result, reason.outdated) == (UNKNOWN, True)
    save_rules({RENT: ["I do"]})
    assert result({RENT: "I do"}) == result({RENT: "Yes"}) == YES


def test_only_staff_decide_and_nothing_moves(save_rules, intake, api_for, client_for):
    save_rules({RENT: ["Yes"]})
    owner, tenant = person({RENT: "No"}), person({RENT: "Yes"})
    page = client_for(intake).post(f"/requests/{owner.pk}/do/decide-eligibility/", {"reason": "Hm"})
    assert "Choose whether" in page.text and not EligibilityDecision.objects.exists()
    api, url = api_for(intake), f"/api/v1/requests/{owner.reference}/"
    tag, sent = api.get(url)["ETag"], {"eligible": False, "reason": "Owns three homes."}
    api.post(f"{url}decide-eligibility/", sent)
    shown = api.post(f"{url}decide-eligibility/", sent).json()["eligibility"]
    assert (shown["result"], shown["decision"]["reason"]) == (NO, "Owns three homes.")
    other = {"eligible": True, "reason": "Hardship."}
    assert api.post(f"{url}decide-eligibility/", other, HTTP_IF_MATCH=tag).status_code == 412
    places = Request.objects.values_list("case__state", "case__open", "case__priority_key")
    assert places.get(pk=owner.pk) == places.get(pk=tenant.pk) and owner.events.count() == 1
