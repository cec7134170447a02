"""The methods on made-up vectors, where what a group's sign should count for is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from triage.core.errors import ModelError
from triage.nlp import debiasing
from triage.nlp.debiasing.adversarial import adversary
from triage.nlp.debiasing.reweight import balance
from triage.nlp.regression import Problem

each_method = pytest.mark.parametrize("method", debiasing.METHODS)
SIGN = 3


def service(sign=0.6, size=600):
    """Most of the group is in area 0. Both blocks hold the area, with noise, and its sign."""
    random = np.random.default_rng(0)
    yes = np.eye(3, dtype="f4")[random.integers(3, size=size)]
    members = (random.random(size) < np.where(yes[:, 0], 0.6, 0.04))[:, None]
    clean = np.hstack([0.4 * yes, sign * members, np.ones((size, 1)), np.zeros((size, 30))])
    dense, sparse = (
        (clean + random.normal(0, 1, clean.shape) * np.repeat([0.3, 0.02], [3, 32])).astype("f4")
        for _ in range(2)
    )
    blocks = [dense, csr_array(sparse), csr_array((size, 0), dtype="f4")]
    rows, prior = np.ones(size, bool), 0.2 * dense[:, [SIGN]] * np.eye(3, dtype="f4")[0]
    return Problem(rows, blocks, [2.5, 4, 10], prior, yes, 1 - yes, lambda: None), members


def scores(problem, solution):
    return problem.offsets + sum(b @ s for b, s in zip(problem.blocks, solution, strict=True))


def head_start(problem, members, solution):
    """How much higher the group scores for area 0 than others do, where it does not apply."""
    score, elsewhere = scores(problem, solution)[:, 0], problem.no[:, 0] == 1
    return score[elsewhere & members[:, 0]].mean() - score[elsewhere & ~members[:, 0]].mean()


@each_method
def test_a_groups_sign_stops_counting_in_every_block_and_in_the_prior(method):
    problem, members = service()
    plain = head_start(problem, members, problem.solve())
    assert plain > 0.25
    assert (
        abs(head_start(problem, members, debiasing.debiaser(method, members)(problem))) < plain / 3
    )


@each_method
def test_a_true_difference_in_the_mix_of_areas_is_kept(method):
    problem, members = service(sign=0)
    chosen = scores(problem, debiasing.debiaser(method, members)(problem)).argmax(axis=1)
    plain, truth = scores(problem, problem.solve()).argmax(axis=1), problem.yes.argmax(axis=1)
    assert (chosen == truth).mean() > (plain == truth).mean() - 0.03
    assert (chosen[members[:, 0]] == 0).mean() > 0.65


@each_method
def test_small_and_repeated_groups_and_an_area_with_no_yes_do_no_harm(method):
    problem, members = service()
    problem = replace(problem, yes=problem.yes * np.float32([1, 1, 0]))
    small = np.arange(len(members))[:, None] < debiasing.FEWEST_TEXTS - 1
    alone = debiasing.debiaser(method, members)(problem)
    beside = debiasing.debiaser(method, np.hstack([small, members, ~small]))(problem)
    assert all(map(np.array_equal, alone, beside))
    twice = debiasing.debiaser(method, np.hstack([members, members, ~members]))(problem)
    assert all(np.isfinite(part).all() and part.dtype == "f4" for part in twice)


@pytest.mark.parametrize("members", [None, np.zeros((50, 0), bool), np.eye(50, dtype=bool)])
def test_no_usable_group_is_refused(members):
    assert debiasing.debiaser("none", members) is None
    with pytest.raises(ModelError, match="at least 20 labelled texts"):
        debiasing.debiaser("reweight", members)


@pytest.mark.parametrize("method", ["comparison", ["reweight"], None])
def test_an_unknown_method_is_refused(method):
    with pytest.raises(ModelError, match="must be one of none, reweight"):
        debiasing.debiaser(method, service()[1])


@pytest.mark.parametrize("seed", range(5))
def test_reweighting_evens_out_overlapping_groups_and_keeps_each_areas_totals(seed):
    random = np.random.default_rng(seed)
    members = (random.random((800, 3)) < 0.3).astype("f4")
    yes = random.random((800, 4)) * (random.random((800, 4)) < 0.2 + 0.3 * members[:, :1])
    for old, new in zip((yes, 1 - yes), balance(yes, 1 - yes, members), strict=True):
        np.testing.assert_allclose(new.sum(axis=0), old.sum(axis=0), rtol=1e-4)
        shares = members.T @ new / new.sum(axis=0)
        assert np.abs(shares - members.mean(axis=0)[:, None]).max() < 0.002


def test_the_adversarys_gradient_is_that_of_its_error():
    random = np.random.default_rng(0)
    given, weights, step = random.random((3, 60, 4))
    members = (random.random((60, 2)) < given[:, :2]).astype(float)
    up, down = (adversary(given + by * step, weights, members)[0] for by in (1e-5, -1e-5))
    half_gradient = adversary(given, weights, members)[1]
    assert (down - up) / 2e-5 == pytest.approx(2 * (half_gradient * step).sum(), rel=1e-3)
