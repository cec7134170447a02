"""Telling a real gap from noise, by permutation tests that are exact at any group size.

The unit is the request, since the areas of one request succeed or fail together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from triage.nlp.evaluation.metrics import CONFIDENCE, Counts, Numbers, count, ratio

MIN_GROUP = 10
DRAWS = 20_000
_TIE = 1e-9
# A gap that this many draws put well within chance needs no closer look.
FIRST_DRAWS = 500
POWER = 0.8
# Overlooking harm matters more than overlooking an advantage, so it gets more of the allowance.
FOR_WORSE = 0.8

WORSE, BETTER, NO_GAP, TOO_FEW = "worse", "better", "no gap shown", "too few"
# Recall is tested as well as F1, which halves a gap that lies only in what is missed.
TESTED = ("f1", "recall")


@dataclass(frozen=True)
class Finding:
    """A verdict on one group, and the figure in `TESTED` that it rests on, if it shows a gap.

    `detectable` is the gap in each that a group of this size would show 4 times in 5.
    """

    verdict: str = TOO_FEW
    measure: str | None = None
    detectable: tuple[float | None, ...] = (None, None)


class _Test(NamedTuple):
    """Which way a group stands out, in which measure, and the standard error of each gap."""

    p_value: float
    verdict: str
    measure: str
    errors: Numbers


def find_gaps(results: Numbers, members: Numbers, alpha: float) -> list[Finding]:
    """Test each group's `outcomes` against everyone else's.

    If membership has nothing to do with outcomes, the chance that any group at all is called worse
    or better is at most `alpha`. Both sides need `MIN_GROUP` requests, and something to measure:
    a true area or a suggestion.
    """
    sizes = members.sum(axis=0)
    measurable = members[results.any(axis=1)]
    both_sides = measurable.any(axis=0) & ~measurable.all(axis=0)
    tested = np.flatnonzero((np.minimum(sizes, len(results) - sizes) >= MIN_GROUP) & both_sides)
    findings = [Finding()] * len(sizes)
    if not len(tested):
        return findings
    kinds = np.unique(results, axis=0, return_counts=True)
    tests = [_permutation_test(results[members[:, group]], *kinds) for group in tested]
    reach = detectable_errors(alpha, len(tests))
    p_values = holm([test.p_value for test in tests])
    for group, adjusted, test in zip(tested, p_values, tests, strict=True):
        detectable = tuple(min(float(reach * e), 1.0) if e > _TIE else None for e in test.errors)
        if adjusted <= alpha:
            findings[group] = Finding(test.verdict, test.measure, detectable)
        else:
            findings[group] = Finding(NO_GAP, None, detectable)
    return findings


def detectable_errors(alpha: float, groups: int) -> float:
    """The gap, in standard errors, that shows 4 times in 5 when so many groups are tested."""
    normal = NormalDist()
    return normal.inv_cdf(1 - alpha * FOR_WORSE / (len(TESTED) * groups)) + normal.inv_cdf(POWER)


def worse_groups(
    truth: ArrayLike, candidate: ArrayLike, active: ArrayLike, members: ArrayLike
) -> list[int]:
    """The columns of `members` whose F1 is lower under the candidate by more than chance.

    Each group is compared with itself under the active model. Groups with under `MIN_GROUP` judged
    requests are left out. Between equally good models, any is named at most 1 time in 40.
    """
    new, old = outcomes(truth, candidate), outcomes(truth, active)
    judged = ~np.isnan(np.asarray(truth, dtype=float)).all(axis=1)
    inside = np.asarray(members, dtype=bool) & judged[:, None]
    tested = np.flatnonzero(inside.sum(axis=0) >= MIN_GROUP).tolist()
    p_values = [_paired_test(new[inside[:, group]], old[inside[:, group]]) for group in tested]
    return [g for g, p in zip(tested, holm(p_values), strict=True) if p <= (1 - CONFIDENCE) / 2]


def outcomes(truth: ArrayLike, suggested: ArrayLike) -> Numbers:
    """A row per request: its true positives, false positives and false negatives."""
    return np.stack(count(truth, suggested).sum(1).parts[:3], axis=-1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, which control the family-wise error rate. SciPy has only FDR's."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)].tolist()


def _paired_test(new: Numbers, old: Numbers) -> float:
    """How often F1 drops this far when a coin decides which model gave each request's answer."""
    kinds, sizes = np.unique(new - old, axis=0, return_counts=True)
    moved = np.random.default_rng(0).binomial(sizes, 0.5, (DRAWS, len(sizes))) @ kinds
    moved = np.vstack([np.zeros(3), moved])
    # With no true case and no suggestion there is no error, which is as good as can be.
    after, before = (
        np.nan_to_num(Counts.unstack(totals).f1, nan=1)
        for totals in (new.sum(0) - moved, old.sum(0) + moved)
    )
    return p_value(before - after)


def _permutation_test(group: Numbers, kinds: Numbers, sizes: Numbers) -> _Test:
    """How often a random set of requests, as large as the group, stands out as far as it does.

    Requests with the same outcomes are of one kind, so a draw need only say how many it takes of
    each. SciPy's `permutation_test` would shuffle every request for every draw.
    """
    random, total = np.random.default_rng(0), sizes @ kinds
    for draws in (FIRST_DRAWS, DRAWS):
        if len(group) < 10 * len(sizes):
            taken = random.multivariate_hypergeometric(sizes, len(group), draws, method="count")
        else:
            taken = random.multivariate_hypergeometric(sizes, len(group), draws)
        inside = np.vstack([group.sum(axis=0), taken @ kinds])
        gaps, weights = _gaps(inside, total - inside)
        scale = np.sqrt(np.mean((gaps * weights)[1:] ** 2, axis=0))
        scores = np.nan_to_num(ratio(gaps * weights, scale))
        behind = p_value(-scores.min(axis=1)) / FOR_WORSE
        # Missing less is not doing better if it comes with enough wrong suggestions to lower F1.
        ahead = p_value(scores.max(axis=1)) / (1 - FOR_WORSE) if scores[0, 0] > 0 else np.inf
        if min(behind, ahead) > 1 - CONFIDENCE:
            break
    errors = np.nan_to_num(ratio(scale, weights[0]))
    if behind <= ahead:
        return _Test(behind, WORSE, TESTED[scores[0].argmin()], errors)
    return _Test(ahead, BETTER, TESTED[scores[0].argmax()], errors)


def p_value(values: Numbers) -> float:
    """The share of values that reach the first, which is the one observed."""
    return float(np.mean(values >= values[0] - _TIE))


def _gaps(inside: Numbers, outside: Numbers) -> tuple[Numbers, Numbers]:
    """The gaps in `TESTED`, and the root of the number of cases that each effectively rests on."""
    sides = Counts.unstack(inside), Counts.unstack(outside)
    gaps = np.column_stack([sides[0].measure(name) - sides[1].measure(name) for name in TESTED])
    ours, theirs = (np.column_stack([s.tp + s.errors(name) for name in TESTED]) for s in sides)
    return np.nan_to_num(gaps), np.sqrt(np.nan_to_num(ratio(ours * theirs, ours + theirs)))
