"""Storing what the active model suggests for requests."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from triage.intake.models import Request, Step
from triage.intake.stages import STAGES
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import Suggestion
from triage.learning.serving import Classifier


def outdated() -> QuerySet[Request]:
    """Waiting requests whose suggestion came from a version that is no longer active."""
    scored = Request.objects.filter(steps__stage="areas", steps__status=Step.Status.DONE)
    return scored.filter(STAGES["areas"].only, suggestion__version__active=False)


def warm_up() -> None:
    Classifier().classify(["My landlord will not return my bond."])


def score(requests: Sequence[Request]) -> None:
    """Give each request a new suggestion. The model sees the story and nothing else."""
    classifier = Classifier()
    cache = StoredEmbeddings({request.text: request.pk for request in requests})
    results = classifier.classify([request.text for request in requests], cache)
    result_for = dict(zip((request.pk for request in requests), results, strict=True))
    links = Suggestion.areas.through
    with transaction.atomic():
        # The lock also keeps out another worker with the same request.
        pks = Request.objects.lock(result_for)
        Suggestion.objects.filter(pk__in=pks).delete()
        Suggestion.objects.bulk_create(
            Suggestion(
                request_id=pk,
                version=classifier.version,
                probabilities={area.pk: p for area, p in result_for[pk].probabilities.items()},
            )
            for pk in pks
        )
        links.objects.bulk_create(
            links(suggestion_id=pk, area=area) for pk in pks for area in result_for[pk].suggested
        )
