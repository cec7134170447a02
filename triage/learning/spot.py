"""Suggestions in the shape of Suffolk LIT Lab's Spot, so that its clients need only a new URL."""

import uuid
from collections import Counter
from math import isfinite
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from triage.accounts.models import Role
from triage.intake.arrival import receive
from triage.intake.models import MAX_STORY_LENGTH, Request
from triage.learning.models import ModelVersion
from triage.learning.serving import Classification, Classifier
from triage.nlp.evaluation.metrics import Counts, wilson
from triage.nlp.interface import THRESHOLD

# With fewer held-out cases than this, an area counts as unmeasured.
MEASURED_FROM = 10
CUTOFFS = {"lower": 0.0, "pred": 0.5, "upper": 0.0}


class Cutoff(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not isfinite(value := super().to_internal_value(data)):
            self.fail("invalid")
        return value


class SpotQuerySerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "text": serializers.CharField(max_length=MAX_STORY_LENGTH),
            "save-text": serializers.BooleanField(
                default=False,
                help_text="1 adds the text to the intake queue, without consent to training.",
            ),
        } | {
            f"cutoff-{name}": Cutoff(
                default=value, min_value=0, max_value=1, help_text=f"The least `{name}` to return."
            )
            for name, value in CUTOFFS.items()
        }


class SpotLabelSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="The area's code if it has its own, or else `area-N`.")
    name = serializers.CharField()
    lower = serializers.FloatField()
    pred = serializers.FloatField()
    upper = serializers.FloatField()
    measured = serializers.BooleanField(help_text="Whether a track record backs the bounds.")


ANSWER = inline_serializer(
    "SpotAnswer",
    {
        "build": serializers.IntegerField(help_text="The model version."),
        "query-id": serializers.CharField(help_text="The request's `id`, if it was saved."),
        "labels": SpotLabelSerializer(many=True),
    },
)


class Entities(views.APIView):
    roles = (Role.INTAKE, Role.ADMIN)

    @extend_schema(request=SpotQuerySerializer, responses=ANSWER, tags=["spot"])
    def post(self, request: Any) -> Response:
        """Areas that reach all three cut-offs, likeliest first. Areas have no children."""
        sent = SpotQuerySerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        query = sent.validated_data
        if query["save-text"] and not request.user.is_intake:
            raise exceptions.PermissionDenied("Only intake may store a text. Send save-text 0.")
        classifier = Classifier()
        [result] = classifier.classify([query["text"]])
        query_id = uuid.uuid4().hex
        if query["save-text"]:
            saved, _ = receive(by=request.user, source=Request.Source.API, text=query["text"])
            query_id = saved.reference
        passing = [
            label
            for label in labels(result, classifier.version)
            if all(label[name] >= query[f"cutoff-{name}"] for name in CUTOFFS)
        ]
        return Response({"build": classifier.version.pk, "query-id": query_id, "labels": passing})


def labels(result: Classification, version: ModelVersion) -> list[dict[str, Any]]:
    record = version.evaluation.get("areas") or {}
    codes = Counter(area.code for area in result.probabilities)
    return [
        {
            "id": area.code if area.code and codes[area.code] == 1 else f"area-{area.pk}",
            "name": area.name,
            **bounds(pred, Counts(**record.get(str(area.pk), {}))),
        }
        for area, pred in sorted(result.probabilities.items(), key=lambda pair: -pair[1])
        # A likely area is left out only where it clashes with one that stands alone.
        if pred < THRESHOLD or area in result.suggested
    ]


def bounds(pred: float, counts: Counts) -> dict[str, Any]:
    """How often the area truly applied, of held-out requests that the model called the same way.

    The bounds are Wilson's interval of that share, stretched to take in `pred`. Unmeasured, they
    reach halfway from `pred` to 0 and to 1, or further if the few cases point further.
    """
    hits, misses = (counts.tp, counts.fp) if pred >= THRESHOLD else (counts.fn, counts.tn)
    cases = hits + misses
    if measured := cases >= MEASURED_FROM:
        reach = [*wilson(hits, cases), pred]
    else:
        reach = [pred / 2, (1 + pred) / 2, hits / cases if cases else pred]
    lower, upper = round(min(reach), 4), round(max(reach), 4)
    return {"lower": lower, "pred": pred, "upper": upper, "measured": measured}


urlpatterns = [
    path("entities-nested/", Entities.as_view(), name="api-spot-nested"),
    path("entities-terminal/", Entities.as_view(), name="api-spot-terminal"),
]
