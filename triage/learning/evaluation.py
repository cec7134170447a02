"""Scoring a model version on requests that it did not learn from, and each area's track record."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property, lru_cache
from math import inf
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.progress import Progress
from triage.intake.models import Labels, Release
from triage.learning import storage
from triage.learning.data import example_check, family_hash, matrix, usable_labels
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import (
    Embedding,
    ModelVersion,
    Prediction,
    TierSettings,
    create_unless_erased,
)
from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.metrics import Counts
from triage.nlp.evaluation.tiers import WEAK_TIERS, TierRules
from triage.nlp.interface import Matrix, suggest
from triage.nlp.routing import is_english

TESTED_AT_ONCE = 20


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
    def load(
        cls,
        version: ModelVersion,
        *,
        retired: bool = False,
        labels: Iterable[tuple[int, Mapping[str, float], bool]] | None = None,
    ) -> "HeldOut":
        """Retired areas are never suggested, so they are left out unless they are asked for.

        `labels` replace today's: each is a request's id, its weights, and whether it is `random`.
        """
        by_id = Area.objects.brief().in_bulk(version.area_ids)
        columns = [i for i, pk in enumerate(version.area_ids) if retired or not by_id[pk].retired]
        area_ids = [version.area_ids[column] for column in columns]
        predictions = version.predictions.filter(probabilities__isnull=False)
        stored = dict(predictions.values_list("request", "probabilities"))
        if labels is None:
            usable = usable_labels().filter(request__in=predictions.values("request"))
            labels = usable.values_list("pk", "majority", "random")
        keys = set(map(str, area_ids))
        rows = [row for row in labels if row[0] in stored and not keys.isdisjoint(row[1])]
        packed = b"".join(stored[row[0]] or b"" for row in rows)
        return cls(
            areas=[by_id[area_id] for area_id in area_ids],
            request_ids=np.array([row[0] for row in rows], np.int64),
            truth=matrix((row[1] for row in rows), area_ids),
            probabilities=np.frombuffer(packed, "<f4").reshape(len(rows), len(by_id))[:, columns],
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


def untested(version: ModelVersion) -> QuerySet[Labels]:
    """Labels on which the version has yet to be tried, such as those that came after it."""
    return usable_labels().exclude(request__in=version.predictions.values("request"))


def predict_unseen(version: ModelVersion, progress: Progress, seconds: float = inf) -> None:
    """Add predictions for the `untested` requests, until done or for about so many seconds.

    A text that it learned under another id is no test of it, and nor is one in a language that
    only its companion reads. Those get a row without probabilities, so each is looked at once.
    """
    waiting = list(untested(version).values_list("pk", flat=True))
    if not waiting:
        return
    learned = _learned(version.pk, version.trained_at)
    is_example = example_check(Area.objects.filter(pk__in=version.area_ids))
    done = version.predictions.filter(learned=False).count()
    model, stop_at = storage.load(version.file.name), time.monotonic() + seconds
    total = done + len(waiting)
    for batch in batched(waiting, TESTED_AT_ONCE):
        progress(f"Testing version {version.pk}", done, total)
        done += len(batch)
        releases = Release.objects.usable().filter(pk__in=batch)
        rows = list(releases.values_list("pk", "text", "request__stated_language"))
        fair = {
            row: text
            for row, (_, text, stated) in enumerate(rows)
            if family_hash(text) not in learned
            and not is_example(text)
            and (model.multilingual or is_english(text, stated))
        }
        predicted = np.full((len(rows), len(version.area_ids)), np.nan, np.float32)
        if fair:
            cache = StoredEmbeddings({text: pk for pk, text, _ in rows})
            predicted[list(fair)] = model.predict(list(fair.values()), cache)
        store_predictions(version, [row[0] for row in rows], predicted, learned=False)
        for kept in version.predictions, Embedding.objects:  # Consent may have gone meanwhile.
            kept.filter(request__in=batch, request__consent=False).delete()
        if time.monotonic() > stop_at:
            return


@lru_cache(maxsize=1)
def _learned(version_id: int, trained_at: datetime) -> frozenset[int]:
    """Kept, since a long test takes many turns. A restore can give the id to another version."""
    learned = Prediction.objects.filter(version=version_id, learned=True).values("request")
    texts = Release.objects.filter(pk__in=learned).values_list("text", flat=True)
    return frozenset(map(family_hash, texts.iterator()))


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


class Standing(StrEnum):
    """A track record in a few words. They follow its counts, wherever the tiers' cut-offs lie."""

    UNTESTED = "not tested yet"
    TOO_FEW = "too few tests"
    OFTEN_WRONG = "often wrong"
    OFTEN_MISSED = "often missed"
    USUALLY_RIGHT = "usually right"


@dataclass(frozen=True)
class TrackRecord:
    """On held-out requests the area was `suggested` so many times, and `right` in so many.

    `tier` is "I" to "IV", or None where nothing has been measured.
    """

    tier: str | None = None
    right: int = 0
    suggested: int = 0
    missed: int = 0
    standing: Standing = Standing.UNTESTED

    @classmethod
    def of(cls, counts: Counts, rules: TierRules) -> "TrackRecord":
        """Often means more than one time in three. Misses are named only in a weak tier."""
        tier = rules.tier(counts)
        if tier is None:
            standing = Standing.UNTESTED
        elif max(counts.cases, counts.suggested) < rules.minimum:
            standing = Standing.TOO_FEW
        elif 3 * counts.fp > counts.suggested:
            standing = Standing.OFTEN_WRONG
        elif counts.cases < rules.minimum:
            standing = Standing.TOO_FEW
        elif 3 * counts.fn > counts.cases and (tier in WEAK_TIERS or not counts.tp):
            standing = Standing.OFTEN_MISSED
        else:
            standing = Standing.USUALLY_RIGHT
        return cls(tier, counts.tp, counts.suggested, counts.fn, standing)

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
            records[int(area_id)] = TrackRecord.of(Counts(**outcomes), rules)
    return records
