import random
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.desk.steps import THREAT, assessed, case_of, hearing_in, in_days
from tests.factories import make_request
from triage.desk import tasks
from triage.desk.models.cases import priority_key, priority_on
from triage.intake import triggers
from triage.intake.backlog import Lane
from triage.nlp.urgency import A_DAY
from triage.web.staleness import seal


@pytest.fixture
def days_pass(monkeypatch, run_jobs):
    def days_pass(days):
        later = timezone.now() + timedelta(days)
        monkeypatch.setattr(timezone, "now", lambda: later)
        if tasks.new_day.due():
            tasks.new_day.start_unless_queued()
        run_jobs(tasks.new_day, Lane("priority", bulk=True).task)

    return days_pass


def test_a_stored_key_gives_the_priority_of_any_later_day():
    draw = random.Random(0)
    for _ in range(200):
        priority, ago = round(draw.uniform(0, 20_120), 2), draw.randrange(4000)
        key = priority_key(priority, in_days(-ago))
        assert priority_on(in_days(0), key) == pytest.approx(priority + A_DAY * ago, abs=1e-6)


def test_a_long_wait_passes_a_new_soon_but_not_a_now(listed):
    assessed(make_request(reference="old", created_at=timezone.now() - timedelta(200)))
    assessed(make_request(hearing_in(10), reference="soon"))
    assessed(make_request(hearing_in(1), reference="now"))
    assert listed() == ["now", "old", "soon"]


@pytest.mark.parametrize("few", [200, 0])
def test_a_deadline_is_placed_again_as_it_comes_nearer(db, days_pass, monkeypatch, few):
    request, other = assessed(make_request(hearing_in(20))), assessed(make_request())
    monkeypatch.setattr(triggers, "FEW", few)
    assert case_of(request).level == "routine" and not tasks.new_day.due()
    for days, level in (7, "soon"), (11, "now"):
        days_pass(days)
        assert case_of(request).level == level and not tasks.new_day.due()
    assert case_of(request).now_since and not other.steps.filter(stage="priority").exists()


def test_now_since_lasts_while_it_is_now_and_in_the_queue(do):
    request = make_request(THREAT)
    since = case_of(request).now_since
    do(request, "note", note="Rang once.")
    assert since and case_of(request).now_since == since
    do(request, "close", reason="advised", note="Police are there.")
    assert case_of(request).now_since is None


def test_only_a_person_opens_a_request(client_for, intake, api):
    request, client = make_request(reference="a"), client_for(intake)
    client.get(f"/requests/{request.pk}/", headers={"X-Late": "1"}), client.get("/requests/")
    assert case_of(request).opened_at is None
    assert api.get("/api/v1/requests/a/context/").status_code == 200
    assert case_of(request).opened_at is None
    client.get(f"/requests/{request.pk}/")
    assert case_of(request).opened_at


def test_staff_set_the_level_and_hand_it_back(api):
    assessed(make_request(reference="a"))
    for level, shown in ("now", ("now", True)), ("", ("routine", False)):
        found = api.post("/api/v1/requests/a/set-level/", {"level": level}).json()
        assert (found["urgency"], found["urgency_set_by_staff"]) == shown
    assert api.post("/api/v1/requests/a/set-level/", {}).status_code == 400


def test_a_lowered_level_stands_until_another_danger_is_found(do):
    request = make_request(THREAT)
    do(request, "set-level", level="routine")
    assert case_of(assessed(request, ["violence"], imminence=0.1)).level == "routine"
    assert case_of(assessed(request, ["violence", "self_harm"], imminence=0.9)).level == "now"
    assert request.events.filter(kind="level_lapsed").count() == 1


def test_a_lowered_level_does_not_hide_a_second_deadline(do, days_pass):
    request = assessed(make_request(hearing_in(1)))
    do(request, "add-deadline", kind="other", date=in_days(10))
    do(request, "set-level", level="routine")
    days_pass(3)
    assert case_of(request).level == "routine"
    days_pass(5)
    assert case_of(request).level == "now"


def test_an_old_page_cannot_lower_a_danger_that_it_never_showed(do, page_of):
    request = make_request()
    seen = seal(page_of(request).context["facts"])
    assessed(request, ["self_harm"], imminence=0.9)
    response = do(request, "set-level", level="routine", as_seen=seen, note="Only a bond.")
    assert response.status_code == 409 and "Only a bond." in response.text
    assert case_of(request).level == "now"
