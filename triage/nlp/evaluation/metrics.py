"""How well suggestions match the truth. Needs only numpy, so pages may import it.

`truth` has a row per request and a column per area: 1, 0, or NaN where the area was not judged.
`suggested` is a boolean matrix of the same shape. Cells that were not judged are never counted.
A ratio with nothing to divide by is NaN in an array and None in an `Estimate`, never 0.
"""

from dataclasses import dataclass
from math import sqrt
from operator import add
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers = NDArray[Any]
# A number, or an array of them.
Count = Any

RESAMPLES = 1000
CONFIDENCE = 0.95
MEASURES = ("precision", "recall", "f1")
# Every measure is hits over hits plus weighted errors: false positives, then false negatives.
ERROR_WEIGHTS = {"precision": (1, 0), "recall": (0, 1), "f1": (0.5, 0.5), "f05": (0.8, 0.2)}
_ROWS_AT_ONCE = 2000
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True, eq=False)
class Counts:
    """True and false positives and negatives, as four numbers or four arrays of one shape."""

    tp: Count = 0
    fp: Count = 0
    fn: Count = 0
    tn: Count = 0

    @classmethod
    def unstack(cls, array: Numbers) -> "Counts":
        """From an array whose last axis holds the parts. No measure needs the fourth."""
        return cls(*np.moveaxis(array, -1, 0))

    def __getitem__(self, index: Any) -> "Counts":
        return Counts(*(part[index] for part in self.parts))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(add, self.parts, other.parts))

    @property
    def parts(self) -> tuple[Count, Count, Count, Count]:
        return self.tp, self.fp, self.fn, self.tn

    def sum(self, axis: int | None = None) -> "Counts":
        """Of what `count` returns, axis 0 gives areas, 1 gives requests and None the total."""
        return Counts(*(part.sum(axis=axis) for part in self.parts))

    @property
    def cases(self) -> Count:
        """How often the area truly applied."""
        return self.tp + self.fn

    @property
    def suggested(self) -> Count:
        return self.tp + self.fp

    @property
    def precision(self) -> Numbers:
        return self.measure("precision")

    @property
    def recall(self) -> Numbers:
        return self.measure("recall")

    @property
    def f1(self) -> Numbers:
        return self.measure("f1")

    def measure(self, name: str) -> Numbers:
        return ratio(self.tp, self.tp + self.errors(name))

    def errors(self, measure: str) -> Count:
        """As much of the false positives and negatives as counts against a measure."""
        wrong, missed = ERROR_WEIGHTS[measure]
        return wrong * self.fp + missed * self.fn


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """A sample, and resamples drawn from it with replacement. Figures from one are paired.

    `weights` says how often each row of the sample counts: first in the sample itself, and then in
    each resample. Whatever is worked out from them has the same first axis.
    """

    weights: Numbers

    @classmethod
    def of_rows(cls, rows: int, resamples: int = RESAMPLES, seed: int = 0) -> "Bootstrap":
        random, weights = np.random.default_rng(seed), np.ones((1 + resamples, rows), np.uint8)
        for resample in weights[1:]:
            resample[:] = np.bincount(random.integers(rows, size=rows), minlength=rows)
        return cls(weights)

    @classmethod
    def of_frequencies(cls, frequencies: Numbers, random: np.random.Generator) -> "Bootstrap":
        """Each row stands for so many alike, so the cost does not grow with the sample."""
        size = frequencies.sum()
        resamples = random.multinomial(size, frequencies / size, RESAMPLES)
        return cls(np.vstack([frequencies, resamples]))

    def sums(self, values: Numbers, among: Numbers | None = None) -> Numbers:
        """Sums over the first axis of `values`: of every row, or of those marked in `among`."""
        rows = np.arange(len(values)) if among is None else np.flatnonzero(among)
        sums = np.zeros((len(self.weights), *values.shape[1:]))
        for block in np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE):
            sums += np.tensordot(self.weights.take(block, axis=1), values[block].astype(float), 1)
        return sums

    def counts(self, counts: Counts) -> Counts:
        """The `sums` of counts whose first axis is the sample's rows."""
        return Counts.unstack(self.sums(np.stack(counts.parts, axis=-1)))


@dataclass(frozen=True)
class Estimate:
    """A figure and its confidence interval."""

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
class PairedComparison:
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


def area_counts(truth: ArrayLike, suggested: ArrayLike) -> list[Counts]:
    """Each column's outcomes, as plain numbers."""
    columns = (part.tolist() for part in count(truth, suggested).sum(0).parts)
    return [Counts(*outcomes) for outcomes in zip(*columns, strict=True)]


def score(truth: ArrayLike, suggested: ArrayLike, resamples: int = RESAMPLES) -> Scores:
    """The overall figures. Suggestions per request counts every area, judged or not."""
    cells, offered = count(truth, suggested), np.asarray(suggested).sum(axis=1)
    bootstrap = Bootstrap.of_rows(len(offered), resamples)
    areas = bootstrap.counts(cells)
    total = areas.sum(-1)
    return Scores(
        requests=len(offered),
        precision=bootstrap_estimate(total.precision),
        recall=bootstrap_estimate(total.recall),
        f1=bootstrap_estimate(total.f1),
        macro_f1=bootstrap_estimate(macro(areas.f1)),
        suggestions_per_request=bootstrap_estimate(ratio(bootstrap.sums(offered), len(offered))),
    )


def compare(
    truth: ArrayLike, candidate: ArrayLike, baseline: ArrayLike, resamples: int = RESAMPLES
) -> PairedComparison:
    """A paired comparison: each resample scores both models on the same requests."""
    models = [count(truth, suggested).sum(1) for suggested in (candidate, baseline)]
    requests = len(models[0].tp)
    bootstrap = Bootstrap.of_rows(requests, resamples)
    new, old = (bootstrap.counts(model).f1 for model in models)
    return PairedComparison(
        requests=requests,
        candidate=bootstrap_estimate(new),
        baseline=bootstrap_estimate(old),
        difference=bootstrap_estimate(new - old),
    )


def bootstrap_estimate(figures: Numbers, confidence: float = CONFIDENCE) -> Estimate:
    """The `estimate` of a figure that was worked out from a `Bootstrap`."""
    return estimate(figures[0], figures[1:], confidence)


def estimate(value: ArrayLike, draws: Numbers, confidence: float = CONFIDENCE) -> Estimate:
    """One figure, with a percentile interval from the resamples in which it is defined.

    Resampling shows no error that the sample lacks: five right out of five gives 1 to 1.
    """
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


def wilson_estimate(counts: Counts, measure: str) -> Estimate:
    """A measure with Wilson's interval, which is honest in small samples: 5 of 5 gives 0.57 to 1.

    The errors are recast as a number of equal ones with the same total and variance. Hits against
    those are a proportion, whose interval maps back to the measure.
    """
    lost, (wrong, missed) = counts.errors(measure), ERROR_WEIGHTS[measure]
    if not counts.tp + lost:
        return Estimate(None, None, None)
    # One more of each kind, since a small sample may happen to lack the heavier one.
    each = (wrong**2 * (counts.fp + 1) + missed**2 * (counts.fn + 1)) / (lost + wrong + missed)
    low, high = (p / (p + each * (1 - p)) for p in wilson(counts.tp, counts.tp + lost / each))
    return Estimate(float(counts.measure(measure)), float(low), float(high))


def wilson(hits: float, trials: float) -> tuple[float, float]:
    """The score interval of a proportion. Unlike SciPy's, it takes fractional trials."""
    middle = (hits + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return middle - reach if hits else 0.0, middle + reach if hits < trials else 1.0
