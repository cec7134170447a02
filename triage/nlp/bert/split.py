"""Which labels a run learns from, and which decide when it stops."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from triage.core.errors import ModelError
from triage.nlp.bert.settings import Settings
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.interface import Matrix, TrainingData

MIN_TEXTS = 20


@dataclass(frozen=True)
class Split:
    """Row numbers for each side, and the targets to use for every row.

    `learned` is False for an area that lacks either a yes or a no among the training rows.
    """

    training: NDArray[np.intp]
    validation: NDArray[np.intp]
    targets: Matrix
    learned: NDArray[np.bool_]

    def base_rates(self) -> Matrix:
        """How often each area applies in training, smoothed so that none is 0 or 1."""
        targets = self.targets[self.training]
        return (np.nansum(targets, axis=0) + 0.01) / ((~np.isnan(targets)).sum(axis=0) + 1)


def split(data: TrainingData, settings: Settings) -> Split:
    """Set aside a share of the labelled texts, keeping duplicates on one side."""
    targets = np.array(data.targets, dtype=np.float32)
    rows = np.flatnonzero(_judged(targets))
    # With as many folds as texts, each family of duplicates gets a number of its own.
    families = assign_folds([data.texts[int(row)] for row in rows], len(rows) or 1, settings.seed)
    distinct = len(set(families))
    if distinct < MIN_TEXTS:
        raise _too_few(f"at least {MIN_TEXTS} different labelled texts, and there are {distinct}")
    aside = families < max(1, round(settings.validation_share * distinct))
    training, validation = rows[~aside], rows[aside]
    if data.validation_targets is not None:
        targets[validation] = data.validation_targets[validation]

    # An area that was only ever judged to apply would be learned as applying to everyone.
    learned = np.asarray((targets[training] > 0).any(0) & (targets[training] < 1).any(0))
    targets[:, ~learned] = np.nan
    if not _judged(targets[validation]).any():
        raise _too_few("an area with both yes and no labels, and some of them for validation")
    return Split(training[_judged(targets[training])], validation, targets, learned)


def _judged(targets: Matrix) -> NDArray[np.bool_]:
    return np.asarray((~np.isnan(targets)).any(axis=1))


def _too_few(need: str) -> ModelError:
    return ModelError(f"Fine-tuning needs {need}. The fast recipe works with few labels or none.")
