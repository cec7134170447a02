"""The labels that a thin report asks for are enough, in simulation."""

import numpy as np
import pytest

from reporting import sample_sizes
from triage.learning.summaries import Performance
from triage.nlp.evaluation.metrics import Counts, wilson_estimate
from triage.nlp.fairness.assessment import GROUP_ALPHA
from triage.nlp.fairness.significance import WORSE, find_gaps


def finding(random, inside, outside, recall, gap=0.0):
    """The verdict on a group whose requests have one area each, as everyone else's do."""
    members = np.arange(inside + outside) < inside
    found = random.random(len(members)) < recall - gap * members
    results = np.column_stack([found, random.random(len(members)) < 0.1, ~found]).astype(int)
    return find_gaps(results, members[:, None], GROUP_ALPHA)[0]


@pytest.fixture
def fewer_draws(monkeypatch):
    monkeypatch.setattr("triage.nlp.fairness.significance.DRAWS", 1000)


@pytest.mark.parametrize(("inside", "outside", "recall"), [(20, 80, 0.7), (90, 30, 0.85)])
def test_the_labels_asked_for_show_a_wide_gap_about_4_times_in_5(
    inside, outside, recall, fewer_draws
):
    random, requests, shown = np.random.default_rng(0), inside + outside, []
    for _ in range(60):
        unseen = finding(random, inside, outside, recall).detectable[1]
        row = {"recall_gap": 0, "recall_gap_low": 0, "recall_gap_high": 0}
        more = sample_sizes.for_group(row | {"detectable_recall_gap": unseen}, requests)
        sides = (round(side * (1 + more / requests)) for side in (inside, outside))
        shown.append(finding(random, *sides, recall, sample_sizes.WIDE_GAP).verdict == WORSE)
    assert 0.7 <= np.mean(shown) < 0.98


@pytest.mark.parametrize("requests", [15, 2000])
def test_so_do_those_asked_for_before_any_group_can_be_shown(requests, fewer_draws):
    random, sides = np.random.default_rng(0), sample_sizes.for_any_group(requests, requests, 1)
    assert sides.inside + sides.outside <= requests + sides.more
    found = [finding(random, *sides[:2], 0.6, sample_sizes.WIDE_GAP) for _ in range(60)]
    assert 0.7 <= np.mean([it.verdict == WORSE for it in found]) < 0.98


@pytest.mark.parametrize(("areas", "requests"), [(33, 40), (33, 200), (6, 25)])
def test_the_labels_asked_for_let_most_areas_earn_a_tier(areas, requests):
    random, mix = np.random.default_rng(0), 1 / np.arange(2, areas + 2)
    enough = []
    for _ in range(200):
        cases = random.multinomial(requests, mix / mix.sum())
        more = sample_sizes.for_tiers(cases.tolist(), requests, 20)
        cases += random.multinomial(more, mix / mix.sum())
        enough.append(not sample_sizes.for_tiers(cases.tolist(), requests + more, 20))
    assert np.mean(enough) >= 0.75


def test_the_labels_asked_for_give_the_share_found_to_within_10_points():
    more = Performance(30, Counts(tp=8, fn=7)).labels_needed
    cases = (30 + more) / 2
    found = wilson_estimate(Counts(tp=cases / 2, fn=cases / 2), "recall")
    assert (more, round(found.high - found.value, 2)) == (170, 0.1)
