"""Learning from labels. One head is fitted per fold, and the model is their mean.

So every training text gets an honest prediction from the head that never saw it. Calibration
learns from those, and reports read them, at no further cost.
"""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from triage.core.progress import Progress, silent
from triage.nlp.fast.features import Features
from triage.nlp.fast.head import Head
from triage.nlp.fast.prior import Prior, prior_logits
from triage.nlp.fast.problem import Problem, Remedy
from triage.nlp.fast.regression import fit_logistic, sigmoid
from triage.nlp.interface import Matrix

FOLDS = 5
_MEANING_PENALTY = 2.5
_WORD_PENALTY = 4.0
_TOPIC_PENALTY = 10.0
_CALIBRATION_PENALTY = 0.3
# An area applies to a text if its weight there is at least this.
_APPLIES = 0.5
# A cell that was not judged holds the prior's guess, with at least this share of a label's weight.
_GUESS_WEIGHT = 0.02
# How many yeses a description and an example are each worth when labels compete with the prior.
_DESCRIPTION_WORTH = 2.0
_EXAMPLE_WORTH = 0.3


@dataclass(frozen=True)
class Fit:
    """`held_out` is NaN throughout unless evaluation was asked for."""

    head: Head
    calibration: Matrix
    held_out: Matrix


@dataclass(frozen=True)
class _Lessons:
    """Rows to learn from, with a target and a weight in every cell."""

    features: Features
    similarities: Matrix
    targets: Matrix
    weights: Matrix
    judged: NDArray[np.bool_]

    def select(self, rows: NDArray[np.bool_]) -> "_Lessons":
        cells = self.similarities[rows], self.targets[rows], self.weights[rows], self.judged[rows]
        return _Lessons(self.features.select(rows), *cells)


def fit(
    prior: Prior,
    features: Features,
    targets: Matrix,
    folds: NDArray[np.intp],
    *,
    remedy: Remedy | None = None,
    evaluate: bool = True,
    progress: Progress = silent,
) -> Fit:
    """`folds` gives each row a number below `FOLDS`. A `remedy` sees one fit's rows at a time."""
    lessons = _lessons(prior, features, targets)
    heads, checks = [], []
    for fold in range(FOLDS):
        tell = partial(progress, "Learning from labels", fold, FOLDS)
        rows = folds != fold
        problem = _pose(lessons.select(rows), rows, tell)
        heads.append(_fit_head(prior, problem, lessons.judged[rows], remedy or Problem.solve))
        checks.append(_cells(prior, heads[fold], lessons.select(folds == fold)))

    held_out = np.full(targets.shape, np.nan, np.float32)
    for fold in range(FOLDS if evaluate else 0):
        progress("Predicting held-out texts", fold, FOLDS)
        calibration = _calibrate(checks[:fold] + checks[fold + 1 :])
        rows = folds == fold
        held_out[rows] = heads[fold].probabilities(prior, calibration, features.select(rows))
    mean = Head(*(np.mean(field, axis=0) for field in zip(*map(astuple, heads), strict=True)))
    return Fit(mean, _calibrate(checks), held_out)


def _lessons(prior: Prior, features: Features, targets: Matrix) -> _Lessons:
    similarities = prior.similarities(features.meanings)
    judged = ~np.isnan(targets)
    filled = np.where(judged, targets, sigmoid(prior_logits(similarities))).astype(np.float32)
    # Where nobody has said no, guesses must stand in, or the area would apply to everything.
    guess_weights = np.maximum(_GUESS_WEIGHT, 1 / (1 + np.nansum(1 - targets, axis=0)))
    weights = np.where(judged, 1, guess_weights).astype(np.float32)
    return _Lessons(features, similarities, filled, weights, judged)


def _pose(lessons: _Lessons, rows: NDArray[np.bool_], on_step: Callable[[], None]) -> Problem:
    blocks = [lessons.features.meanings, lessons.features.words, lessons.features.topics]
    penalties = [_MEANING_PENALTY, _WORD_PENALTY, _TOPIC_PENALTY]
    yes, no = lessons.weights * lessons.targets, lessons.weights * (1 - lessons.targets)
    return Problem(rows, blocks, penalties, lessons.similarities, yes, no, on_step)


def _fit_head(prior: Prior, problem: Problem, judged: NDArray[np.bool_], solve: Remedy) -> Head:
    meanings, words, topics = solve(problem)
    # Labels teach an area only as much as the scarcer of its yeses and noes allows.
    yeses, noes = (problem.yes * judged).sum(axis=0), problem.no.sum(axis=0)
    support = yeses * noes / (yeses + noes + 1e-6)
    trust = support / (support + _DESCRIPTION_WORTH + _EXAMPLE_WORTH * prior.example_counts)
    return Head(meanings, words, topics, trust, np.log(problem.share / (1 - problem.share)))


def _cells(prior: Prior, head: Head, unseen: _Lessons) -> tuple[Matrix, ...]:
    """The signals, targets, weights and offsets that calibration learns from, a row per cell."""
    evidence = head.evidence(prior, unseen.features.meanings, head.context(unseen.features))
    width = evidence.signals.shape[-1]
    signals = (evidence.signals * evidence.trust[:, None]).reshape(-1, width)
    offsets = evidence.logits(np.zeros(width, np.float32))
    # A probability is the chance that the area applies, not the share of annotators who choose it.
    applies = np.where(unseen.judged, unseen.targets >= _APPLIES, unseen.targets)
    return signals, applies.ravel(), unseen.weights.ravel(), offsets.ravel()


def _calibrate(checks: Sequence[tuple[Matrix, ...]]) -> Matrix:
    signals, targets, weights, offsets = map(np.concatenate, zip(*checks, strict=True))
    return fit_logistic(signals, targets, weights, offsets, _CALIBRATION_PENALTY)
