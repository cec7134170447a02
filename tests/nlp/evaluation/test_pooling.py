import numpy as np
import pytest

from triage.nlp.evaluation.crossvalidation import Arm, pool

ARMS = [Arm("majority"), Arm("annotator")]


def outcomes(right):
    """Texts with one true area and one suggestion, which is right or wrong for each arm."""
    right = np.asarray(right, int)
    return np.stack([right, 1 - right, 1 - right, np.ones_like(right)], axis=-1)


def width(estimate):
    return estimate.high - estimate.low


def test_figures_are_micro_averages_in_which_every_text_counts_once():
    first = np.array([[[2, 0, 0, 2]], [[0, 1, 1, 3]]])
    again = np.array([[[1, 1, 1, 2]]])
    folds = [(np.array([0, 1]), first), (np.array([0]), again)]
    (result,) = pool(ARMS[:1], np.arange(3), folds)
    assert result.texts == 2
    assert result.figures["precision"].value == pytest.approx(1.5 / 3)
    assert result.figures["recall"].value == pytest.approx(1.5 / 3)
    assert result.suggestions_per_text == 2.5


def test_neither_repeated_runs_nor_duplicates_narrow_an_interval():
    run = outcomes(np.random.default_rng(0).random((100, 2)) < 0.7)
    rows = np.arange(100)
    once = pool(ARMS, rows, [(rows, run)])[0].figures["f1"]
    repeated = pool(ARMS, rows, [(rows, run)] * 10)[0].figures["f1"]
    copied = pool(ARMS, np.tile(rows, 4), [(np.arange(400), np.tile(run, (4, 1, 1)))])
    assert width(once) == pytest.approx(width(repeated))
    assert width(once) == pytest.approx(width(copied[0].figures["f1"]))


def test_intervals_hold_the_true_figure_about_as_often_as_they_claim():
    random, rows = np.random.default_rng(0), np.arange(150)
    held = []
    for _ in range(150):
        ease = random.beta(0.7, 0.3, (150, 1))
        runs = [(rows, outcomes(random.random((150, 1)) < ease)) for _ in range(10)]
        f1 = pool(ARMS[:1], rows, runs)[0].figures["f1"]
        held.append(f1.low <= 0.7 <= f1.high)
    assert 0.9 <= np.mean(held) <= 0.99


def test_a_paired_difference_shows_what_overlapping_intervals_hide():
    rows = np.arange(200)
    first, second = pool(ARMS, rows, [(rows, outcomes(rows[:, None] < [100, 108]))])
    assert second.figures["f1"].low < first.figures["f1"].value
    assert (first.reference, second.reference) == (None, ARMS[0])
    assert second.differences["f1"].value == pytest.approx(0.04)
    assert second.differences["f1"].low > 0


def test_there_is_no_figure_where_there_is_nothing_to_score():
    assert pool(ARMS, np.arange(3), []) == []
    silent = np.array([[[0, 0, 1, 0]]])
    (result,) = pool(ARMS[:1], np.arange(1), [(np.arange(1), silent)])
    assert (result.figures["precision"].value, result.figures["recall"].value) == (None, 0)
