"""Iterative null-space projection: remove the directions from which a probe can tell a group.

The probe is also told the areas. So it finds only what sets a group apart from other people with
the same problems, and a group that truly brings other problems costs the model nothing.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from triage.nlp.evaluation.metrics import Numbers
from triage.nlp.interface import Matrix
from triage.nlp.regression import Problem, fit_ridge

_MOST_ROUNDS = 8
_PROBE_PENALTY = 1.0
# How far beyond chance a probe must be.
_STANDARD_ERRORS = 3.0


@dataclass(frozen=True)
class _Projected:
    """A block of features less its part along `removed`, with no dense copy of a sparse block."""

    block: Any
    removed: Matrix
    transposed: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        return self.block.shape

    @property
    def T(self) -> "_Projected":
        return replace(self, transposed=True)

    def __matmul__(self, other: Matrix) -> Matrix:
        if self.transposed:
            return self._project(self.block.T @ other)
        return np.asarray(self.block @ self._project(other))

    def _project(self, weights: Matrix) -> Matrix:
        return _unexplained(weights, self.removed)

    def without(self, directions: Matrix) -> "_Projected":
        new = _basis(self._project(directions))
        return _Projected(self.block, np.hstack([self.removed, new]))


def solve(problem: Problem, members: Matrix) -> list[Matrix]:
    """The coefficients lie in the null space already, so predicting needs no projection."""
    areas = np.column_stack([problem.targets, np.ones(len(members), np.float32)])
    explained = _basis(areas)
    surprise = _unexplained(members, explained)
    blocks = [_erase(block, explained, surprise, problem) for block in problem.blocks]
    # The prior reads the first block too, so what it takes from the removed directions is undone.
    removed = blocks[0].removed
    along = problem.blocks[0] @ removed
    taken = np.linalg.lstsq(surprise.T @ along, surprise.T @ problem.offsets, rcond=1e-2)[0]
    first, *rest = replace(problem, blocks=blocks, offsets=problem.offsets - along @ taken).solve()
    return [first - removed @ taken, *rest]


def _erase(block: Any, explained: Matrix, surprise: Matrix, problem: Problem) -> _Projected:
    """Remove nothing for a group that no probe can tell: it would be signal lost to chance."""
    kept = _Projected(block, np.empty((block.shape[1], 0), np.float32))
    told = np.zeros(surprise.shape[1], bool)
    for _ in range(_MOST_ROUNDS):
        directions, succeeded = _probe(kept, explained, surprise, problem)
        if not succeeded.any():
            break
        kept, told = kept.without(directions[:, succeeded]), told | succeeded
    # What is left of the difference in means goes last, so that no linear score differs on average.
    return kept.without(block.T @ surprise[:, told])


def _probe(
    block: _Projected, explained: Matrix, surprise: Matrix, problem: Problem
) -> tuple[Matrix, Numbers]:
    """A direction for each group, and whether each half's probe tells it in the other half."""
    half = (np.arange(len(surprise)) % 2)[:, None] * np.ones_like(surprise)
    weights = np.hstack([half, 1 - half]).astype(np.float32)
    targets = np.tile(surprise, 2)
    penalties = [_PROBE_PENALTY, 0.01]
    found = fit_ridge([block, explained], penalties, targets, weights, problem.on_step)[0]
    guesses = _unexplained(block @ found, explained)
    agreement = np.vstack(np.hsplit(guesses * targets * (1 - weights), 2))
    succeeded = agreement.sum(axis=0) > _STANDARD_ERRORS * np.linalg.norm(agreement, axis=0)
    return np.add(*np.hsplit(found, 2)), succeeded


def _unexplained(columns: Matrix, basis: Matrix) -> Matrix:
    return np.asarray(columns - basis @ (basis.T @ columns))


def _basis(columns: Matrix) -> Matrix:
    """Orthonormal columns with the same span, less what is only rounding error."""
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return np.asarray(left[:, sizes > 1e-4 * sizes.max(initial=1)])
