from datetime import date, timedelta

import numpy as np
import pytest
from django.utils import timezone

from reporting import service_fairness
from reporting.models import Counted
from tests.reporting.steps import SENIORS
from triage.desk.models import Case, Flag, Referral, Service
from triage.intake.models import Group, Request

pytestmark = pytest.mark.django_db

ALWAYS = date(2000, 1, 1), date(2100, 1, 1)
AGO = timezone.now() - timedelta(days=100)


def arrive(count, at=AGO, groups=(), hours=None, **fields):
    """Requests that were reviewed and advised after these `hours`, or are still waiting."""
    requests = Request.objects.bulk_create(
        Request(text="A story.", source="api") for _ in range(count)
    )
    for name in groups:
        Group.objects.get(name=name).requests.add(*requests)
    ends = [None] * count if hours is None else [at + timedelta(hours=it) for it in hours]
    fields = {"state": "waiting" if hours is None else "closed", **fields}
    fields = {"outcome": "advised" * (fields["state"] == "closed"), **fields}
    Case.objects.bulk_create(
        Case(request=it, received_at=at, open=not end, blind=False, settled_at=end, **fields)
        for it, end in zip(requests, ends, strict=True)
    )
    return requests


def hours(count, mean):
    return np.random.default_rng(count).exponential(mean, count).tolist()


def row(name, measure, period=ALWAYS):
    rows = service_fairness.compute(*period)["comparisons"]
    return next(it for it in rows if (it["name"], it["measure"]) == (name, measure))


def demand(period=ALWAYS):
    return {it["name"]: it["requests"] for it in service_fairness.compute(*period)["demand"]}


def test_stories_that_sink_to_the_bottom_of_the_queue_show_under_their_language():
    arrive(200, hours=hours(200, 24))
    arrive(30, language="am", foreign=True, readable=False)
    for measure in "unreadable", "review_wait", "outcome_wait":
        assert row("Amharic", measure)["verdict"] == "worse"
    wait = row("Amharic", "review_wait")
    assert (wait["requests"], wait["waiting"], wait["figure"]) == (30, 30, None)
    assert wait["others"] == pytest.approx(np.sort(hours(200, 24))[99], abs=0.001)


def test_who_got_a_lawyer_a_referral_or_nothing():
    arrive(60, hours=hours(60, 24), state="accepted")
    arrive(10, hours=hours(10, 24), outcome="spam", groups=[SENIORS])
    refused = arrive(40, hours=hours(40, 24), outcome="no_capacity", groups=[SENIORS])
    arrive(12, groups=[SENIORS])
    service = Service.objects.create(name="Tenants' line")
    Referral.objects.bulk_create(Referral(request=it, service=service) for it in refused[:10])
    got = [row(SENIORS, measure) for measure in ("lawyer", "referral", "nothing")]
    assert [(it["figure"], it["verdict"]) for it in got] == [
        (0, "worse"),
        (0.25, None),
        (0.75, "worse"),
    ]
    assert demand()[SENIORS] == 52


def test_dangers_that_screening_missed_are_counted_among_dangers():
    ours, theirs = arrive(40, groups=[SENIORS]), arrive(60)
    Flag.objects.bulk_create(
        Flag(request=it, kind="violence", by_screening=it not in ours[:15])
        for it in (*ours[:20], *theirs[:30])
    )
    found = row(SENIORS, "missed_danger")
    assert (found["requests"], found["figure"], found["verdict"]) == (20, 0.75, "worse")


def test_one_more_request_or_one_changed_outcome_moves_no_figure():
    arrive(40, hours=hours(40, 24))
    seniors = arrive(20, groups=[SENIORS], hours=hours(20, 24))
    before = service_fairness.compute(*ALWAYS)
    arrive(1, groups=[SENIORS])
    Case.objects.filter(pk=seniors[0].pk).update(state="accepted", outcome="")
    seniors[1].groups.clear()
    assert service_fairness.compute(*ALWAYS) == before
    arrive(7)
    assert service_fairness.compute(*ALWAYS)["requests"] == 68


def test_two_periods_never_differ_by_only_a_few_requests():
    for month, count in {1: 35, 2: 1, 3: 29}.items():
        arrive(count, at=AGO.replace(2025, month, 15))
    counts = [
        service_fairness.compute(date(2025, 1, 1), last)["requests"]
        for last in (date(2025, 1, 14), date(2025, 1, 31), date(2025, 2, 28), date(2025, 3, 31))
    ]
    assert counts == [35, 35, 35, 65]


def test_an_erased_request_leaves_at_once_but_not_alone():
    erased = arrive(60, groups=[SENIORS])[0].pk
    arrive(60)
    service_fairness.compute(*ALWAYS)
    Request.objects.filter(pk=erased).delete()
    assert not Counted.objects.filter(request=erased).exists()
    after = service_fairness.compute(*ALWAYS)
    assert after["requests"] == 110 and service_fairness.compute(*ALWAYS) == after
    arrive(9)
    assert demand()[SENIORS] == 59


def test_a_service_with_no_requests_has_empty_tables():
    figures = service_fairness.compute(*ALWAYS)
    assert (figures["requests"], figures["comparisons"]) == (0, [])
