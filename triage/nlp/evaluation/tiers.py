"""How far each area's suggestions can be trusted. Needs only numpy, so pages may import it."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from numpy.typing import ArrayLike

from triage.nlp.evaluation.metrics import CONFIDENCE, Estimate, count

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


@dataclass(frozen=True)
class Tally:
    """The outcomes of some judged cells, usually one area's.

    Intervals are Wilson's, which stay honest in small samples: 5 of 5 gives 0.57 to 1.
    """

    tp: int = 0
    fp: int = 0
    fn: int = 0
    tn: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn, self.tn + other.tn)

    @property
    def cases(self) -> int:
        """How often the area truly applied."""
        return self.tp + self.fn

    @property
    def suggested(self) -> int:
        return self.tp + self.fp

    @property
    def precision(self) -> Estimate:
        return self._share_right(wrong=1, missed=0)

    @property
    def recall(self) -> Estimate:
        return self._share_right(wrong=0, missed=1)

    @property
    def f1(self) -> Estimate:
        return self._share_right(wrong=0.5, missed=0.5)

    @property
    def f05(self) -> Estimate:
        return self._share_right(wrong=0.8, missed=0.2)

    def tier(self, rules: TierRules) -> str | None:
        """From "I" to "IV", or None if the area was never true and never suggested."""
        score = self.f05.value
        if score is None:
            return None
        # Rounded, so that a score exactly on a cut-off does not fall short by a last binary digit.
        earned = sum(round(score, 9) < cut for cut in (rules.first, rules.second, rules.third))
        return TIERS[earned if self.cases >= rules.minimum else max(earned, 2)]

    def _share_right(self, wrong: float, missed: float) -> Estimate:
        """Hits over hits plus weighted errors, which is the form of all four figures.

        The errors are recast as a number of equal ones with the same total and variance. Hits
        against those are a proportion, whose interval maps back to the figure.
        """
        lost = wrong * self.fp + missed * self.fn
        if not self.tp + lost:
            return Estimate(None, None, None)
        # One more of each kind, since a small sample may happen to lack the heavier one.
        each = (wrong**2 * (self.fp + 1) + missed**2 * (self.fn + 1)) / (lost + wrong + missed)
        low, high = (p / (p + each * (1 - p)) for p in wilson(self.tp, self.tp + lost / each))
        return Estimate(self.tp / (self.tp + lost), low, high)


def tallies(truth: ArrayLike, suggested: ArrayLike) -> list[Tally]:
    """One for each column. The matrices are as in `metrics`."""
    columns = (part.tolist() for part in count(truth, suggested).sum(0).parts)
    return [Tally(*outcomes) for outcomes in zip(*columns, strict=True)]


def wilson(hits: float, trials: float) -> tuple[float, float]:
    """The score interval of a proportion, for at least some trials."""
    middle = (hits + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return middle - reach if hits else 0.0, middle + reach if hits < trials else 1.0
