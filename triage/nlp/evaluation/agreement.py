"""How far annotators agree.

Both functions take a row per annotation, sorted by text: `texts` numbers the text of each, and
`chosen` and `judged` have a column per area.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triage.nlp.interface import Matrix

Flags = NDArray[np.bool_]
Numbers = NDArray[np.intp]


class Alpha(NamedTuple):
    overall: float
    per_area: Matrix


def alpha(texts: Numbers, chosen: Flags, judged: Flags) -> Alpha:
    """Krippendorff's alpha: 1 for full agreement, 0 for chance, NaN where nothing varies.

    Per area, each text is a unit and each judgement a yes or a no. Overall, the distance between
    two annotations is the number of areas that they differ on, so that the many areas which
    nobody chose cannot raise it.
    """
    yes, asked = _totals(texts, chosen), _totals(texts, judged)
    pairable = asked > 1
    observed = (yes * (asked - yes) / np.maximum(asked - 1, 1)).sum(axis=0)
    all_yes, all_asked = (yes * pairable).sum(axis=0), (asked * pairable).sum(axis=0)
    expected = all_yes * (all_asked - all_yes) / np.maximum(all_asked - 1, 1)
    with np.errstate(invalid="ignore"):
        return Alpha(float(1 - observed.sum() / expected.sum()), 1 - observed / expected)


def with_others(texts: Numbers, chosen: Flags, judged: Flags, annotators: Numbers) -> Matrix:
    """For annotators 0, 1, ...: the F1 of their choices against each co-annotator's, pooled.

    It is NaN for one who has shared no text.
    """
    row = np.unique(texts, return_inverse=True)[1]
    all_yes, all_asked = _totals(texts, chosen), _totals(texts, judged)
    both, either = np.zeros(len(texts)), np.zeros(len(texts))
    for area in range(chosen.shape[1]):
        mine, others = chosen[:, area], all_yes[row, area] - chosen[:, area]
        both += mine * others
        either += mine * (all_asked[row, area] - 1) + judged[:, area] * others
    with np.errstate(invalid="ignore"):
        return 2 * np.bincount(annotators, both) / np.bincount(annotators, either)


def _totals(texts: Numbers, flags: Flags) -> NDArray[np.int64]:
    starts = np.unique(texts, return_index=True)[1]
    totals = np.zeros((len(starts), flags.shape[1]), np.int64)
    for area in range(flags.shape[1]):
        totals[:, area] = np.add.reduceat(flags[:, area], starts, dtype=np.int64)
    return totals
