"""Each area's tier and track record, as staff see them beside a suggestion."""

from dataclasses import dataclass

from triage.learning.models import ModelVersion, TierSettings
from triage.nlp.evaluation.metrics import Counts
from triage.nlp.evaluation.tiers import WEAK_TIERS, TierRules


@dataclass(frozen=True)
class TrackRecord:
    """On held-out requests the area was `suggested` so many times, and `right` in so many.

    `tier` is "I" to "IV", or None where nothing has been measured.
    """

    tier: str | None = None
    right: int = 0
    suggested: int = 0

    @property
    def weak(self) -> bool:
        """Measured, and in Tier III or IV."""
        return self.tier in WEAK_TIERS


def tier_rules() -> TierRules:
    stored = TierSettings.load()
    return TierRules(stored.first, stored.second, stored.third, stored.minimum)


def track_records(version: ModelVersion) -> dict[int, TrackRecord]:
    """A record for every area of the model, by the area's id."""
    records = dict.fromkeys(version.area_ids, TrackRecord())
    if measured := version.evaluation.get("areas"):
        rules = tier_rules()
        for area_id, outcomes in measured.items():
            counts = Counts(**outcomes)
            records[int(area_id)] = TrackRecord(rules.tier(counts), counts.tp, counts.suggested)
    return records
