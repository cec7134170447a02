"""Owners and follow-ups."""

from datetime import date, timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from tests.desk.steps import THREAT, case_of, in_days, offered
from tests.factories import make_request, make_user
from triage.accounts import people
from triage.desk import cases, follow_ups, matters, owners
from triage.desk.models import Case, Event
from triage.nlp.screening import KINDS
from triage.web.staleness import seal


def timeline(request):
    return list(request.events.order_by("pk").values_list("what", "note"))


def test_a_request_is_taken_assigned_and_given_back(do, intake):
    request, colleague = make_request(), make_user("intake", name="Bo")
    do(request, "take")
    assert case_of(request).owner == intake
    do(request, "assign", owner=colleague.pk)
    assert do(request, "take").status_code == 409
    assert case_of(request).owner == colleague
    do(request, "assign", owner="")
    assert [what for what, _ in timeline(request)] == [
        "Took it",
        "Assigned to Bo",
        "Left it to anyone",
    ]


@pytest.mark.parametrize("owner", ["lawyer", "x", 10**30, True])
def test_only_intake_staff_can_own_a_request(api, owner):
    request = make_request()
    sent = {"owner": make_user("lawyer").pk if owner == "lawyer" else owner}
    assert api.post(f"/api/v1/requests/{request}/assign/", sent, format="json").status_code == 400


@pytest.mark.parametrize(
    "leave", [people.deactivate, lambda person, by: people.change_roles(person, ["lawyer"], by)]
)
def test_someone_who_leaves_gives_their_requests_back(intake, admin, leave):
    request, kept = make_request(), make_request()
    owners.take(request, intake)
    owners.take(kept, colleague := make_user("intake"))
    leave(intake, admin)
    assert (case_of(request).owner, case_of(kept).owner) == (None, colleague)
    assert "Given back" in timeline(request)[-1][0]


def test_a_try_that_is_sent_twice_counts_once(api):
    request = make_request()
    for _ in range(2):
        api.post(f"/api/v1/requests/{request}/tried/")
    assert follow_ups.tries(request) == 1
    Event.objects.update(at=F("at") - timedelta(hours=1))
    api.post(f"/api/v1/requests/{request}/tried/")
    assert follow_ups.tries(request) == 2
    assert case_of(request).follow_up > in_days(0)


def test_someone_in_danger_is_tried_again_today(do):
    request = make_request(THREAT)
    do(request, "follow-up", date=in_days(9))
    do(request, "tried")
    assert case_of(request).follow_up == in_days(0)


@pytest.mark.parametrize(
    ("weekdays", "due", "expected"),
    [
        (0, None, 8),
        (1, None, 11),
        (3, None, 13),
        (5, None, 15),
        (5, 13, 12),
        (3, 11, 8),
        (3, 4, 13),
    ],
)
def test_the_next_day_is_a_weekday_before_the_deadline(monkeypatch, weekdays, due, expected):
    monkeypatch.setattr(timezone, "localdate", lambda: date(2027, 1, 8))  # A Friday.
    case = Case(due=due and date(2027, 1, due))
    assert follow_ups.next_day(case, weekdays) == date(2027, 1, expected)


def test_waiting_for_a_client_always_has_an_end(do):
    request = make_request()
    do(request, "follow-up", date="", waiting_for_client="true")
    assert case_of(request).waiting_for_client
    assert in_days(0) < case_of(request).follow_up <= in_days(7)
    do(request, "follow-up", date="")
    assert (case_of(request).waiting_for_client, case_of(request).follow_up) == (False, None)


def test_a_follow_up_in_the_past_is_refused(do):
    request = make_request()
    assert "has passed" in do(request, "follow-up", date=in_days(-1)).text
    assert case_of(request).follow_up is None


def test_closing_ends_the_follow_up(do):
    request = make_request()
    do(request, "follow-up", waiting_for_client="true")
    do(request, "close", reason="advised")
    assert (case_of(request).waiting_for_client, case_of(request).follow_up) == (False, None)
    assert do(request, "tried").status_code == 409


@pytest.mark.parametrize("sealed", [True, False])
def test_the_second_of_two_who_close_with_the_same_reason_keeps_their_note(do, page_of, sealed):
    request = make_request()
    seen = {"as_seen": seal(page_of(request).context["facts"])} if sealed else {}
    cases.close(request, make_user("intake"), "advised", "Sent the fact sheet.")
    response = do(request, "close", reason="advised", note="Rang her sister.", **seen)
    if sealed:
        assert response.status_code == 409 and "Rang her sister." in response.text
    else:
        assert [note for _, note in timeline(request)] == [
            "Sent the fact sheet.",
            "Rang her sister.",
        ]


def test_a_true_flag_on_an_accepted_matter_leaves_the_queue_and_still_warns(do, listed, client_for):
    matters.accept(matter := offered(make_user("lawyer"), reference="a"))
    do(matter.request, "raise-flag", kind="self_harm")
    assert listed(show="danger") == ["a"]
    do(matter.request, "act-on-flag", kind="self_harm", note="Rang the crisis team.")
    assert listed() == [] and case_of(matter.request).state == "accepted"
    assert KINDS["self_harm"] in client_for(matter.lawyer).get(f"/matters/{matter.pk}/").text
