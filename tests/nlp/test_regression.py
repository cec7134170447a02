import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import random_array
from sklearn.linear_model import Ridge

from triage.nlp.regression import fit_logistic, fit_ridge


@pytest.mark.parametrize("seed", range(5))
def test_ridge_matches_scikit_learn_for_each_area(seed):
    random = np.random.default_rng(seed)
    dense = random.normal(size=(80, 10)).astype("f4")
    sparse = random_array((80, 30), density=0.1, rng=random, format="csr", dtype="f4")
    targets, weights = random.random((2, 80, 3), dtype="f4")
    ours = np.vstack(fit_ridge([dense, sparse], [1, 4], targets, weights))
    for area in range(3):
        ridge = Ridge(1, fit_intercept=False)
        ridge.fit(np.hstack([dense, sparse.toarray() / 2]), targets[:, area], weights[:, area])
        gap = ours[:, area] * np.repeat([1, 2], [10, 30]) - ridge.coef_
        assert np.linalg.norm(gap) < 0.05 * np.linalg.norm(ridge.coef_)


def test_an_area_with_little_weight_is_solved_as_closely_beside_others_as_alone():
    random = np.random.default_rng(0)
    features, targets = random.normal(size=(80, 40)), random.normal(size=(80, 2)) * [1, 1e-4]
    (together,) = fit_ridge([features], [1], targets, np.ones((80, 2)) * [1, 0.05])
    exact = Ridge(20, fit_intercept=False).fit(features, targets[:, 1]).coef_
    assert np.linalg.norm(together[:, 1] - exact) < 0.02 * np.linalg.norm(exact)


@pytest.mark.parametrize("seed", range(5))
def test_logistic_regression_finds_the_minimum_from_a_bad_start(seed):
    random = np.random.default_rng(seed)
    features = random.normal(size=(500, 3)).astype("f4")
    targets, weights = random.random((2, 500), dtype="f4")
    offsets = 20 * features[:, 0]

    def loss(solution):
        logits = offsets + features @ solution
        return weights @ (np.logaddexp(0, logits) - targets * logits) + solution @ solution / 2

    ours = fit_logistic(features, targets, weights, offsets, penalty=1)
    assert ours == pytest.approx(minimize(loss, np.zeros(3)).x, abs=0.01)
