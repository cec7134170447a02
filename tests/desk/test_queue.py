import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.desk.steps import THREAT, hearing_in, in_days, reviewed
from tests.factories import FAMILY, HOUSING, WORK, area, make_request, make_user
from triage.accounts.models import AuditEvent
from triage.desk.reviews import Shown, decide


def test_the_longest_waiting_come_first_a_page_at_a_time(listed):
    references = [make_request().reference for _ in range(30)]
    assert (listed(), listed(page=2)) == (references[:25], references[25:])


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("EVICT", ["a"]),
        ("evicted wages", []),
        ("okafor", ["CASE-77"]),
        ("case-77", ["CASE-77"]),
        ('wages" OR "evicted', []),
        ("*", []),
        ("'; DROP TABLE intake_request; --", []),
    ],
)
def test_search_finds_words_names_and_ids(listed, query, found):
    make_request("I was evicted last week.", reference="a")
    make_request("They kept my wages.", reference="CASE-77", client_name="Ada Okafor")
    assert listed(q=query) == found


def test_search_finds_a_request_that_arrived_after_the_last_search(listed):
    make_request("The first bond.", reference="a")
    assert listed(q="bond") == ["a"]
    make_request("The second bond.", reference="b")
    assert listed(q="bond") == ["a", "b"]


def test_the_area_filter_goes_by_the_decision_where_there_is_one(listed, suggested, intake):
    suggested({HOUSING: 0.9}, reference="waiting")
    suggested({HOUSING: 0.2}, reference="unsure")
    decide(suggested({HOUSING: 0.9}, reference="corrected"), intake, [area(WORK)], 0, Shown())
    assert listed(area=area(HOUSING).pk, status="any") == ["waiting"]
    assert listed(area=area(WORK).pk, status="reviewed") == ["corrected"]
    assert listed(area="none") == ["unsure"]


def test_viewing_is_audited_without_the_story(client_for, intake):
    request = make_request()
    client_for(intake).get("/requests/")
    client_for(intake).get(f"/requests/{request.pk}/")
    events = AuditEvent.objects.filter(user=intake, action="viewed", request_id=request.pk)
    assert len(events) == 2 and not any("landlord" in event.detail for event in events)


def test_the_number_of_queries_does_not_grow(client_for, intake, suggested):
    client, counts = client_for(intake), []
    for more in (2, 20):
        for _ in range(more):
            names = {"client_name": "John Smith", "other_party": "Jon Smyth"}
            suggested({HOUSING: 0.9}, f"{THREAT} {hearing_in(3)}", **names)
            request = suggested({HOUSING: 0.9, FAMILY: 0.6}, f"{THREAT} {hearing_in(3)}", **names)
            make_user("lawyer")
            for after in range(more):
                decide(request, intake, [area(HOUSING)], after, Shown())
        with CaptureQueriesContext(connection) as queries:
            client.get("/requests/?status=any")
            client.get(f"/requests/{request.pk}/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_order_is_life_then_near_deadlines_then_the_rest(listed):
    stories = {
        "oldest": "They kept my bond.",
        "missed": f"I missed my hearing on {in_days(-20):%d %B %Y}.",
        "later": hearing_in(30),
        "newest": "They kept my wages.",
        "sooner": hearing_in(2),
        "home": f"I am being evicted. {hearing_in(1)}",
        "flagged": THREAT,
        "both": f"{THREAT} {hearing_in(60)}",
    }
    for reference, text in stories.items():
        make_request(text, reference=reference)
    assert " ".join(listed()) == "flagged both home sooner missed later oldest newest"


def test_the_queue_counts_down(client_for, intake):
    make_request(hearing_in(1)), make_request(hearing_in(12))
    page = client_for(intake).get("/requests/").text
    assert "Due tomorrow" in page and "12 days left" in page and "unconfirmed" in page


def test_a_request_stays_until_it_is_handed_off(listed, do):
    request = reviewed(reference="a")
    assert (listed(), listed(status="waiting")) == (["a"], [])
    do(request, "close", reason="advised")
    assert (listed(), listed(status="closed")) == ([], ["a"])
