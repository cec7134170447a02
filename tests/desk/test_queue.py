import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.desk.steps import THREAT, hearing_in, in_days, reviewed
from tests.factories import (
    FAMILY,
    HOUSING,
    STORY,
    WORK,
    area,
    make_released,
    make_request,
    make_user,
)
from triage.accounts.models import AuditEvent
from triage.desk import cases, follow_ups, judgements, owners
from triage.desk.models import Case
from triage.desk.reviews import Shown, decide
from triage.intake import release
from triage.intake.models import Contact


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


def test_each_count_on_the_first_page_is_a_filter(client_for, api, intake, listed):
    stories = {"danger": THREAT, "late": STORY, "missed": hearing_in(0), "mine": STORY}
    made = {name: make_request(text, reference=name) for name, text in stories.items()}
    owners.take(made["mine"], intake)
    for name in "late", "missed", "mine":
        judgements.mark_read(made[name], intake)
    Case.objects.filter(pk=made["late"].pk).update(follow_up=in_days(-1))
    follow_ups.set_follow_up(made["danger"], intake, in_days(30), waiting_for_client=True)
    cases.close(make_request(THREAT), intake, "advised", "Rang the refuge.")
    expected = {
        "danger": ["danger"],
        "overdue": ["missed", "late"],
        "mine": ["mine"],
        "unread": ["danger"],
    }
    tiles = client_for(intake).get("/requests/").context["tiles"]
    for name, _, count in tiles:
        answer = api.get("/api/v1/queue/", {"show": name}).json()
        assert listed(show=name) == [row["id"] for row in answer["results"]] == expected[name]
        assert count == answer["counts"][name] == len(expected[name])
    assert len(tiles) == len(expected) and listed()[0] == "danger"


def test_rows_are_filtered_by_language_owner_and_level(client_for, api, intake, listed):
    spanish = "Mi casero no me devuelve la fianza y no quiere arreglar la calefacción del piso."
    make_request(spanish, reference="written")
    for name, story, language in ("spoken", STORY, "es"), ("signed", spanish, "Auslan"):
        request = make_request(story, reference=name, client_name="<b>Noor</b>")
        Contact.objects.create(request=request, language=language, interpreter=name == "signed")
    owners.take(make_request(THREAT, reference="english"), colleague := make_user("intake"))
    assert listed(language="es") == listed(language="Spanish") == ["written", "spoken"]
    assert listed(language="auslan") == listed(language="interpreter") == ["signed"]
    assert listed(language="not_english") == listed(owner="nobody") == listed(level="soon")
    assert listed(owner=colleague.pk) == listed(level="now") == listed(language="en") == ["english"]
    [row] = api.get("/api/v1/queue/?language=interpreter").json()["results"]
    assert (row["preferred_language"], row["language"], row["interpreter"]) == (
        "Auslan",
        "es",
        True,
    )
    page = client_for(intake).get("/requests/").text
    assert "&lt;b&gt;Noor" in page and "Auslan" in page and colleague.name in page
    assert api.get("/api/v1/queue/?owner=x").status_code == 400


def test_a_search_looks_in_every_status_and_says_so(client_for, intake, listed):
    name = {"client_name": "Ada Okafor"}
    make_request(reference="open", **name)
    cases.close(make_request(reference="closed", **name), intake, "advised")
    make_request("", reference="past", source="past", **name)
    assert listed(q="okafor") == ["open", "past", "closed"]
    assert listed(q="okafor", status="open") == ["open"]
    assert "every status, past clients too" in client_for(intake).get("/requests/?q=okafor").text


def test_the_first_page_says_when_an_annotator_has_flagged_a_text(client_for, intake, annotator):
    request, client = make_released(), client_for(intake)
    assert "flagged by an annotator" not in client.get("/requests/").text
    release.pull_back(request.pk, annotator, "It names her street.")
    assert "1 de-identified text was flagged by an annotator" in client.get("/requests/").text
