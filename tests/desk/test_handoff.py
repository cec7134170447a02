from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tests.desk.steps import (
    BRIEF,
    THREAT,
    case_of,
    hearing_in,
    offered,
    ready_for_a_lawyer,
    reviewed,
)
from tests.factories import HOUSING, WORK, area, make_request, make_user
from triage.accounts import people
from triage.core.errors import Conflict
from triage.desk import briefs, matters
from triage.desk.models import Matter, Service
from triage.intake.models import Contact, Release
from triage.intake.release import pull_back

PRIVATE = ("Okafor", "Quibell", "0491 570 006", "kill me", "CASE-77")


@pytest.fixture
def lawyer(db):
    return make_user("lawyer", name="Lee")


@pytest.fixture
def matter(lawyer):
    names = {"client_name": "Ada Okafor", "other_party": "Max Quibell", "reference": "CASE-77"}
    matter = offered(lawyer, f"{THREAT} {hearing_in(4)}", **names)
    Contact.objects.create(request=matter.request, phone="0491 570 006", safe_channels=["text"])
    return matter


@pytest.fixture
def seen_by_lawyer(client_for, api_for, lawyer, matter):
    def seen():
        paths = "matters/", f"matters/{matter.pk}/"
        pages = [client_for(lawyer).get(f"/{path}").text for path in paths]
        return " ".join([*pages, *(api_for(lawyer).get(f"/api/v1/{path}").text for path in paths)])

    return seen


@pytest.fixture
def answer(client_for, lawyer, matter):
    return lambda answer, **more: client_for(lawyer).post(
        f"/matters/{matter.pk}/", {"answer": answer, **more}
    )


def test_lawyers_are_recommended_by_speciality_then_room(page_of):
    made = {
        name: make_user("lawyer", name=name, capacity=capacity)
        for name, capacity in [("Other", 9), ("Busy", 2), ("Free", 2), ("Full", 1), ("Said no", 9)]
    }
    make_user("lawyer", is_active=False), make_user("annotator")
    area(WORK).specialists.add(made["Other"])
    area(HOUSING).specialists.add(*(made[name] for name in made if name != "Other"))
    offered(made["Busy"]), offered(made["Full"])
    matters.decline(refused := offered(made["Said no"]))
    found = page_of(refused.request).context["file"].lawyers
    assert [it.name for it in found] == ["Free", "Busy", "Other", "Said no"]


def test_an_offer_needs_a_review_a_release_and_room(do, lawyer):
    assert "areas of law first" in do(make_request(), "offer", lawyer=lawyer.pk).text
    assert "Release its" in do(reviewed(), "offer", lawyer=lawyer.pk).text
    assert "Choose a lawyer" in do(ready_for_a_lawyer(), "offer", lawyer=make_user().pk).text
    sent = [do(ready_for_a_lawyer(), "offer", lawyer=lawyer.pk) for _ in range(3)]
    assert [response.status_code for response in sent] == [302, 302, 409]


def test_only_the_proposal_that_was_read_is_released(do):
    request = reviewed()
    assert do(request, "release-proposal", revision=0).status_code == 409
    Release.objects.create(request=request, state="proposed", text=BRIEF, revision=2)
    assert do(request, "release-proposal", revision=1).status_code == 409
    do(request, "release-proposal", revision=2)
    assert briefs.released_text(request.pk) == BRIEF


def test_the_story_and_contact_details_come_only_after_accepting(seen_by_lawyer, answer, listed):
    before = seen_by_lawyer()
    assert BRIEF in before and "Violence or abuse" in before and "4 days left" in before
    assert [secret for secret in PRIVATE if secret in before] == []
    assert listed() == ["CASE-77"]
    answer("accept")
    after = seen_by_lawyer()
    assert [secret for secret in PRIVATE if secret not in after] == []
    assert "Text message" in after and listed() == []


def test_another_lawyer_finds_nothing(client_for, api_for, matter):
    other, url = make_user("lawyer"), f"matters/{matter.pk}/"
    responses = [
        client_for(other).get(f"/{url}"),
        client_for(other).post(f"/{url}", {"answer": "accept"}),
        api_for(other).get(f"/api/v1/{url}"),
        api_for(other).post(f"/api/v1/{url}accept/"),
    ]
    assert {response.status_code for response in responses} == {404}
    assert api_for(other).get("/api/v1/matters/").json() == []


@pytest.mark.parametrize("accepted", [False, True])
def test_a_declined_request_returns_to_the_queue_and_closes_to_the_lawyer(
    accepted, answer, seen_by_lawyer, client_for, intake, page_of, matter
):
    if accepted:
        answer("accept")
    answer("decline", note="Away in March.")
    assert "back from a lawyer" in client_for(intake).get("/requests/").text
    assert "Away in March." in page_of(matter.request).text
    seen = seen_by_lawyer()
    assert not any(secret in seen for secret in (BRIEF, *PRIVATE))


def test_a_withdrawn_offer_cannot_be_accepted(do, answer, matter):
    do(matter.request, "withdraw")
    answer("accept")
    assert (Matter.objects.get().state, case_of(matter.request).state) == ("withdrawn", "hand_off")


def test_a_brief_that_is_pulled_back_is_hidden(matter, intake, seen_by_lawyer, answer):
    pull_back(matter.request_id, intake)
    answer("accept")
    assert BRIEF not in seen_by_lawyer() and Matter.objects.get().state == "offered"


@pytest.mark.parametrize(
    "leave", [people.deactivate, lambda it, by: people.change_roles(it, [], by)]
)
def test_a_lawyer_who_leaves_takes_no_request_out_of_sight(leave, lawyer, answer, listed, admin):
    answer("accept")
    leave(lawyer, admin)
    assert listed() == ["CASE-77"]


def test_finishing_closes_the_request_and_frees_a_place(answer, matter):
    answer("finish", outcome="advised", minutes="1")
    assert Matter.objects.get().state == "offered"
    answer("accept"), answer("finish", outcome="advised", minutes="1")
    assert case_of(matter.request).outcome == "finished" and not Matter.objects.live().exists()


@pytest.mark.usefixtures("transactional_db")
@pytest.mark.parametrize("shared", ["request", "lawyer"])
def test_of_offers_made_at_once_one_succeeds(shared):
    staff = make_user("intake")
    requests = [ready_for_a_lawyer() for _ in range(1 if shared == "request" else 4)] * 4
    lawyers = [make_user("lawyer", capacity=1) for _ in range(1 if shared == "lawyer" else 4)] * 4

    def attempt(request, lawyer):
        try:
            return matters.offer(request, staff, lawyer)
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        made = [matter for matter in pool.map(attempt, requests[:4], lawyers[:4]) if matter]
    assert made == [Matter.objects.get()]


def test_referring_reopening_and_closing_read_as_a_timeline(do, page_of, client_for, admin):
    fields = {"name": "Tenants Line", "contact": "5550 1000", "areas": [area(HOUSING).pk]}
    client_for(admin).post("/referrals/add/", fields)
    request, service = reviewed(), Service.objects.get()
    assert [(it.id, it.suited) for it in page_of(request).context["file"].services] == [
        (service.pk, True)
    ]
    do(request, "refer", service=service.pk), do(request, "refer", service=service.pk)
    assert do(request, "close", reason="advised").status_code == 409
    do(request, "reopen"), do(request, "note", note="<b>Rang</b> twice.")
    do(request, "close", reason="no_contact")
    page = page_of(request)
    assert [entry.what for entry in page.context["file"].timeline] == [
        "Closed: could not reach them",
        "Wrote a note",
        "Put it in the queue",
        "Referred to Tenants Line",
        f"Chose {HOUSING}, without suggestions",
        "Received: Staff form",
    ]
    assert "&lt;b&gt;Rang" in page.text


def test_a_refused_form_keeps_what_was_typed(do):
    page = do(make_request(), "close", note="A long explanation.").text
    assert "Choose a reason" in page and "A long explanation." in page


def test_a_lawyer_sets_their_own_capacity(client_for, lawyer):
    client_for(lawyer).post("/account/profile/", {"name": "Lee", "capacity": 0})
    lawyer.refresh_from_db()
    assert lawyer.capacity == 0
