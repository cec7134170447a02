"""How far each area's suggestions can be trusted. Needs only numpy, so pages may import it."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from triage.nlp.evaluation.metrics import CONFIDENCE, ERROR_WEIGHTS, Counts, Estimate

TIERS = ("I", "II", "III", "IV")
TRUSTED_TIERS, WEAK_TIERS = TIERS[:2], TIERS[2:]

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class TierRules:
    """The F0.5 that each of the first three tiers needs, and the true cases that I and II need."""

    first: float
    second: float
    third: float
    minimum: int

    def tier(self, counts: Counts) -> str | None:
        """From "I" to "IV", or None if the area was never true and never suggested."""
        if not counts.cases + counts.suggested:
            return None
        # Rounded, so that a score exactly on a cut-off does not fall short by a last binary digit.
        score = round(float(counts.measure("f05")), 9)
        earned = sum(score < cut for cut in (self.first, self.second, self.third))
        return TIERS[earned if counts.cases >= self.minimum else max(earned, 2)]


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
