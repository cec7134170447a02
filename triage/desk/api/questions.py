"""A request's follow-up questions and its answers."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from triage.accounts import audit
from triage.desk import facts
from triage.desk.api.fields import Serializer, texts
from triage.desk.api.requests import READ, RequestView
from triage.desk.dossier import Dossier
from triage.web.staleness import tagged

_KINDS = "`safety`, `date`, `area`, `party` or `local`."


class QuestionSerializer(Serializer[Any]):
    key = serializers.CharField(help_text="Send it to `answer-question`.")
    kind = serializers.CharField(help_text=_KINDS)
    text = serializers.CharField()
    hint = serializers.CharField()
    options = serializers.ListField(
        child=serializers.DictField(child=serializers.CharField()),
        source="labelled",
        help_text="Each has a `value` and a `label`. Empty for a date, or for their own words.",
    )


class GivenAnswerSerializer(Serializer[Any]):
    id = serializers.IntegerField()
    kind = serializers.CharField(help_text=_KINDS)
    question = serializers.CharField()
    text = serializers.CharField()
    own = serializers.BooleanField(help_text="Or else staff took it down.")
    by = serializers.CharField(allow_null=True)
    at = serializers.DateTimeField()
    flagged = serializers.BooleanField(help_text="It raised a flag.")


class QuestionsSerializer(Serializer[Any]):
    questions = QuestionSerializer(many=True, help_text="Those worth asking, the best first.")
    answers = GivenAnswerSerializer(many=True)
    areas = texts(help_text="The likeliest first, given their choice. Empty until they choose.")


class Questions(RequestView):
    @extend_schema(responses=QuestionsSerializer)
    def get(self, request: Any, id: str) -> Response:
        """What to ask the person, and what they have said. Nothing about areas while blind."""
        file = Dossier(self.get_object())
        audit.record(request.user, audit.Action.VIEWED, READ, [file.request.pk])
        areas = [area.name for area in file.area_order.areas] if file.area_order else []
        parts = {"questions": file.to_ask, "answers": file.answers, "areas": areas}
        return tagged(Response(QuestionsSerializer(parts).data), facts.of(file))
