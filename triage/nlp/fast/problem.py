"""The regression that one fold's labels pose. Debiasing solves it in other ways."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triage.nlp.fast.regression import fit_ridge
from triage.nlp.interface import Matrix

# At 1, an area's yeses would weigh as much in all as its noes.
_BALANCE = 0.7


@dataclass(frozen=True)
class Problem:
    """Find coefficients for `blocks` which, added to `offsets`, score yeses 1 and noes 0.

    `rows` marks these texts among all the training texts. The first block is their embeddings.
    `yes` and `no` are how much each cell counts as either. `on_step` is to be called often.
    """

    rows: NDArray[np.bool_]
    blocks: Sequence[Any]
    penalties: Sequence[float]
    offsets: Matrix
    yes: Matrix
    no: Matrix
    on_step: Callable[[], None]

    @property
    def targets(self) -> Matrix:
        return np.asarray(self.yes / (self.yes + self.no + 1e-12))

    @property
    def share(self) -> Matrix:
        """Each area's share of yeses, which is never 0 or 1."""
        return np.asarray((self.yes.sum(axis=0) + 1) / ((self.yes + self.no).sum(axis=0) + 2))

    def balanced(self) -> tuple[Matrix, Matrix]:
        """Each cell's target and weight, once rare areas have their extra weight."""
        yes = self.yes * (2 * self.share) ** -_BALANCE
        no = self.no * (2 - 2 * self.share) ** -_BALANCE
        return yes / (yes + no + 1e-12), yes + no

    def solve(self) -> list[Matrix]:
        """There is no intercept, so a text unlike any that was labelled keeps its prior score."""
        targets, weights = self.balanced()
        return fit_ridge(self.blocks, self.penalties, targets - self.offsets, weights, self.on_step)


Remedy = Callable[[Problem], list[Matrix]]
