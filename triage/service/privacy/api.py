"""Consent, export and erasure through the API."""

from dataclasses import asdict
from functools import partial
from typing import Any

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from triage.accounts.models import Role
from triage.intake.api import request_or_404
from triage.intake.models import Request
from triage.service.privacy import duplicates, erasure, facts, personal_data
from triage.web.staleness import seen_by, tagged


class ErasedSerializer(serializers.Serializer[Any]):
    uploads = serializers.IntegerField(help_text="Uploaded files that held a copy, now deleted.")
    swept = serializers.BooleanField(
        help_text="False if a worker has yet to clear the traces from the database's files."
    )
    duplicates = serializers.ListField(
        child=serializers.CharField(),
        help_text="Ids of requests that may be from the same person. They have not been erased.",
    )


class PersonalData(APIView):
    roles = (Role.INTAKE,)

    @extend_schema(summary="Export all that is held about a request", responses=OpenApiTypes.OBJECT)
    def get(self, request: Any, id: str) -> Response:
        story = request_or_404(id)
        seen = facts.of_request(story.pk)
        return tagged(Response(personal_data.export(story, request.user)), seen)

    @extend_schema(summary="Erase a request, for good", responses={200: ErasedSerializer})
    def delete(self, request: Any, id: str) -> Response:
        story = request_or_404(id)
        alike = [it.other.reference for it in duplicates.of(story)]
        check = partial(facts.require_erasable, story, seen_by(request))
        one = Request.objects.filter(pk=story.pk)
        erased = erasure.erase(one, request.user, hurry=True, check=check)
        return Response(ErasedSerializer({**asdict(erased), "duplicates": alike}).data)


class ConsentSerializer(serializers.Serializer[Any]):
    consent = serializers.BooleanField()


class Consent(APIView):
    roles = (Role.INTAKE,)

    @extend_schema(
        summary="Record or withdraw consent to annotation and training",
        description="Withdrawing deletes the request's annotations and labels for good, and marks "
        "the model versions that learned from it.",
        request=ConsentSerializer,
        responses=ConsentSerializer,
    )
    def put(self, request: Any, id: str) -> Response:
        story, sent = request_or_404(id), ConsentSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        facts.set_consent(story.pk, sent.validated_data["consent"], request.user, seen_by(request))
        return Response(sent.data)


urlpatterns = [
    path("personal-data/<path:id>/", PersonalData.as_view(), name="api-personal-data"),
    path("consent/<path:id>/", Consent.as_view(), name="api-consent"),
]
