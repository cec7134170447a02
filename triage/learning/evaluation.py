"""Scoring a model version on requests that it did not learn from, and each area's track record."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.progress import Progress
from triage.intake.models import Release
from triage.learning import storage
from triage.learning.data import Labelled, matrix, usable_labels
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import ModelVersion, Prediction, TierSettings, create_unless_erased
from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.folds import families
from triage.nlp.evaluation.metrics import Counts
from triage.nlp.evaluation.tiers import WEAK_TIERS, TierRules
from triage.nlp.interface import Matrix, suggest


@dataclass
class HeldOut:
    """A column per area of the model, and a row per request with any of them judged, in id order.

    No probability comes from a fit that learned its request. `truth` is the majority vote: 1, 0,
    or NaN where the area was not judged. `random` marks texts that no model chose for labelling.
    """

    areas: list[Area]
    request_ids: NDArray[np.int64]
    truth: Matrix
    probabilities: Matrix
    random: NDArray[np.bool_]

    @classmethod
    def load(cls, version: ModelVersion) -> "HeldOut":
        by_id = Area.objects.brief().in_bulk(version.area_ids)
        predictions = version.predictions.filter(probabilities__isnull=False)
        stored = dict(predictions.values_list("request", "probabilities"))
        labels = usable_labels().filter(request__in=predictions.values("request"))
        keys = set(map(str, version.area_ids))
        rows = [
            row
            for row in labels.values_list("pk", "majority", "random")
            if row[0] in stored and not keys.isdisjoint(row[1])
        ]
        packed = b"".join(stored[row[0]] or b"" for row in rows)
        return cls(
            areas=[by_id[area_id] for area_id in version.area_ids],
            request_ids=np.array([row[0] for row in rows], np.int64),
            truth=matrix((row[1] for row in rows), version.area_ids),
            probabilities=np.frombuffer(packed, "<f4").reshape(len(rows), len(by_id)),
            random=np.array([row[2] for row in rows], bool),
        )

    @cached_property
    def suggested(self) -> NDArray[np.bool_]:
        return suggest(self.probabilities, [area.exclusive for area in self.areas])

    @cached_property
    def scores(self) -> metrics.Scores:
        return metrics.score(self.truth, self.suggested)

    @cached_property
    def by_area(self) -> list[metrics.Counts]:
        return metrics.area_counts(self.truth, self.suggested)

    @property
    def evaluation(self) -> dict[str, Any]:
        """The figures as `ModelVersion.evaluation` holds them, overall and by area."""
        pairs = zip(self.areas, self.by_area, strict=True)
        by_area = {str(area.pk): asdict(counts) for area, counts in pairs}
        return asdict(self.scores) | {"areas": by_area} if self.scores.requests else {}


def evaluate(version: ModelVersion) -> HeldOut:
    """Store the version's figures, if it has any, and return the predictions behind them."""
    held_out = HeldOut.load(version)
    if evaluation := held_out.evaluation:
        version.evaluation = evaluation
        version.save(update_fields=["evaluation"])
    return held_out


def predict_unseen(version: ModelVersion, labelled: Labelled, progress: Progress) -> None:
    """Add predictions for labelled requests that played no part in the version's training.

    A duplicate of a text that it learned is no test of it, and gets none.
    """
    known = dict(version.predictions.values_list("request", "learned"))
    if known.keys() >= set(labelled.request_ids):
        return
    rows = list(zip(labelled.request_ids, labelled.texts, families(labelled.texts), strict=True))
    learned = {family for pk, _, family in rows if known.get(pk)}
    # `labelled` may have been read before a long run, and hold texts that were withdrawn since.
    wanted = set(Release.objects.usable().values_list("pk", flat=True)) - known.keys()
    unseen = [(pk, text) for pk, text, family in rows if pk in wanted and family not in learned]
    done = 0
    for batch in batched(unseen, 50):
        progress(f"Testing version {version.pk}", done, len(unseen))
        cache = StoredEmbeddings({text: pk for pk, text in batch})
        predicted = storage.load(version.file.name).predict([text for _, text in batch], cache)
        store_predictions(version, [pk for pk, _ in batch], predicted, learned=False)
        done += len(batch)


def store_predictions(
    version: ModelVersion, request_ids: Sequence[int], probabilities: Matrix, *, learned: bool
) -> None:
    predictions = (
        Prediction(version=version, request_id=pk, learned=learned, probabilities=_pack(row))
        for pk, row in zip(request_ids, probabilities, strict=True)
    )
    create_unless_erased(Prediction, predictions)


def _pack(probabilities: Matrix) -> bytes | None:
    """One request's probabilities as a `Prediction` stores them."""
    return None if np.isnan(probabilities).any() else probabilities.astype("<f4").tobytes()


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
