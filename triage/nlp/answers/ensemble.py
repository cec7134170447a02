"""A trained ranker that weighs all the measures of `matching` against one another.

It is a softmax over a question's candidates and one more option, "none of these".
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from triage.nlp.answers.candidates import Candidates
from triage.nlp.interface import Matrix

_PENALTIES = (1, 0.1, 0.03, 0.01, 0.003, 0.001)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """`weights` has one for each measure, and then the score of "none of these"."""

    mean: Matrix
    scale: Matrix
    weights: Matrix

    def probabilities(self, candidates: Candidates, measures: Matrix) -> Matrix:
        """Each row's probability of being its question's right answer."""
        return np.exp(
            _ConditionalLogit(candidates, measures, self).log_probabilities(self.weights)[0]
        )


def fit(
    train: Candidates, train_measures: Matrix, dev: Candidates, dev_measures: Matrix
) -> Ensemble:
    """Learn from `train`, with the penalty on large weights that predicts `dev` best."""
    spread = np.concatenate([train_measures[r] - train_measures[r].mean(0) for r in train.groups])
    # What never differs between a question's candidates is left out, not magnified.
    scale = np.where(spread.std(axis=0) > 1e-6, spread.std(axis=0), np.inf)
    start = Ensemble(train_measures.mean(axis=0), scale, np.zeros(scale.size + 1))
    training, validation = (
        _ConditionalLogit(train, train_measures, start),
        _ConditionalLogit(dev, dev_measures, start),
    )
    fits = [
        minimize(training.loss, start.weights, args=(penalty,), jac=True, method="L-BFGS-B").x
        for penalty in _PENALTIES
    ]
    return Ensemble(start.mean, scale, min(fits, key=lambda w: validation.loss(w, 0)[0]))


class _ConditionalLogit:
    def __init__(self, candidates: Candidates, measures: Matrix, model: Ensemble) -> None:
        self.candidates, self.count = candidates, len(candidates.groups)
        self.inputs = ((measures - model.mean) / model.scale).reshape(len(candidates), -1)
        self.group = np.zeros(len(candidates), dtype=np.intp)
        for number, rows in enumerate(candidates.groups):
            self.group[rows] = number

    def log_probabilities(self, weights: Matrix) -> tuple[Matrix, Matrix]:
        """Of each row, and of "none of these" for each question."""
        scores, totals = self.inputs @ weights[:-1], np.full(self.count, weights[-1])
        np.logaddexp.at(totals, self.group, scores)
        return scores - totals[self.group], weights[-1] - totals

    def loss(self, weights: Matrix, penalty: float) -> tuple[float, Matrix]:
        """Cross-entropy and its gradient. Several right answers share their question's weight."""
        truth = self.candidates.truth
        right = np.bincount(self.group, weights=truth)
        targets, targets_none = truth / np.maximum(right, 1)[self.group], right == 0
        rows, none = self.log_probabilities(weights)
        loss = -(targets @ rows + targets_none @ none) / self.count
        gradient = (np.exp(rows) - targets) @ self.inputs / self.count + 2 * penalty * weights[:-1]
        gradient_none = (np.exp(none) - targets_none).mean()
        return float(loss + penalty * weights[:-1] @ weights[:-1]), np.append(
            gradient, gradient_none
        )
