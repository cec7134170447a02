"""Adversarial training: the model is pushed against an adversary's gradient.

For each area, the adversary guesses who is in a group from the model's score, among the yeses and
among the noes separately. It learns nothing from a true difference in the mix of areas. It is
refitted at every step, since an adversary that lags behind makes training circle without settling.
"""

import numpy as np
from scipy.optimize import minimize

from triage.nlp.interface import Matrix
from triage.nlp.regression import Problem

_STRENGTH = 4.0
_STEPS = 25
# The adversary's own penalty, as a variance of the scores.
_CAUTION = 0.02


def solve(problem: Problem, members: Matrix) -> list[Matrix]:
    """Start from the plain solution, and descend on its loss less the adversary's."""
    start = np.vstack(problem.solve())
    widths = [block.shape[1] for block in problem.blocks]
    edges = np.cumsum(widths)[:-1]
    penalty = np.repeat(np.array(problem.penalties, np.float32), widths)[:, None]
    wanted, weights = problem.balanced()

    def loss(flat: Matrix) -> tuple[float, Matrix]:
        problem.on_step()
        solution = flat.reshape(start.shape).astype(np.float32)
        parts = zip(problem.blocks, np.split(solution, edges), strict=True)
        scores = problem.offsets + np.sum([block @ part for block, part in parts], axis=0)
        slope = weights * (scores - wanted)
        total = (slope * (scores - wanted)).sum(dtype=float) + (penalty * solution**2).sum()
        for side in (problem.yes, problem.no):
            gain, gradient = adversary(scores, side, members)
            total += _STRENGTH * gain
            slope -= _STRENGTH * gradient  # The reversal.
        downhill = np.vstack([block.T @ slope for block in problem.blocks]) + penalty * solution
        return total / 2, downhill.ravel().astype(float)

    options = {"maxiter": _STEPS, "maxcor": 5}
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options=options)
    return np.split(found.x.reshape(start.shape).astype(np.float32), edges)


def adversary(scores: Matrix, weights: Matrix, members: Matrix) -> tuple[float, Matrix]:
    """How much squared error the best adversary saves, and half its error's gradient by score.

    It has a weighted straight line for each group and area. Each group's error is relative to
    guessing blind, so that a small group counts as much as a large one.
    """
    mass = weights.sum(axis=0) + 1e-6
    centred = scores - (weights * scores).sum(axis=0) / mass
    shares = members.T @ weights / mass
    blind = shares * (1 - shares) + 1 / (1 + mass)
    together = members.T @ (weights * centred)
    slopes = together / ((weights * centred**2).sum(axis=0) + _CAUTION * mass)
    pulls = slopes / blind
    gradient = centred * (slopes * pulls).sum(axis=0) - members @ pulls + (shares * pulls).sum(0)
    return float((together * pulls).sum()), weights * gradient
