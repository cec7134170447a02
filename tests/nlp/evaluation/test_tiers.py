import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, fbeta_score, precision_score, recall_score

from triage.nlp.evaluation.tiers import Tally, TierRules, tallies

RULES = TierRules(first=0.75, second=0.55, third=0.25, minimum=20)


@pytest.mark.parametrize("seed", range(5))
def test_figures_agree_with_scikit_learn_on_the_judged_cells(seed):
    random = np.random.default_rng(seed)
    truth = random.choice([0, 1, np.nan], (60, 3))
    suggested = random.random(truth.shape) < 0.4
    for area, tally in enumerate(tallies(truth, suggested)):
        judged = ~np.isnan(truth[:, area])
        pair = truth[judged, area], suggested[judged, area]
        assert [tally.tn, tally.fp, tally.fn, tally.tp] == confusion_matrix(*pair).ravel().tolist()
        assert tally.precision.value == pytest.approx(precision_score(*pair))
        assert tally.recall.value == pytest.approx(recall_score(*pair))
        assert tally.f1.value == pytest.approx(fbeta_score(*pair, beta=1))
        assert tally.f05.value == pytest.approx(fbeta_score(*pair, beta=0.5))


@pytest.mark.parametrize(("right", "wrong"), [(5, 0), (0, 5), (41, 6), (1, 1)])
def test_a_proportion_gets_wilsons_interval(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    precision = Tally(tp=right, fp=wrong, fn=9).precision
    assert (precision.low, precision.high) == pytest.approx(tuple(expected))


def test_five_out_of_five_is_not_shown_as_certain():
    assert Tally(tp=5).f05.value == 1
    assert Tally(tp=5).f05.low < 0.7


@pytest.mark.parametrize("size", [8, 30, 200])
@pytest.mark.parametrize("rates", [(0.5, 0.15, 0.35), (0.85, 0.1, 0.05), (0.2, 0.1, 0.7)])
def test_the_interval_of_f05_covers_the_true_score(size, rates):
    true = Tally(*rates).f05.value
    drawn = [Tally(*row).f05 for row in np.random.default_rng(0).multinomial(size, rates, 1000)]
    assert 0.92 <= np.mean([score.low <= true <= score.high for score in drawn]) <= 0.995


@pytest.mark.parametrize(
    ("tally", "tier"),
    [
        (Tally(75, 25, 25), "I"),
        (Tally(74, 26, 26), "II"),
        (Tally(55, 45, 45), "II"),
        (Tally(54, 46, 46), "III"),
        (Tally(25, 75, 75), "III"),
        (Tally(24, 76, 76), "IV"),
        (Tally(20), "I"),
        (Tally(19), "III"),
        (Tally(fn=3), "IV"),
        (Tally(fp=3), "IV"),
        (Tally(tn=100), None),
    ],
)
def test_a_tier_needs_both_the_score_and_enough_true_cases(tally, tier):
    assert tally.tier(RULES) == tier
