"""A lawyer's own matters."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.response import Response

from triage.accounts.models import Role
from triage.desk import briefs, matters
from triage.desk.actions.base import Noted
from triage.desk.api.fields import Serializer, texts


class MatterSerializer(Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="`offered` or `accepted`.")
    offered_at = serializers.DateTimeField()
    areas = texts()


class MatterSummarySerializer(MatterSerializer):
    due = serializers.DateField(allow_null=True)
    flagged = serializers.BooleanField()


class DueSerializer(Serializer[Any]):
    date = serializers.DateField()
    kind = serializers.CharField()
    confirmed = serializers.BooleanField()
    limit = serializers.CharField(help_text="The time limit's name, if it is one.")
    unanchored = serializers.BooleanField(help_text="The true date may be much earlier.")


class ClientSerializer(Serializer[Any]):
    reference = serializers.CharField()
    name = serializers.CharField()
    former_names = texts()
    other_party = serializers.CharField(help_text="Several are separated by semicolons.")
    phone = serializers.CharField()
    email = serializers.CharField()
    safe_channels = texts(help_text="Use no other way to reach them.")
    safe_times = serializers.CharField()


class BriefSerializer(MatterSerializer):
    flags = texts()
    deadlines = DueSerializer(many=True)
    running_limits = texts(help_text="Limits that may be running from a day that is not known.")
    text = serializers.CharField(allow_null=True, help_text="Null while staff correct it.")
    client = ClientSerializer(allow_null=True, help_text="Null until you accept.")


class AnswerSerializer(Noted):
    """The note goes to intake staff."""


class Matters(views.APIView):
    roles = (Role.LAWYER,)

    @extend_schema(operation_id="matters_list", responses=MatterSummarySerializer(many=True))
    def get(self, request: Any) -> Response:
        """Your offers and accepted matters, the most urgent first."""
        return Response(MatterSummarySerializer(briefs.summaries(request.user), many=True).data)


class OneMatter(views.APIView):
    roles = (Role.LAWYER,)

    @extend_schema(responses=BriefSerializer)
    def get(self, request: Any, pk: int) -> Response:
        """The de-identified brief and, once you have accepted, the contact details."""
        own = get_object_or_404(request.user.matters.live(), pk=pk)
        return Response(BriefSerializer(briefs.read(own)).data)


class Answer(views.APIView):
    roles = (Role.LAWYER,)
    answer = ""

    @extend_schema(request=AnswerSerializer, responses={204: None})
    def post(self, request: Any, pk: int) -> Response:
        """Accept an offer, decline or hand back a matter, or finish one. 409 if it is too late."""
        own, sent = get_object_or_404(request.user.matters, pk=pk), Noted(data=request.data)
        sent.is_valid(raise_exception=True)
        matters.ANSWERS[self.answer](own, **sent.validated_data)
        return Response(status=204)
