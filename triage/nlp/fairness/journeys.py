"""Whether a service treats some people worse than others, from their request to its outcome.

Each set of requests is compared with the other requests in the same stratum, such as an area at one
urgency. The test permutes membership within strata, so it holds at any size. A wait is scored by
its log-rank, which lets those who are still waiting count for as long as they have waited.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from triage.nlp.evaluation.metrics import CONFIDENCE, Estimate, Numbers, ratio, wilson
from triage.nlp.fairness.disclosure import publishable
from triage.nlp.fairness.significance import (
    BETTER,
    DRAWS,
    FIRST_DRAWS,
    FOR_WORSE,
    MIN_GROUP,
    NO_GAP,
    POWER,
    TOO_FEW,
    WORSE,
    holm,
    p_value,
)

# Every set and measure shares this allowance, so under 1 report in 20 raises any false alarm.
ALPHA = 0.04
# Scores are rounded to this, so that a draw need only say how many it takes of each kind.
_STEP = 0.25
# With more variance than this, a sum of scores has so many terms that Pearson's curve with its
# exact first three moments stands in for the draws.
_MOST_DRAWN = 25
_NO_FIGURE = Estimate(None, None, None)


@dataclass(frozen=True)
class Measure:
    """For each request, 1 or 0, or how long it waited. NaN where the measure does not apply.

    A wait has `ended`, which is False for those still waiting. `more_is` says which verdict a
    higher value deserves. Without one, the figures are given and not tested.
    """

    values: Numbers
    more_is: str | None = WORSE
    ended: Numbers | None = None

    def __getitem__(self, rows: Numbers) -> "Measure":
        ended = None if self.ended is None else self.ended[rows]
        return replace(self, values=self.values[rows], ended=ended)


@dataclass(frozen=True)
class Result:
    """One set on one measure. A figure is a share, or a median wait. A hidden set has none.

    `expected` is the others' figure, had they the set's own mix of strata. `detectable` is the gap
    that a set of this size would show 4 times in 5: a difference of shares, or a ratio of waits.
    """

    verdict: str | None = TOO_FEW
    requests: int | None = None
    waiting: int | None = None
    figure: Estimate = _NO_FIGURE
    others: Estimate = _NO_FIGURE
    expected: float | None = None
    detectable: float | None = None


@dataclass(frozen=True)
class _Test:
    p_value: float
    verdict: str
    error: float


def compare(
    measures: Mapping[str, Measure], sets: Numbers, strata: Numbers, shown: Numbers
) -> dict[str, list[Result]]:
    """A result for each measure and each column of `sets`. Only those `shown` can have figures."""
    strata = np.unique(strata, return_inverse=True)[1].ravel()
    results, tests = {}, {}
    for name, whole in measures.items():
        applies = ~np.isnan(whole.values)
        measure, inside, stratum = whole[applies], sets[applies], strata[applies]
        results[name] = _figures(measure, inside, stratum, shown)
        scores = _scores(measure, stratum)
        for column, members in enumerate(inside.T):
            if measure.more_is and (test := _test(measure, scores, members, stratum)):
                tests[name, column] = test
    normal = NormalDist()
    reach = normal.inv_cdf(1 - ALPHA * FOR_WORSE / max(len(tests), 1)) + normal.inv_cdf(POWER)
    adjusted = holm([test.p_value for test in tests.values()]) if tests else []
    for ((name, column), test), p in zip(tests.items(), adjusted, strict=True):
        result, gap = results[name][column], reach * test.error
        gap = min(gap, 1.0) if measures[name].ended is None else float(np.exp(min(gap, 5)))
        results[name][column] = replace(
            result,
            verdict=test.verdict if p <= ALPHA else NO_GAP,
            detectable=gap if result.requests and test.error else None,
        )
    return results


def _test(measure: Measure, scores: Numbers, members: Numbers, strata: Numbers) -> _Test | None:
    """None if too few requests, on either side, have a like request on the other."""
    sizes, taken = np.bincount(strata), np.bincount(strata, members).astype(int)
    mixed = (taken > 0) & (taken < sizes)
    if min(taken[mixed].sum(), (sizes - taken)[mixed].sum()) < MIN_GROUP:
        return None
    centred = scores - np.nan_to_num(ratio(np.bincount(strata, scores), sizes))[strata]
    weights = np.nan_to_num(ratio(taken * (sizes - taken), sizes))
    variance = weights @ (np.bincount(strata, centred**2) / np.maximum(sizes - 1, 1))
    if variance < 1e-9:
        return _Test(1.0, NO_GAP, 0.0)
    observed, deviation = centred[members].sum(), float(np.sqrt(variance))
    error = deviation / weights.sum() if measure.ended is None else 1 / deviation
    verdict = WORSE if (observed > 0) == (measure.more_is == WORSE) else BETTER
    if variance < _MOST_DRAWN:
        tail = _drawn_tail(observed, centred, strata, taken * mixed)
    else:
        from scipy.stats import pearson3

        cubes = np.bincount(strata, centred**3) / np.maximum((sizes - 1) * (sizes - 2), 1)
        skew = (weights * (sizes - 2 * taken)) @ cubes / deviation**3
        tail = pearson3.sf(abs(observed) / deviation, np.sign(observed) * skew)
    return _Test(float(tail) / (FOR_WORSE if verdict == WORSE else 1 - FOR_WORSE), verdict, error)


def _drawn_tail(observed: float, centred: Numbers, strata: Numbers, taken: Numbers) -> float:
    """How often as many requests, drawn by chance from each stratum, lie as far out."""
    random = np.random.default_rng(0)
    for draws in (FIRST_DRAWS, DRAWS):
        sums = np.zeros(draws)
        for stratum in np.flatnonzero(taken):
            kinds, counts = np.unique(centred[strata == stratum], return_counts=True)
            sums += random.multivariate_hypergeometric(counts, taken[stratum], draws) @ kinds
        if (tail := p_value(np.sign(observed) * np.append(observed, sums))) > ALPHA:
            break
    return tail


def _scores(measure: Measure, strata: Numbers) -> Numbers:
    """A wait's is the number of endings expected of it by then, in its stratum, less its own."""
    if measure.ended is None:
        return measure.values
    scores = -measure.ended.astype(float)
    order = np.argsort(strata, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        _, place, hazard = _hazard(measure[rows], np.ones(len(rows)))
        scores[rows] += np.cumsum(hazard)[place]
    return np.round(scores / _STEP) * _STEP


def _hazard(waits: Measure, weights: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Each distinct wait, each request's among them, and the share of those left that end then."""
    times, place = np.unique(waits.values, return_inverse=True)
    left = np.cumsum(np.bincount(place, weights)[::-1])[::-1]
    return times, place, np.nan_to_num(ratio(np.bincount(place, weights * waits.ended), left))


def _figure(measure: Measure, weights: Numbers) -> float:
    """A weighted share, or Kaplan and Meier's median, which is NaN until half have ended.

    SciPy's estimate takes no weights.
    """
    if not weights.sum():
        return np.nan
    if measure.ended is None:
        return float(np.average(measure.values, weights=weights))
    times, _, hazard = _hazard(measure, weights)
    return _first_at_half(times, np.cumprod(1 - hazard))


def _first_at_half(times: Numbers, still_waiting: Numbers) -> float:
    reached = np.flatnonzero(still_waiting <= 0.5 + 1e-9)
    return float(times[reached[0]]) if len(reached) else np.nan


def _estimate(measure: Measure, value: float) -> Estimate:
    """In Wilson's interval, or in Brookmeyer and Crowley's for a median."""
    if measure.ended is None:
        return Estimate(value, *wilson(float(measure.values.sum()), len(measure.values)))
    times, place, hazard = _hazard(measure, np.ones(len(measure.values)))
    left = np.cumsum(np.bincount(place)[::-1])[::-1]
    waiting = np.cumprod(1 - hazard)
    greenwood = np.cumsum(np.nan_to_num(ratio(hazard, left * (1 - hazard))))
    reach = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * waiting * np.sqrt(greenwood)
    ends = (_first_at_half(times, waiting + side * reach) for side in (-1, 1))
    return Estimate(*map(_known, (value, *ends)))


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _figures(measure: Measure, sets: Numbers, strata: Numbers, shown: Numbers) -> list[Result]:
    """Those of each set that is safe to publish. fairlearn splits the requests for each."""
    from fairlearn.metrics import MetricFrame

    results = [Result(TOO_FEW if measure.more_is else None)] * sets.shape[1]
    happened = np.count_nonzero(measure.values if measure.ended is None else measure.ended)
    # Whoever knows the few requests that something happened to would learn their groups.
    if 0 < happened < MIN_GROUP:
        return results
    rows = np.arange(len(sets))
    for column in np.flatnonzero(shown)[publishable(sets[:, shown], MIN_GROUP)]:
        members = sets[:, column]
        if members.all():
            continue
        sides = MetricFrame(
            metrics=lambda side, _: _figure(measure[side], np.ones(len(side))),
            y_true=rows,
            y_pred=rows,
            sensitive_features=members.astype(int),
        ).by_group
        # Where a stratum has no other request, the set's own stand in for them.
        ours, theirs = (np.bincount(strata, side)[strata] for side in (members, ~members))
        like_ours = np.where(members, theirs == 0, np.nan_to_num(ratio(ours, theirs)))
        results[column] = replace(
            results[column],
            requests=int(members.sum()),
            waiting=None if measure.ended is None else int((members & ~measure.ended).sum()),
            figure=_estimate(measure[members], float(sides[1])),
            others=_estimate(measure[~members], float(sides[0])),
            expected=_known(_figure(measure, like_ours)),
        )
    return results
