"""How well suggestions match the truth. Needs only numpy, so pages may import it.

`truth` has a row per request and a column per area: 1, 0, or NaN where the area was not judged.
`suggested` is a boolean matrix of the same shape. Cells that were not judged are never counted.
A ratio with nothing to divide by is NaN in an array and None in an `Estimate`, never 0.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[Any]

RESAMPLES = 1000
CONFIDENCE = 0.95
_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Counts:
    """True and false positives and negatives, as four arrays of one shape."""

    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers

    def __getitem__(self, index: Any) -> "Counts":
        return Counts(*(part[index] for part in self.parts))

    @property
    def parts(self) -> tuple[Numbers, Numbers, Numbers, Numbers]:
        return self.tp, self.fp, self.fn, self.tn

    def sum(self, axis: int | None = None) -> "Counts":
        """Of what `count` returns, axis 0 gives areas, 1 gives requests and None the total."""
        return Counts(*(part.sum(axis=axis) for part in self.parts))

    @property
    def precision(self) -> Numbers:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Numbers:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> Numbers:
        return self.f_beta(1)

    def f_beta(self, beta: float) -> Numbers:
        """The harmonic mean of precision and recall, with recall `beta` times as important."""
        hits = (1 + beta**2) * self.tp
        return ratio(hits, hits + beta**2 * self.fn + self.fp)


@dataclass(frozen=True)
class Estimate:
    """A figure and its percentile bootstrap interval.

    Resampling shows no error that the sample lacks: five right out of five gives 1 to 1.
    """

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Scores:
    """Micro averages pool all judged cells. Macro averages are over areas where F1 is defined."""

    requests: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    macro_f1: Estimate
    suggestions_per_request: Estimate


@dataclass(frozen=True)
class Comparison:
    """Micro-F1 of two models on the same requests. `difference` is candidate minus baseline."""

    requests: int
    candidate: Estimate
    baseline: Estimate
    difference: Estimate

    @property
    def worse(self) -> bool:
        """Whether the candidate is behind by more than chance explains."""
        return self.difference.high is not None and self.difference.high < 0

    @property
    def better(self) -> bool:
        return self.difference.low is not None and self.difference.low > 0


def count(truth: ArrayLike, suggested: ArrayLike) -> Counts:
    """The outcome of each cell, as matrices of 0 and 1."""
    truth, chosen = np.asarray(truth, dtype=float), np.asarray(suggested)
    if truth.ndim != 2 or truth.shape != chosen.shape or chosen.dtype != bool:
        raise ValueError("Truth and suggestions must be matrices of one shape, the second boolean.")
    yes, no = truth == 1, truth == 0
    if not (yes | no | np.isnan(truth)).all():
        raise ValueError("Truth must be 1, 0 or NaN.")
    outcomes = yes & chosen, no & chosen, yes & ~chosen, no & ~chosen
    return Counts(*(outcome.astype(np.int32) for outcome in outcomes))


def score(
    truth: ArrayLike, suggested: ArrayLike, resamples: int = RESAMPLES, seed: int = 0
) -> Scores:
    """The overall figures. Suggestions per request counts every area, judged or not."""
    cells = count(truth, suggested)
    areas, drawn = cells.sum(0), resample(cells, resamples, seed)
    total, totals = areas.sum(), drawn.sum(-1)
    offered = np.asarray(suggested).sum(axis=1)
    requests = len(offered)
    return Scores(
        requests=requests,
        precision=estimate(total.precision, totals.precision),
        recall=estimate(total.recall, totals.recall),
        f1=estimate(total.f1, totals.f1),
        macro_f1=estimate(macro(areas.f1), macro(drawn.f1)),
        suggestions_per_request=estimate(
            ratio(offered.sum(), requests),
            ratio(resampled_sums(offered, resamples, seed), requests),
        ),
    )


def compare(
    truth: ArrayLike,
    candidate: ArrayLike,
    baseline: ArrayLike,
    resamples: int = RESAMPLES,
    seed: int = 0,
    confidence: float = CONFIDENCE,
) -> Comparison:
    """A paired comparison: each resample scores both models on the same requests."""
    models = [count(truth, suggested).sum(1) for suggested in (candidate, baseline)]
    new, old = (model.sum().f1 for model in models)
    new_draws, old_draws = (resample(model, resamples, seed).f1 for model in models)
    return Comparison(
        requests=len(models[0].tp),
        candidate=estimate(new, new_draws, confidence),
        baseline=estimate(old, old_draws, confidence),
        difference=estimate(new - old, new_draws - old_draws, confidence),
    )


def resample(counts: Counts, resamples: int = RESAMPLES, seed: int = 0) -> Counts:
    """`resampled_sums` of counts whose first axis is requests."""
    sums = resampled_sums(np.stack(counts.parts, axis=-1), resamples, seed)
    return Counts(*np.moveaxis(sums, -1, 0))


def resampled_sums(values: Numbers, resamples: int = RESAMPLES, seed: int = 0) -> Numbers:
    """Sums over rows drawn with replacement. In the result, the first axis is the resample.

    The same seed and number of rows draw the same rows, which is what pairs two calls.
    """
    rows = len(values)
    sums = np.zeros((resamples, *values.shape[1:]))
    if not rows:
        return sums
    random, values = np.random.default_rng(seed), values.astype(float)
    for block in np.array_split(sums, 1 + rows * resamples // _DRAWS_AT_ONCE):
        draws = random.integers(rows, size=(len(block), rows))
        draws += rows * np.arange(len(block))[:, None]
        times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        block[:] = np.tensordot(times_drawn, values, axes=1)
    return sums


def estimate(value: ArrayLike, draws: Numbers, confidence: float = CONFIDENCE) -> Estimate:
    """One figure, with an interval from the resamples in which it is defined."""
    figure, draws = np.asarray(value, dtype=float).item(), draws[~np.isnan(draws)]
    if np.isnan(figure):
        return Estimate(None, None, None)
    if not len(draws):
        return Estimate(figure, None, None)
    low, high = np.quantile(draws, [(1 - confidence) / 2, (1 + confidence) / 2])
    return Estimate(figure, float(low), float(high))


def macro(per_area: Numbers) -> Numbers:
    """The mean over the last axis, leaving out areas where the figure is undefined."""
    return ratio(np.nansum(per_area, axis=-1), (~np.isnan(per_area)).sum(axis=-1))


def ratio(top: ArrayLike, bottom: ArrayLike) -> Numbers:
    return np.asarray(np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom)))
