import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, fbeta_score, precision_score, recall_score

from triage.nlp.evaluation.metrics import Counts, area_counts, wilson_estimate
from triage.nlp.evaluation.tiers import TierRules

RULES = TierRules(first=0.75, second=0.55, third=0.25, minimum=20)


@pytest.mark.parametrize("seed", range(5))
def test_figures_agree_with_scikit_learn_on_the_judged_cells(seed):
    random = np.random.default_rng(seed)
    truth = random.choice([0, 1, np.nan], (60, 3))
    suggested = random.random(truth.shape) < 0.4
    for area, counts in enumerate(area_counts(truth, suggested)):
        judged = ~np.isnan(truth[:, area])
        pair = truth[judged, area], suggested[judged, area]
        assert [counts.tn, counts.fp, counts.fn, counts.tp] == confusion_matrix(
            *pair
        ).ravel().tolist()
        assert wilson_estimate(counts, "precision").value == pytest.approx(precision_score(*pair))
        assert wilson_estimate(counts, "recall").value == pytest.approx(recall_score(*pair))
        assert wilson_estimate(counts, "f1").value == pytest.approx(fbeta_score(*pair, beta=1))
        assert wilson_estimate(counts, "f05").value == pytest.approx(fbeta_score(*pair, beta=0.5))


@pytest.mark.parametrize(("right", "wrong"), [(5, 0), (0, 5), (41, 6), (1, 1)])
def test_a_proportion_gets_wilsons_interval(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    precision = wilson_estimate(Counts(tp=right, fp=wrong, fn=9), "precision")
    assert (precision.low, precision.high) == pytest.approx(tuple(expected))


def test_five_out_of_five_is_not_shown_as_certain():
    assert wilson_estimate(Counts(tp=5), "f05").value == 1
    assert wilson_estimate(Counts(tp=5), "f05").low < 0.7


@pytest.mark.parametrize("size", [8, 30, 200])
@pytest.mark.parametrize("rates", [(0.5, 0.15, 0.35), (0.85, 0.1, 0.05), (0.2, 0.1, 0.7)])
def test_the_interval_of_f05_covers_the_true_score(size, rates):
    true = wilson_estimate(Counts(*rates), "f05").value
    drawn = [
        wilson_estimate(Counts(*row), "f05")
        for row in np.random.default_rng(0).multinomial(size, rates, 1000)
    ]
    assert 0.92 <= np.mean([score.low <= true <= score.high for score in drawn]) <= 0.995


@pytest.mark.parametrize(
    ("counts", "tier"),
    [
        (Counts(75, 25, 25), "I"),
        (Counts(74, 26, 26), "II"),
        (Counts(55, 45, 45), "II"),
        (Counts(54, 46, 46), "III"),
        (Counts(25, 75, 75), "III"),
        (Counts(24, 76, 76), "IV"),
        (Counts(20), "I"),
        (Counts(19), "III"),
        (Counts(fn=3), "IV"),
        (Counts(fp=3), "IV"),
        (Counts(tn=100), None),
    ],
)
def test_a_tier_needs_both_the_score_and_enough_true_cases(counts, tier):
    assert RULES.tier(counts) == tier
