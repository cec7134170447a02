"""A threshold for each area, learned from predictions on texts that a fit did not learn from."""

import numpy as np

from triage.nlp.evaluation.metrics import count
from triage.nlp.interface import THRESHOLD, Matrix

# Nearest the usual threshold first, so that it wins a tie.
_CANDIDATES = np.array(sorted(np.arange(1, 20) / 20, key=lambda value: abs(value - THRESHOLD)))
MIN_CASES = 5


def learn_thresholds(truth: Matrix, probabilities: Matrix) -> Matrix:
    """The threshold with the best F1 in each area. A NaN in either matrix leaves that cell out.

    An area with fewer than `MIN_CASES` of yes or of no keeps the usual threshold.
    """
    truth = np.where(np.isnan(probabilities), np.nan, truth)
    scores = [count(truth, probabilities >= candidate).sum(0).f1 for candidate in _CANDIDATES]
    enough = np.minimum((truth == 1).sum(axis=0), (truth == 0).sum(axis=0)) >= MIN_CASES
    return np.where(enough, _CANDIDATES[np.nan_to_num(scores).argmax(axis=0)], THRESHOLD)
