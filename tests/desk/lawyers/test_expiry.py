from datetime import timedelta

import pytest
from django.utils import timezone

from tests.desk.steps import BRIEF, case_of, in_days, offered, ready_for_a_lawyer
from tests.factories import make_user
from triage.desk import deadlines, judgements, matters
from triage.desk.models import Matter


@pytest.fixture
def morning(wait):
    wait(hours=24 + 9 - timezone.localtime().hour)


def hours_given(matter):
    return round((matter.expires_at - matter.offered_at) / timedelta(hours=1))


def test_an_urgent_offer_expires_sooner_unless_staff_choose(intake, page_of, do):
    for level, hours in [("now", 4), ("soon", 48), ("routine", 168)]:
        judgements.set_level(request := ready_for_a_lawyer(), intake, level)
        lawyer = make_user("lawyer")
        assert f'"{hours}" selected' in page_of(request).text
        assert hours_given(matters.offer(request, intake, lawyer)) == hours
    do(request := ready_for_a_lawyer(), "offer", lawyer=lawyer.pk, hours=336)
    assert hours_given(request.matters.get()) == 336


@pytest.mark.parametrize("known_at_first", [True, False])
@pytest.mark.parametrize("days", [0, 3])
def test_an_offer_never_outlasts_its_deadline(morning, intake, lawyer, days, known_at_first):
    request = ready_for_a_lawyer()
    steps = [
        lambda: matters.offer(request, intake, lawyer, hours=336),
        lambda: deadlines.add_deadline(request, intake, "hearing", in_days(days)),
    ]
    for step in reversed(steps) if known_at_first else (*steps, matters.expire_offers):
        step()
    expiry = timezone.localtime(Matter.objects.live().get().expires_at)
    assert (expiry.date(), expiry.hour) == (in_days(days), 0 if days else 13)


def test_an_expired_offer_is_closed_to_its_lawyer_with_no_worker(
    matter, lawyer, tab, wait, everything_seen, api_for, page_of, do
):
    matters.ask_for_names(matter)
    older = tab()
    Matter.objects.update(expires_at=timezone.now())
    seen = everything_seen()
    assert not any(secret in seen for secret in (BRIEF, "Okafor", "VEVENT"))
    assert "offer has expired" in older("accept").text
    for answer in ("accept", "ask-for-names"):
        assert api_for(lawyer).post(f"/api/v1/matters/{matter.pk}/{answer}/").status_code == 409
    assert "expired on" in page_of(matter.request).text
    do(matter.request, "withdraw")
    assert (Matter.objects.get().state, case_of(matter.request).state) == ("expired", "hand_off")


def test_an_expired_offer_goes_back_to_staff_and_alerts_them_again(intake, lawyer, wait, page_of):
    judgements.set_level(request := ready_for_a_lawyer(), intake, "now")
    matters.offer(request, intake, lawyer)
    matters.accept(kept := offered(lawyer))
    page_of(request)
    wait(days=30)
    matters.expire_offers(), matters.expire_offers()
    case = case_of(request)
    assert case.state == "hand_off" and case.now_since > case.opened_at
    assert request.events.filter(kind="offer_expired").count() == 1
    assert "offer to Lee Ashdown expired on" in page_of(request).text
    assert Matter.objects.live().get() == kept


def test_an_offer_from_an_earlier_release_does_not_expire(matter, wait):
    Matter.objects.update(expires_at=None)
    wait(days=400)
    matters.expire_offers(), matters.accept(matter)
    assert Matter.objects.get().state == "accepted"
