"""What learning does when a story is erased, or its consent is withdrawn."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, F

from triage.core.batches import batched
from triage.learning.models import Embedding, ModelVersion, Prediction


@transaction.atomic
def withdraw(request_ids: Collection[int]) -> None:
    """Mark the versions that learned from these requests, and drop what was kept of them.

    Call it before deleting a request. Calling it again marks nothing twice.
    """
    for batch in batched(request_ids):
        predictions = Prediction.objects.filter(request__in=batch)
        learners = predictions.filter(learned=True).values_list("version").annotate(n=Count("pk"))
        for version, count in learners:
            ModelVersion.objects.filter(pk=version).update(withdrawn=F("withdrawn") + count)
        predictions.delete()
        Embedding.objects.filter(request__in=batch).delete()


def mark_withdrawn_during_training(version: ModelVersion, learned_from: int) -> None:
    """A run can outlast the consent of some of its stories, or the stories themselves."""
    unconsented = version.predictions.filter(request__consent=False)
    withdraw(list(unconsented.values_list("request", flat=True)))
    if gone := learned_from - version.predictions.count():
        ModelVersion.objects.filter(pk=version.pk).update(withdrawn=gone)
