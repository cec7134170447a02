import random
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.db.models import Sum

from tests.desk.steps import BRIEF, case_of, offered
from tests.factories import make_user
from triage.core.errors import Conflict, Refused
from triage.desk import briefs, hours, judgements, matters
from triage.desk.models import Matter
from triage.intake.models import Request
from triage.web.staleness import seal

TYPED = {
    90: [
        "1.5",
        "1,5",
        "1:30",
        "90 min",
        "1h30",
        " 1 Hour, 30 mins ",
        "1½",
        "1 1/2 hrs",
        "1.50h",
        "１．５",
    ],
    0: ["0"],
    30: [".5", "½", ":30", "30m", "0:30:00"],
    78: ["1.3", "1,30"],
    750: ["12.5 hours", "12 h and 30 minutes"],
    5400: ["90"],
}


def test_hours_are_read_as_people_type_them():
    for minutes, spellings in TYPED.items():
        assert {it: hours.minutes_in(it) for it in spellings} == dict.fromkeys(spellings, minutes)
    for minutes in random.Random(0).sample(range(59_000), 200):
        assert hours.minutes_in(hours.in_words(minutes)) == minutes


def test_hours_that_are_unclear_are_refused():
    for typed in (
        "",
        "-1",
        "1,000",
        "1:75",
        "2 days",
        "1-2",
        "1.5.2",
        "nan",
        "1e3",
        "1/0",
        "1 30",
        "9999",
    ):
        with pytest.raises(Refused):
            hours.minutes_in(typed)


def test_finishing_records_an_outcome_and_hours_that_sum(matter, lawyer, tab, api_for):
    second = offered(lawyer)
    matters.accept(matter), matters.accept(second)
    refused = tab()("finish", minutes="ages", note="A long account.")
    assert set(refused.context["form"].errors) == {"outcome", "minutes"}
    assert "A long account.</textarea>" in refused.text and 'value="ages"' in refused.text
    tab()("finish", outcome="settled", minutes="1:30")
    api, url = api_for(lawyer), f"/api/v1/matters/{second.pk}/finish/"
    sent = [api.post(url, {"outcome": "advised", "hours": it}) for it in ("x", 0.25, 0.25, 3)]
    assert [it.status_code for it in sent] == [400, 204, 204, 409]
    assert Matter.objects.aggregate(all=Sum("minutes"))["all"] == 105
    told = matter.request.events.latest("pk").what
    assert told == "Finished the matter: settled by agreement, 1 h 30 min"


def test_decline_in_an_old_tab_does_not_hand_back_what_has_since_been_accepted(
    matter, lawyer, tab, api_for
):
    api, url = api_for(lawyer), f"/api/v1/matters/{matter.pk}/"
    older, etag = tab(), api.get(url)["ETag"]
    tab()("accept")
    refused = older("decline", note="Away in March.")
    assert refused.status_code == 409 and "Away in March.</textarea>" in refused.text
    assert api.post(f"{url}decline/", headers={"If-Match": etag}).status_code == 412
    assert Matter.objects.get().state == "accepted"


def test_take_it_back_on_an_old_page_does_not_cost_a_second_lawyer_their_client(
    matter, intake, page_of, do
):
    older = seal(page_of(matter.request).context["facts"])
    matters.decline(matter)
    matters.accept(second := matters.offer(matter.request, intake, make_user("lawyer")))
    refused = do(matter.request, "withdraw", as_seen=older, note="No answer from Lee.")
    assert refused.status_code == 409 and "No answer from Lee." in refused.text
    assert Matter.objects.live().get() == second


def test_an_offer_that_has_changed_is_read_again_before_it_is_accepted(matter, intake, tab):
    older = tab()
    judgements.raise_flag(matter.request, intake, "self_harm")
    refused = older("accept", note="From Monday.")
    assert "Safety flags: now" in refused.text and "From Monday.</textarea>" in refused.text
    assert Matter.objects.get().state == "offered"


def test_a_note_for_a_matter_that_has_gone_is_shown_and_nothing_else_is(matter, intake, tab):
    older = tab()
    matters.withdraw(matter.request, intake)
    refused = older("accept", note="From Monday.")
    assert refused.status_code == 409 and "From Monday." in refused.text
    assert "taken back" in refused.text and BRIEF not in refused.text


def test_a_note_that_comes_with_a_repeat_is_kept_or_refused(matter, intake):
    matters.accept(matter, "One"), matters.accept(matter, "One"), matters.accept(matter, "Two")
    matters.decline(matter, "Three"), matters.decline(matter, "Three")
    with pytest.raises(Conflict):
        matters.decline(matter, "Not kept")
    matters.withdraw(matter.request, intake, "Four")
    notes = matter.request.events.exclude(note="").order_by("pk").values_list("note", flat=True)
    assert list(notes) == ["One", "Two", "Three", "Four"]


def test_racing_answers_leave_one_outcome(transactional_db):
    staff, start = make_user("intake"), Barrier(4)

    def attempt(step):
        start.wait()
        try:
            return step()
        except Conflict:
            return None
        finally:
            connection.close()

    def answering(matter, answer):
        own = Matter.objects.get(pk=matter.pk)
        seen = seal(briefs.facts(own))
        return lambda: matters.ANSWERS[answer](own, seen=seen)

    for rival in ("decline", "decline", "withdraw", "withdraw"):
        matter = offered(make_user("lawyer"))
        request = Request.objects.get(pk=matter.request_id)
        steps = [answering(matter, it) for it in ("accept", "accept", "decline", "decline")]
        if rival == "withdraw":
            steps[2:] = [lambda it=request: matters.withdraw(it, staff)] * 2
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(attempt, steps))
        matter.refresh_from_db()
        kinds = list(request.events.order_by("pk").values_list("kind", flat=True))[2:]
        assert (matter.state, case_of(request).state, kinds) in [
            ("accepted", "accepted", ["accepted"]),
            ("declined", "hand_off", ["declined"]),
            ("withdrawn", "hand_off", ["taken_back"]),
            ("withdrawn", "hand_off", ["accepted", "taken_back"]),
        ]
