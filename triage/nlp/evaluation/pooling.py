"""Figures from the folds of a repeated cross-validation. Needs only numpy.

Every run tests the same texts, so runs are not independent samples and more of them must not
narrow an interval. Each text's outcomes are therefore averaged over the runs that tested it, and
the interval comes from resampling texts, a family of duplicates at a time.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from triage.nlp.evaluation.crossvalidation import Arm, reference
from triage.nlp.evaluation.metrics import Counts, Estimate, Numbers, estimate, resampled_sums

MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class Result:
    """Micro averages by measure. `differences` are this arm less `reference`, on the same texts."""

    arm: Arm
    texts: int
    suggestions_per_text: float
    figures: dict[str, Estimate]
    reference: Arm | None
    differences: dict[str, Estimate]


def pool(
    arms: Sequence[Arm], families: Numbers, folds: Iterable[tuple[Numbers, Numbers]]
) -> list[Result]:
    """A result for each arm, or none if no text was tested.

    `families` has a number per text, shared by duplicates. Each fold is the rows that it tested
    and what `score_fold` gave for them.
    """
    sums, times = np.zeros((len(families), len(arms), 4)), np.zeros(len(families))
    for rows, outcomes in folds:
        sums[rows] += outcomes
        times[rows] += 1
    tested = times > 0
    if not tested.any():
        return []
    distinct, family = np.unique(families[tested], return_inverse=True)
    by_family = np.zeros((len(distinct), len(arms), 4))
    np.add.at(by_family, family, sums[tested] / times[tested, None, None])
    totals = by_family.sum(axis=0)
    # The first row is the sample itself, and the rest are its resamples.
    tp, fp, fn, _ = np.moveaxis(np.concatenate([[totals], resampled_sums(by_family)]), -1, 0)
    counts, texts = Counts(tp, fp, fn, np.zeros_like(tp)), int(tested.sum())
    values = {arm: counts[:, column] for column, arm in enumerate(arms)}
    results = []
    for arm, offered in zip(arms, totals[:, 3].tolist(), strict=True):
        other = reference(arm, arms)
        differences = _estimates(values[arm], values[other]) if other else {}
        results.append(
            Result(arm, texts, offered / texts, _estimates(values[arm]), other, differences)
        )
    return results


def _estimates(counts: Counts, less: Counts | None = None) -> dict[str, Estimate]:
    values = {m: getattr(counts, m) - (getattr(less, m) if less else 0) for m in MEASURES}
    return {measure: estimate(value[0], value[1:]) for measure, value in values.items()}
