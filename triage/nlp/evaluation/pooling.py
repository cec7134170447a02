"""Figures from the folds of a repeated cross-validation. Needs only numpy.

Every run tests the same texts, so runs are not independent samples and more of them must not
narrow an interval. Each text's outcomes are therefore averaged over the runs that tested it, and
the interval comes from resampling texts, a family of duplicates at a time.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from triage.nlp.evaluation.crossvalidation import Arm, reference
from triage.nlp.evaluation.metrics import Bootstrap, Counts, Estimate, Numbers, bootstrap_estimate

MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True)
class ArmResult:
    """Micro averages by measure. `differences` are this arm less `reference`, on the same texts."""

    arm: Arm
    texts: int
    suggestions_per_text: float
    figures: dict[str, Estimate]
    reference: Arm | None
    differences: dict[str, Estimate]


def pool(
    arms: Sequence[Arm], families: Numbers, folds: Iterable[tuple[Numbers, Numbers]]
) -> list[ArmResult]:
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
    resampled, texts = Bootstrap.of_rows(len(distinct)).sums(by_family), int(tested.sum())
    counts = {arm: Counts.unstack(resampled[:, column, :3]) for column, arm in enumerate(arms)}
    results = []
    for arm, offered in zip(arms, resampled[0, :, 3].tolist(), strict=True):
        other = reference(arm, arms)
        differences = _estimates(counts[arm], counts[other]) if other else {}
        results.append(
            ArmResult(arm, texts, offered / texts, _estimates(counts[arm]), other, differences)
        )
    return results


def _estimates(counts: Counts, less: Counts | None = None) -> dict[str, Estimate]:
    return {
        name: bootstrap_estimate(counts.measure(name) - (less.measure(name) if less else 0))
        for name in MEASURES
    }
