from itertools import combinations

import numpy as np
import pytest

from triage.nlp.fairness.assessment import assess, break_down, shown_groups
from triage.nlp.fairness.disclosure import publishable


def spans(*ranges, size=200):
    rows = np.arange(size)
    return np.column_stack([(start <= rows) & (rows < end) for start, end in ranges])


def leaks(sets, minimum):
    """By brute force: a combination touches only some rows if removing them lowers the rank."""
    sets = np.column_stack([np.ones(len(sets)), sets])
    removals = np.array(list(combinations(range(len(sets)), minimum - 1)))
    without = np.repeat(sets[None], len(removals), axis=0)
    without[np.arange(len(removals))[:, None], removals] = 0
    return (np.linalg.matrix_rank(without) < np.linalg.matrix_rank(sets)).any()


@pytest.mark.parametrize("seed", range(25))
def test_exactly_the_sets_that_would_isolate_a_few_requests_are_withheld(seed):
    random = np.random.default_rng(seed)
    sets = random.random((15, 7)) < random.uniform(0.15, 0.8, 7)
    chosen = publishable(sets, 4)
    assert not leaks(sets[:, chosen], 4)
    for column in np.flatnonzero(~chosen & sets.any(axis=0)):
        assert leaks(sets[:, [*np.flatnonzero(chosen[:column]), column]], 4)


@pytest.mark.parametrize(
    ("ranges", "shown"),
    [
        ([(0, 10), (10, 60)], [True, True, True]),
        # The total less the others would be the small group.
        ([(0, 100), (100, 105)], [True, False, False]),
        # Or the two small groups together.
        ([(0, 100), (100, 109), (109, 118)], [True, False, False, False]),
        # A small group inside a large one cannot be got at.
        ([(0, 100), (0, 5)], [True, False, True]),
        # Everyone states a group, so another has to go.
        ([(0, 120), (120, 195), (195, 200)], [True, False, False, False]),
        # "Everyone else" is small.
        ([(0, 195)], [False, False]),
        # Two groups differ by a few requests.
        ([(0, 100), (0, 103)], [False, True, True]),
        # The total less all three would be the few who are in both.
        ([(0, 100), (97, 150)], [True, True, False]),
        ([(0, 0)], [False, True]),
    ],
)
def test_not_stated_is_hidden_first_and_then_the_smaller_groups(ranges, shown):
    assert shown_groups(spans(*ranges)).tolist() == shown


def assessed(members):
    truth = np.ones((200, 1))
    return assess(truth, spans((0, 150)), members, ["I"])


def test_a_group_that_is_hidden_for_anothers_sake_keeps_its_verdict_and_nothing_else():
    _, protector, small, _ = assessed(spans((0, 120), (120, 195), (195, 200))).groups
    assert (protector.finding.verdict, small.finding.verdict) == ("worse", "too few")
    for hidden in (protector, small):
        assert (hidden.gaps, hidden.breakdown, *hidden.finding.detectable) == (None,) * 4


@pytest.mark.parametrize(
    ("second", "shown"),
    [((60, 160), True), ((95, 160), False), ((4, 160), False), ((20, 104), False)],
)
def test_a_pair_is_shown_only_if_it_and_what_it_leaves_of_each_group_are_large(second, shown):
    assert bool(assessed(spans((0, 100), second)).pairs) == shown


def area_rows(*cases, tiers=None):
    """The areas shown for a group of the first 100 rows. Each area is true on one range."""
    truth = spans(*cases)
    (breakdown,) = break_down(truth * 1.0, truth, spans((0, 100)), tiers or ["I"] * len(cases))
    return sorted(breakdown.areas)


def test_an_area_needs_five_true_cases_from_the_group_and_five_from_others():
    assert area_rows((95, 105), (96, 150), (50, 104)) == [0]


def test_subtracting_the_shown_areas_never_leaves_cases_that_are_all_the_groups():
    assert area_rows((50, 150), (90, 110), (0, 2)) == [0]
    assert area_rows((50, 150), (90, 110), (0, 2), tiers=["I", "II", "IV"]) == [0]


def test_errors_that_the_figures_show_to_be_all_one_groups_are_marked_as_exposed():
    truth = spans((50, 150), (50, 150))
    suggested = truth.copy()
    suggested[[60, 61], 0] = suggested[[70, 140], 1] = False
    (breakdown,) = break_down(truth * 1.0, suggested, spans((0, 100)), ["I", "I"])
    assert breakdown.exposed == {60, 61}
