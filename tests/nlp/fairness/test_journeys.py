import numpy as np
import pytest
from scipy import stats

from triage.nlp.fairness import journeys
from triage.nlp.fairness.journeys import Measure, compare
from triage.nlp.fairness.significance import BETTER, NO_GAP, TOO_FEW, WORSE

SIZE = 1200
ROWS = np.arange(SIZE)
GROUP = ROWS < 200


def result(measure, members=GROUP, strata=ROWS * 0):
    return compare({"it": measure}, members[:, None], strata, np.ones(1, bool))["it"][0]


def waits(seed, pace):
    random = np.random.default_rng(seed)
    needed, age = random.exponential(pace, SIZE), random.uniform(0, 4, SIZE)
    return Measure(np.minimum(needed, age), ended=needed < age)


@pytest.mark.parametrize("seed", range(5))
def test_a_median_wait_and_its_interval_agree_with_scipy(seed):
    measure = waits(seed, 1)
    ours = measure[GROUP]
    curve = stats.ecdf(stats.CensoredData.right_censored(ours.values, ~ours.ended)).sf
    curves = curve, *curve.confidence_interval()
    value, low, high = (it.quantiles[np.argmax(it.probabilities <= 0.5)] for it in curves)
    found = result(measure)
    assert (found.figure.value, found.figure.low, found.figure.high) == (value, low, high)
    assert (found.requests, found.waiting) == (200, (~ours.ended).sum())


def test_a_group_that_is_left_waiting_is_found_though_those_who_were_seen_waited_no_longer():
    measure = waits(0, 1)
    forgotten = GROUP & (ROWS % 3 == 0)
    left = Measure(np.where(forgotten, 9, measure.values), ended=measure.ended & ~forgotten)
    assert (result(measure).verdict, result(left).verdict) == (NO_GAP, WORSE)


def test_a_gap_that_comes_only_from_the_groups_areas_is_no_gap():
    slow_area = np.where(GROUP, ROWS % 10 > 0, ROWS % 10 == 0)
    measure = waits(1, np.where(slow_area, 2, 0.5))
    assert result(measure).verdict == WORSE
    found = result(measure, strata=slow_area)
    assert found.verdict == NO_GAP
    assert found.expected == pytest.approx(found.figure.value, rel=0.3)
    assert found.expected > 2 * found.others.value


@pytest.mark.parametrize(("more_is", "verdict"), [(WORSE, WORSE), (BETTER, BETTER), (None, None)])
def test_a_share_is_judged_by_which_way_is_good(more_is, verdict):
    happened = np.where(GROUP, ROWS % 2 == 0, ROWS % 10 == 0).astype(float)
    found = result(Measure(happened, more_is))
    assert (found.verdict, found.figure.value, found.others.value) == (verdict, 0.5, 0.1)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("size", [40, 4000])
def test_the_chance_of_a_gap_in_shares_is_that_of_fishers_test(seed, size, monkeypatch):
    monkeypatch.setattr(journeys, "FIRST_DRAWS", journeys.DRAWS)
    random = np.random.default_rng(seed)
    members = np.arange(size) < size // 3
    happened = (random.random(size) < 0.3 + members * 2 / size**0.5).astype(float)
    test = journeys._test(Measure(happened), happened, members, np.zeros(size, int))
    sides = [np.bincount(happened[it].astype(int))[::-1] for it in (members, ~members)]
    way, share = ("greater", 0.8) if test.verdict == WORSE else ("less", 0.2)
    exact = stats.fisher_exact(sides, way).pvalue
    assert test.p_value * share == pytest.approx(exact, rel=0.2, abs=0.004)


def test_a_group_that_has_no_like_requests_outside_it_cannot_be_judged():
    assert result(waits(0, 1), strata=GROUP).verdict == TOO_FEW


def test_nothing_is_given_of_a_small_group_or_of_something_rare():
    assert result(waits(0, 1), members=ROWS < 9) == journeys.Result()
    rare = result(Measure((ROWS < 3).astype(float)))
    assert (rare.requests, rare.figure.value) == (None, None)
