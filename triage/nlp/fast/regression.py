"""Ridge and logistic regression on SciPy's solvers, which are imported only to fit.

scikit-learn's `LogisticRegression` takes no offset or soft target. Its `Ridge` takes no weight per
cell, and fitting one for each area makes training three times as slow.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from triage.nlp.interface import Matrix

_MAX_ITERATIONS = 100
_TOLERANCE = 0.01


def sigmoid(logits: Matrix) -> Matrix:
    """Importing `scipy.special.expit` would slow the start of `classify`."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logits))


def fit_ridge(
    blocks: Sequence[Any],
    penalties: Sequence[float],
    targets: Matrix,
    weights: Matrix,
    on_step: Callable[[], None] = lambda: None,
) -> list[Matrix]:
    """Weighted ridge coefficients for each block of features, dense or sparse.

    Each column of `targets` is its own problem. Conjugate gradients solve them as one system, so
    all share each matrix product, and time and memory grow in step with the rows.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    widths = [block.shape[1] for block in blocks]
    edges, shape = np.cumsum(widths)[:-1], (sum(widths), targets.shape[1])
    penalty = np.repeat(np.array(penalties, np.float32), widths)[:, None]

    def correlate(cells: Matrix) -> Matrix:
        on_step()
        return np.vstack([block.T @ (weights * cells) for block in blocks])

    def normal_equations(flat: Matrix) -> Matrix:
        parts = zip(blocks, np.split(flat.reshape(shape), edges), strict=True)
        fitted = np.sum([block @ part for block, part in parts], axis=0)
        return correlate(fitted) + penalty * flat.reshape(shape)

    right = correlate(targets)
    # At one scale, a column with few labels is solved as closely as one with many.
    scale = np.linalg.norm(right, axis=0) + 1e-12
    system = LinearOperator((right.size, right.size), normal_equations, dtype=right.dtype)
    solution, _ = cg(system, (right / scale).ravel(), rtol=_TOLERANCE, maxiter=_MAX_ITERATIONS)
    return np.split(solution.reshape(shape) * scale, edges)


def fit_logistic(
    features: Matrix, targets: Matrix, weights: Matrix, offsets: Matrix, penalty: float
) -> Matrix:
    """Coefficients for a few features, whose products add to `offsets`, with an L2 `penalty`."""
    start = np.zeros(features.shape[1])
    if not len(features):  # With no labels, `classify` need not wait for the import.
        return start.astype(np.float32)
    from scipy.optimize import minimize

    inputs = features.astype(float)

    def loss(coefficients: Matrix) -> tuple[float, Matrix]:
        logits = offsets + inputs @ coefficients
        cross_entropy = weights @ (np.logaddexp(0, logits) - targets * logits)
        gradient = (weights * (sigmoid(logits) - targets)) @ inputs + penalty * coefficients
        return cross_entropy + penalty / 2 * coefficients @ coefficients, gradient

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B").x, np.float32)
