"""How far each area's suggestions can be trusted. Needs only numpy, so pages may import it."""

from dataclasses import dataclass

from triage.nlp.evaluation.metrics import Counts

TIERS = ("I", "II", "III", "IV")
TRUSTED_TIERS, WEAK_TIERS = TIERS[:2], TIERS[2:]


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
