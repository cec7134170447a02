import numpy as np
import pytest

from triage.nlp.fairness.significance import find_gaps, holm, outcomes, worse_groups


def service(seed, size=600, recall=0.7, wrong=0.05):
    random = np.random.default_rng(seed)
    truth = random.random((size, 5)) < 0.3
    return truth, random.random(truth.shape) < np.where(truth, recall, wrong)


def first(size, among=600):
    return (np.arange(among) < size)[:, None]


def finding(members, **rates):
    return find_gaps(outcomes(*service(0, **rates)), members, 0.05)[0]


def test_a_group_whose_areas_are_missed_is_worse_and_the_reverse_is_better():
    worse = finding(first(130), recall=np.where(first(130), 0.5, 0.7))
    assert (worse.verdict, worse.measure) == ("worse", "recall")
    assert finding(first(130), recall=np.where(first(130), 0.92, 0.7)).verdict == "better"


def test_a_group_that_gets_wrong_suggestions_is_worse_in_f1_even_if_less_is_missed():
    found = finding(
        first(130), recall=np.where(first(130), 1, 0.7), wrong=np.where(first(130), 0.9, 0.05)
    )
    assert (found.verdict, found.measure) == ("worse", "f1")


@pytest.mark.parametrize(("size", "tested"), [(9, False), (10, True), (590, True), (591, False)])
def test_both_sides_need_ten_requests(size, tested):
    assert (finding(first(size)).verdict != "too few") == tested


def test_random_groups_of_any_size_seldom_raise_an_alarm():
    alarms = []
    for seed in range(100):
        members = np.random.default_rng([seed, 1]).random((200, 4)) < [0.06, 0.1, 0.2, 0.5]
        found = find_gaps(outcomes(*service(seed, size=200)), members, 0.05)
        alarms.append(any(group.measure for group in found))
    assert np.mean(alarms) <= 0.09


def test_the_gap_that_a_group_could_show_is_shown_about_four_times_in_five():
    gap = finding(first(100)).detectable[1]
    recall = np.where(first(100), 0.7 - gap, 0.7)
    found = [find_gaps(outcomes(*service(s, recall=recall)), first(100), 0.05) for s in range(30)]
    assert 0.6 <= np.mean([group.verdict == "worse" for (group,) in found]) <= 0.95
    assert finding(first(25)).detectable[1] > 1.5 * gap


def test_holm_raises_the_smallest_p_value_most():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_gate_names_a_group_that_the_candidate_harms_though_it_is_better_overall():
    truth, active = service(0)
    candidate = np.where(first(60), active & (np.arange(5) < 2), truth)
    members = np.hstack([~first(60), first(60), first(9)])
    assert worse_groups(truth, candidate, active, members) == [1]


def test_the_gate_seldom_names_a_group_between_equally_good_models():
    named = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        truth = random.random((150, 4)) < 0.3
        models = truth ^ (random.random((2, 150, 4)) < 0.1)
        named += worse_groups(truth, *models, random.random((150, 3)) < 0.2)
    assert len(named) <= 3


def test_the_gate_copes_with_no_groups_and_with_identical_models():
    truth, active = service(0)
    assert worse_groups(truth, active, active, first(100)) == []
    assert worse_groups(truth, ~active, active, np.zeros((600, 0), bool)) == []
