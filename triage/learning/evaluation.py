"""Scoring a model version on labelled requests that it did not learn from."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from triage.core.batches import batched
from triage.core.progress import Progress
from triage.intake.models import Release, Request
from triage.learning import storage
from triage.learning.data import Labelled
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.held_out import HeldOut, pack
from triage.learning.models import ModelVersion, Prediction
from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.folds import families
from triage.nlp.interface import Matrix


def store_predictions(
    version: ModelVersion, request_ids: Sequence[int], probabilities: Matrix, *, learned: bool
) -> None:
    for batch in batched(zip(request_ids, probabilities, strict=True)):
        with transaction.atomic():
            # A request may have been erased while the model worked.
            present = Request.objects.only("pk").in_bulk([pk for pk, _ in batch])
            Prediction.objects.bulk_create(
                (
                    Prediction(
                        version=version, request_id=pk, learned=learned, probabilities=pack(row)
                    )
                    for pk, row in batch
                    if pk in present
                ),
                ignore_conflicts=True,
            )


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


def evaluate(version: ModelVersion) -> None:
    """Store the version's figures, overall and by area, from its held-out predictions."""
    held_out = HeldOut.load(version)
    if not len(held_out.request_ids):
        return
    counts = metrics.count(held_out.truth, held_out.suggested).sum(0)
    version.evaluation = asdict(metrics.score(held_out.truth, held_out.suggested)) | {
        "areas": {
            str(area.pk): {name: int(n) for name, n in asdict(counts[column]).items()}
            for column, area in enumerate(held_out.areas)
        }
    }
    version.save(update_fields=["evaluation"])
