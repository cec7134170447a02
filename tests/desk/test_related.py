from django.apps import apps

from tests.desk.steps import THREAT, case_of, hearing_in, offered, ready_for_a_lawyer, reviewed
from tests.factories import HOUSING, WORK, area, make_request, make_user
from triage.accounts.audit import events_about
from triage.desk.models import Matter
from triage.intake import triggers
from triage.intake.backlog import Backlog
from triage.intake.models import Labels, Release
from triage.intake.stages import Trigger


def conflicts(page):
    return [match.other.reference for match in page.context["file"].conflicts]


def test_a_conflict_shows_on_both_requests(page_of):
    client = make_request(client_name="John Smith", reference="client")
    against = make_request(other_party="Jon Smyth", reference="against")
    make_request(client_name="Jane Smith")
    assert (conflicts(page_of(against)), conflicts(page_of(client))) == (["client"], ["against"])
    assert events_about(client.pk).filter(detail__contains="beside").exists()


def test_a_conflict_holds_up_an_offer_until_a_person_clears_it(do, page_of):
    lawyer = make_user("lawyer")
    make_request(client_name="John Smith", reference="client")
    request = ready_for_a_lawyer(other_party="Jon Smyth")
    assert do(request, "offer", lawyer=lawyer.pk).status_code == 409
    assert "Say why" in do(request, "clear-conflicts", others=["client"]).text
    do(request, "clear-conflicts", others=["client"], reason="Forty years apart in age.")
    assert "Forty years" in page_of(request).text

    make_request(client_name="Jon Smith", reference="second")
    assert do(request, "offer", lawyer=lawyer.pk).status_code == 409
    do(request, "clear-conflicts", others=["second"], reason="Another town.")
    assert do(request, "offer", lawyer=lawyer.pk).status_code == 302


def test_an_offer_waits_for_names_that_were_just_imported(do, imported, monkeypatch):
    request = ready_for_a_lawyer(other_party="Jon Smyth")
    monkeypatch.setattr(triggers, "FEW", 0)
    imported({"text": "An old matter.", "client_name": "John Smith", "areas": HOUSING})
    assert do(request, "offer", lawyer=make_user("lawyer").pk).status_code == 409
    assert not Matter.objects.exists()


def test_a_conflict_that_comes_after_the_offer_stops_the_acceptance(api_for, db):
    lawyer = make_user("lawyer")
    matter = offered(lawyer, other_party="Jon Smyth")
    make_request(client_name="John Smith")
    assert api_for(lawyer).post(f"/api/v1/matters/{matter.pk}/accept/").status_code == 409
    assert case_of(matter.request).state == "hand_off"


def test_erasing_a_request_leaves_nothing_of_it_at_the_desk(do, page_of):
    story = f"{THREAT} {hearing_in(3)}"
    gone = offered(
        make_user("lawyer"), story, client_name="Zebulon Quark", reference="ZQ-1"
    ).request
    kept = make_request(other_party="Zebulon Quarck")
    do(kept, "clear-conflicts", others=["ZQ-1"], reason="Zebulon Quark is his cousin.")
    do(gone, "note", note="Rang Zebulon Quark.")
    gone.delete()
    left = str([list(model.objects.values()) for model in apps.get_app_config("desk").get_models()])
    assert "quark" not in left.lower() and "ZQ-1" not in left + page_of(kept).text


def test_the_same_story_or_client_is_a_likely_duplicate(page_of):
    make_request("They KEPT my bond!", reference="words")
    make_request("A different matter.", client_name="Ada Okafor", reference="person")
    make_request("Something else.", client_name="A Okafor")
    request = make_request("they kept my bond", client_name="Ms Ada Okafor")
    found = page_of(request).context["file"].duplicates
    assert [it.other.reference for it in found] == ["words", "person"]


def test_similar_requests_and_near_duplicates_come_from_a_worker(page_of, run_stages):
    story = "My landlord will not give back my rental bond, although I left the flat clean."
    reviewed("The agent is keeping our bond after we moved out of the unit.", reference="bond")
    reviewed("My boss has not paid my overtime for months.", WORK)
    make_request(story.replace("although", "even though"), reference="again")
    request = make_request(story)
    run_stages("meaning", "similar")
    file = page_of(request).context["file"]
    assert [(it.other.reference, it.areas) for it in file.similar] == [("bond", [HOUSING])]
    assert [it.other.reference for it in file.duplicates] == ["again"]
    assert not Backlog("similar").steps().exists()


def test_similar_requests_are_found_across_languages_but_never_for_unreadable_ones(
    page_of, run_stages
):
    reviewed("My landlord will not give back my rental bond after I moved out.", reference="bond")
    reviewed("My boss has not paid my overtime for months.", WORK)
    request = make_request("我已经搬出公寓了，可是房东不肯退还我的租房押金。")
    somali = "Mulkiilaha guriga ayaa ii diiday inuu lacagtayda ii soo celiyo, fadlan i caawi"
    reviewed(f"{somali} maanta.")
    unreadable = make_request(f"{somali}.")
    run_stages("meaning", "similar")
    assert [it.other.reference for it in page_of(request).context["file"].similar] == ["bond"]
    assert page_of(unreadable).context["file"].similar == []


def test_evidence_is_found_and_compared_with_what_lawyers_marked(page_of, api, run_stages):
    passage = "My landlord Ann Lee is evicting me from my rented flat and keeps my bond."
    request = make_request(f"Good morning to you all. {passage} Thank you for reading this far.")
    run_stages("areas")
    assert "still to come" in page_of(request).text
    run_stages("evidence")
    assert "still to come" not in page_of(request).text

    released = request.text.replace("Ann Lee", "[PERSON 1]")
    Release.objects.create(request=request, state="released", text=released)
    span = [area(HOUSING).pk, released.index("My landlord"), released.index(" from my")]
    Labels.objects.create(request=request, spans=[span])
    found = api.get(f"/api/v1/requests/{request.reference}/context/").json()["evidence"]
    marked = "My landlord Ann Lee is evicting me"
    expected = {"passages": [passage], "marked": [marked], "overlap": len(marked) / len(passage)}
    assert {"area": HOUSING, **expected} in found
    assert "Lawyers marked 47% of this" in page_of(request).text

    triggers.fire(Trigger.MODEL_CHANGED, [request.pk])
    run_stages("areas")
    page = page_of(request)
    assert not page.context["file"].support and "still to come" in page.text
