import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from triage.nlp.answers.candidates import (
    Candidates,
    Ranking,
    best_threshold,
    choose,
    evaluate,
    f1_difference,
)


def candidates(questions, labels=None, explanations=None):
    blank = [""] * len(questions)
    truth = None if labels is None else np.array(labels, dtype=bool)
    return Candidates(list(questions), blank, explanations or blank, truth)


@pytest.mark.parametrize(
    ("questions", "explanations", "groups"),
    [
        ("abab", None, [[0, 2], [1, 3]]),
        ("aaaa", ["facts", "facts", "other facts", "other facts"], [[0, 1], [2, 3]]),
        ("aaa", ["one", "for", "each"], [[0, 1, 2]]),
        ("aaa", ["on the first row only", "", ""], [[0, 1, 2]]),
    ],
)
def test_rows_are_grouped_into_questions(questions, explanations, groups):
    assert [g.tolist() for g in candidates(questions, None, explanations).groups] == groups


def test_the_runner_up_is_taken_only_when_the_top_two_are_close():
    rows, scores = candidates("aaabbc"), np.array([0.9, 0.9004, 0.1, 0.9, 0.9006, 0.2])
    assert choose(rows, scores).tolist() == [0, 1, 0, 0, 1, 1]
    assert choose(rows, scores, 0.0005).tolist() == [1, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_no_threshold_beats_the_one_found(seed):
    random = np.random.default_rng(seed)
    truth, eligible = random.random(40) < 0.3, random.random(40) < 0.7
    scores = (random.random(40) + 0.3 * truth).round(1)

    def f1(cut):
        return f1_score(truth, eligible & (scores >= cut), average="macro")

    best = max(map(f1, [*set(scores), np.inf]))
    assert f1(best_threshold(scores, truth, eligible)) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_figures_agree_with_scikit_learn(seed):
    truth, predicted = np.random.default_rng(seed).random((2, 40)) < 0.3
    figures = evaluate(candidates("abcdefgh" * 5, truth), Ranking(np.zeros(40), predicted))
    assert figures.accuracy == pytest.approx(accuracy_score(truth, predicted))
    assert figures.macro_f1 == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_always_no_scores_what_the_paper_reports():
    rows = candidates(range(98), [1] * 25 + [0] * 73)
    figures = evaluate(rows, Ranking(np.zeros(98), np.zeros(98, dtype=bool)))
    assert (round(figures.accuracy, 4), round(figures.macro_f1, 4)) == (0.7449, 0.4269)


def test_top_1_shares_ties_and_passes_over_questions_with_no_right_answer():
    rows = candidates("aabbcc", [1, 0, 1, 0, 0, 0])
    ranking = Ranking(np.array([2, 1, 1, 1, 2, 1]), np.zeros(6, dtype=bool))
    assert evaluate(rows, ranking).top1 == 0.75


def test_the_interval_is_paired_and_resamples_whole_questions():
    truth, other = np.random.default_rng(0).random((2, 60)) < 0.4

    def gap(copies, theirs):
        rows = candidates([n // 3 for n in range(60)] * copies, np.tile(truth, copies))
        return f1_difference(rows, *(Ranking(None, np.tile(p, copies)) for p in (truth, theirs)))

    assert gap(1, truth).low == gap(1, truth).high == 0
    assert 0 < gap(1, other).low < gap(1, other).value < gap(1, other).high
    assert gap(4, other).low == pytest.approx(gap(1, other).low)
