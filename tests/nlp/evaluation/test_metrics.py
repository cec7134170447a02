import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

from triage.nlp.evaluation import metrics


def case(seed, requests=60, areas=4, errors=0.2, unjudged=0.3):
    random = np.random.default_rng(seed)
    truth = random.random((requests, areas)) < 0.3
    suggested = truth ^ (random.random(truth.shape) < errors)
    return np.where(random.random(truth.shape) < unjudged, np.nan, truth), suggested


def judged(truth, suggested):
    known = ~np.isnan(truth)
    return truth[known].astype(int), suggested[known].astype(int)


def reference(truth, suggested, beta=1):
    return precision_recall_fscore_support(
        *judged(truth, suggested), beta=beta, average="binary", zero_division=np.nan
    )[:3]


@pytest.mark.parametrize("seed", range(12))
def test_figures_agree_with_scikit_learn_on_judged_cells(seed):
    truth, suggested = case(seed, requests=6 + 4 * seed)
    areas = metrics.count(truth, suggested).sum(0)
    area_f1 = []
    for column, pair in enumerate(zip(truth.T, suggested.T, strict=True)):
        area = areas[column]
        table = confusion_matrix(*judged(*pair), labels=[0, 1])
        assert [area.tn, area.fp, area.fn, area.tp] == table.ravel().tolist()
        found = area.precision, area.recall, area.measure("f05")
        np.testing.assert_allclose(found, reference(*pair, beta=0.5))
        area_f1.append(reference(*pair)[2])

    scores = metrics.score(truth, suggested)
    micro = scores.precision.value, scores.recall.value, scores.f1.value
    assert micro == pytest.approx(reference(truth, suggested))
    assert scores.macro_f1.value == pytest.approx(np.nanmean(area_f1))
    assert scores.suggestions_per_request.value == pytest.approx(suggested.sum() / len(truth))


def test_counts_per_request_give_the_samples_average():
    truth, suggested = case(0, unjudged=0)
    assert metrics.macro(metrics.count(truth, suggested).sum(1).f1) == pytest.approx(
        f1_score(truth, suggested, average="samples", zero_division=np.nan)
    )


@pytest.mark.parametrize("requests", [0, 3])
def test_with_nothing_judged_there_are_no_figures_and_no_verdict(requests):
    truth, suggested = case(0, requests, unjudged=1)
    scores = metrics.score(truth, suggested)
    assert scores.f1 == scores.macro_f1 == metrics.Estimate(None, None, None)
    json.dumps(asdict(scores), allow_nan=False)
    comparison = metrics.compare(truth, suggested, ~suggested)
    assert not comparison.worse and not comparison.better


def test_resampling_equals_drawing_rows_one_resample_at_a_time(monkeypatch):
    monkeypatch.setattr(metrics, "_ROWS_AT_ONCE", 7)
    values, random = np.arange(60).reshape(20, 3), np.random.default_rng(7)
    expected = [values[random.integers(20, size=20)].sum(0) for _ in range(33)]
    sums = metrics.Bootstrap.of_rows(20, 33, seed=7).sums(values)
    np.testing.assert_array_equal(sums, [values.sum(0), *expected])


def test_resampling_by_frequency_gives_the_interval_that_resampling_rows_does():
    kinds, frequencies = np.array([[1, 0, 0], [0, 1, 1], [2, 1, 0]]), np.array([150, 40, 60])
    by_frequency = metrics.Bootstrap.of_frequencies(frequencies, np.random.default_rng(0))
    by_row = metrics.Bootstrap.of_rows(250)
    first, second = (
        asdict(metrics.bootstrap_estimate(metrics.Counts.unstack(sums).f1))
        for sums in (by_frequency.sums(kinds), by_row.sums(kinds.repeat(frequencies, axis=0)))
    )
    assert first == pytest.approx(second, abs=0.01)


def test_intervals_cover_the_true_f1_about_95_times_in_100():
    true_f1 = 2 * 0.3 * 0.8 / (2 * 0.3 * 0.8 + 0.2)
    found = [metrics.score(*case(seed, 150), resamples=300).f1 for seed in range(200)]
    assert 0.9 <= np.mean([f1.low <= true_f1 <= f1.high for f1 in found]) <= 0.99


def test_pairing_finds_a_small_loss_that_separate_intervals_would_miss():
    truth, baseline = case(0, 300, unjudged=0)
    candidate = baseline.copy()
    candidate[:6] = truth[:6] == 0
    comparison = metrics.compare(truth, candidate, baseline)
    assert comparison.candidate.high > comparison.baseline.low
    assert comparison.worse and not comparison.better
    assert comparison.difference.value == pytest.approx(
        reference(truth, candidate)[2] - reference(truth, baseline)[2]
    )
    assert metrics.compare(truth, baseline, candidate).better
    assert metrics.compare(truth, baseline, baseline).difference == metrics.Estimate(0, 0, 0)


@pytest.mark.parametrize(
    ("truth", "suggested"), [([[0.5]], [[True]]), ([[1]], [[0.9]]), ([[1, 0]], [[True]])]
)
def test_soft_labels_probabilities_and_odd_shapes_are_refused(truth, suggested):
    with pytest.raises(ValueError, match="Truth"):
        metrics.count(truth, suggested)
