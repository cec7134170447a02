"""A lawyer's own matters, and the admins' list of those that could not be handed off."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, views
from rest_framework.response import Response

from triage.accounts.models import Role
from triage.core.errors import Refused
from triage.desk import briefs, hand_off, hours, matters, precautions
from triage.desk.actions.base import OneOf
from triage.desk.api.fields import Serializer, texts
from triage.desk.models import Delivery, Matter
from triage.desk.models.cases import MAX_NOTE_LENGTH
from triage.web.staleness import seen_by, tagged

_UNTIL_ACCEPTED: Any = {"allow_null": True, "help_text": "Null until you accept."}


class MatterSerializer(Serializer[Any]):
    id = serializers.IntegerField()
    state = serializers.CharField(help_text="`offered` or `accepted`.")
    offered_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True, help_text="Of an offer.")
    areas = texts()


class MatterSummarySerializer(MatterSerializer):
    due = serializers.DateField(allow_null=True)
    flagged = serializers.BooleanField()
    client_name = serializers.CharField(**_UNTIL_ACCEPTED)
    changed = serializers.BooleanField(help_text="Read its `changes` before you make contact.")


class DueSerializer(Serializer[Any]):
    date = serializers.DateField()
    kind = serializers.CharField()
    confirmed = serializers.BooleanField()
    limit = serializers.CharField(help_text="The time limit's name, if it is one.")
    unanchored = serializers.BooleanField(help_text="The true date may be much earlier.")


class PartyNamesSerializer(Serializer[Any]):
    clients = texts()
    others = texts()


class ClientSerializer(Serializer[Any]):
    reference = serializers.CharField()
    name = serializers.CharField()
    former_names = texts()
    other_party = serializers.CharField(help_text="Several are separated by semicolons.")
    phone = serializers.CharField()
    email = serializers.CharField()
    safe_channels = texts(help_text="Use no other way to reach them.")
    safe_times = serializers.CharField()
    postcode = serializers.CharField()
    asked_by = serializers.CharField(help_text="Someone who asked on their behalf.")
    relationship = serializers.CharField(help_text="Of that person to them.")


class ClientAnswerSerializer(Serializer[Any]):
    question = serializers.CharField()
    answer = serializers.CharField()
    given = serializers.CharField(help_text="How, in words.")


class DangerSerializer(Serializer[Any]):
    flag = serializers.CharField()
    quotes = texts()
    acted_on = serializers.BooleanField()
    note = serializers.CharField(help_text="What staff did about it.")


class ClientStorySerializer(Serializer[Any]):
    received = serializers.DateField(allow_null=True)
    text = serializers.CharField()
    language = serializers.CharField(help_text="ISO 639-1, or empty.")
    translation = serializers.CharField(help_text="By staff, into English.")
    answers = ClientAnswerSerializer(many=True)
    warnings = DangerSerializer(many=True)


class BriefSerializer(MatterSerializer):
    flags = texts()
    deadlines = DueSerializer(many=True)
    running_limits = texts(help_text="Limits that may be running from a day that is not known.")
    language = serializers.CharField(help_text="The one that they prefer, or else the story's.")
    interpreter = serializers.BooleanField()
    message = serializers.CharField(help_text="From intake staff.")
    text = serializers.CharField(allow_null=True, help_text="Null while staff correct it.")
    parties = PartyNamesSerializer(allow_null=True, help_text="Null until you ask for names.")
    client = ClientSerializer(**_UNTIL_ACCEPTED)
    story = ClientStorySerializer(**_UNTIL_ACCEPTED)
    changes = serializers.DictField(
        child=serializers.CharField(), help_text="Safety details that you have yet to acknowledge."
    )


class MatterNoteSerializer(Serializer[Any]):
    note = serializers.CharField(
        max_length=MAX_NOTE_LENGTH, required=False, allow_blank=True, help_text="For intake staff."
    )


class DeclineSerializer(MatterNoteSerializer):
    hours = serializers.CharField(
        source="minutes", max_length=hours.MAX_LENGTH, required=False, help_text=hours.ADVICE
    )

    def validate_hours(self, typed: str) -> int:
        try:
            return hours.minutes_in(typed)
        except Refused as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class FinishSerializer(DeclineSerializer):
    outcome = OneOf(Matter.Result.values, "Choose an outcome.", required=False)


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
        """The de-identified brief and, once you have accepted, the whole intake record."""
        own = get_object_or_404(precautions.fetched(request.user.matters.live()), pk=pk)
        brief = briefs.read(own)
        return tagged(Response(BriefSerializer(brief).data), briefs.facts(own, brief))


_ANSWERS: dict[str, tuple[Any, str]] = {
    "ask-for-names": (None, "Add the parties' names to the brief. That you asked is recorded."),
    "accept": (MatterNoteSerializer, "Accept an offer."),
    "acknowledge": (None, "Say that you have read its `changes`."),
    "decline": (DeclineSerializer, "Decline an offer, or hand back a matter."),
    "finish": (FinishSerializer, "Finish a matter, with its outcome and your hours."),
}


def view_of(answer: str) -> Any:
    fields, purpose = _ANSWERS[answer]

    class Answer(views.APIView):
        roles = (Role.LAWYER,)

        @extend_schema(
            description=f"{purpose} 409 if it is too late.", request=fields, responses={204: None}
        )
        def post(self, request: Any, pk: int) -> Response:
            own = get_object_or_404(request.user.matters, pk=pk)
            sent: Any = (fields or Serializer)(data=request.data)
            sent.is_valid(raise_exception=True)
            matters.ANSWERS[answer](own, **sent.validated_data, seen=seen_by(request))
            return Response(status=204)

    return Answer.as_view()


class DeliverySerializer(Serializer[Any]):
    matter = serializers.IntegerField(source="pk")
    event_id = serializers.CharField()
    sent_at = serializers.DateTimeField(allow_null=True)
    failure = serializers.CharField(help_text="Why the last attempt failed, if it did.")
    due_at = serializers.DateTimeField(allow_null=True, help_text="Of the next attempt, if any.")


class OfferedMatterSerializer(Serializer[Any]):
    """As staff see it."""

    id = serializers.IntegerField()
    lawyer = serializers.IntegerField(source="lawyer_id")
    state = serializers.CharField(source="standing")
    offered_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    message = serializers.CharField()
    names_seen_at = serializers.DateTimeField(allow_null=True)
    outcome = serializers.CharField()
    minutes = serializers.IntegerField(allow_null=True)
    delivery = DeliverySerializer(allow_null=True, help_text="To the case management system.")


class FailedHandOffs(views.APIView):
    roles = (Role.ADMIN,)

    @extend_schema(responses=DeliverySerializer(many=True))
    def get(self, request: Any) -> Response:
        """The accepted matters that have not reached the case management system."""
        failing = Delivery.objects.failing().order_by("created_at")
        return Response(DeliverySerializer(failing, many=True).data)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Any) -> Response:
        """Send them all again."""
        hand_off.send_again(Delivery.objects.failing(), request.user)
        return Response(status=204)
