"""Reweighting: each group gets the same share of an area's yeses as of its noes.

Signs of the group then say nothing about the area. Groups overlap, so they are balanced in turn,
over and over, as survey weights are raked.
"""

from dataclasses import replace

import numpy as np

from triage.nlp.interface import Matrix
from triage.nlp.regression import Problem

_ROUNDS = 10
# No label counts for more than this many, or less than one over it.
_LIMIT = 20.0


def solve(problem: Problem, members: Matrix) -> list[Matrix]:
    yes, no = balance(problem.yes, problem.no, members)
    return replace(problem, yes=yes, no=no).solve()


def balance(yes: Matrix, no: Matrix, members: Matrix) -> tuple[Matrix, Matrix]:
    """New weights for each cell's yes and no. Each area keeps its total of both."""
    shares = members.T @ (yes + no) / ((yes + no).sum(axis=0) + 1e-6)
    return _rake(yes, members, shares), _rake(no, members, shares)


def _rake(weights: Matrix, members: Matrix, shares: Matrix) -> Matrix:
    total, factors = weights.sum(axis=0), np.ones_like(weights)
    for _ in range(_ROUNDS):
        for inside, share in zip(members.T, shares, strict=True):
            sides = np.stack([1 - inside, inside])
            wanted = np.stack([1 - share, share]) * total
            factors *= sides.T @ ((wanted + 1e-6) / (sides @ (weights * factors) + 1e-6))
            factors = factors.clip(1 / _LIMIT, _LIMIT)
    raked = weights * factors
    return np.asarray(raked * (total + 1e-6) / (raked.sum(axis=0) + 1e-6))
