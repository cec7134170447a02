"""The annotator's actions and the exports, for programs."""

from typing import Any

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation import line, submissions
from annotation.admin_views import EXPORTS, ExportForm, download
from annotation.serializers import AnnotationAnswer
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.intake.models import Scheme
from triage.nlp.interface import GROUPINGS
from triage.tables import FORMATS


class OfferedArea(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField()
    exclusive = serializers.BooleanField()


class TextToAnnotate(AnnotationAnswer):
    id = serializers.IntegerField(help_text="The annotation's, for the other calls.")
    text = serializers.CharField()
    submitted = serializers.BooleanField()
    choices = OfferedArea(many=True)


class AnnotationSaved(serializers.Serializer):
    version = serializers.IntegerField()
    unsubmitted_changes = serializers.BooleanField(required=False)
    counted = serializers.BooleanField(required=False, help_text="False if it came too late.")


class AnnotationSkip(serializers.Serializer):
    version = serializers.IntegerField(required=False, help_text="If it is not the latest, 409.")


class TextFlag(serializers.Serializer):
    note = serializers.CharField(required=False, help_text="What gives the person away.")


def _with_choices(shown: submissions.Body) -> Response:
    # `editor` names the browser tab that saved last. Sent back, it would overrule `version`.
    del shown["editor"], shown["ticket"]
    choices = Area.objects.current().values("name", "description", "exclusive")
    return Response(shown | {"choices": list(choices)})


class AnnotatorView(APIView):
    roles = frozenset({Role.ANNOTATOR})


class Next(AnnotatorView):
    @extend_schema(request=None, responses={200: TextToAnnotate, 204: None})
    def post(self, request: Any) -> Response:
        """Your unfinished text, or a lease on a new one. 204 if none is waiting."""
        shown = line.next_text(request.user)
        return _with_choices(shown) if shown else Response(status=204)


class Detail(AnnotatorView):
    @extend_schema(responses=TextToAnnotate)
    def get(self, request: Any, pk: int) -> Response:
        """One of your own annotations, to carry on with or revise."""
        return _with_choices(submissions.reopen(request.user, pk, {}))


class Resume(AnnotatorView):
    @extend_schema(request=None, responses=TextToAnnotate)
    def post(self, request: Any, pk: int) -> Response:
        """Undo a skip, and get the text again with your draft."""
        return _with_choices(submissions.resume(request.user, pk, {}))


def _action(name: str, description: str, sent: Any, reply: Any) -> Any:
    class Action(AnnotatorView):
        @extend_schema(description=description, request=sent, responses={200: reply})
        def post(self, request: Any, pk: int) -> Response:
            return Response(submissions.act(request.user, pk, name, request.data))

    return path(f"annotations/<int:pk>/{name}/", Action.as_view(), name=f"api-annotation-{name}")


class _OwnFormats(BaseContentNegotiation):
    """`format` and `Accept` name the file's format here, not a renderer. Errors stay JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def _export(kind: str, description: str) -> Any:
    options = {"format": list(FORMATS)} if kind != "texts" else {}
    if kind == "labels":
        options |= {"scheme": Scheme.values, "grouping": list(GROUPINGS)}
    media = [FORMATS[name].split(";")[0] for name in options.get("format", ["jsonl"])]

    class Export(APIView):
        roles = frozenset({Role.ADMIN})
        content_negotiation_class = _OwnFormats

        @extend_schema(
            description=description,
            parameters=[OpenApiParameter(name, enum=values) for name, values in options.items()],
            responses={(200, media_type): OpenApiTypes.STR for media_type in media},
        )
        def get(self, request: Any) -> StreamingHttpResponse:
            form = ExportForm(request.query_params)
            if not form.is_valid():
                raise exceptions.ValidationError(form.errors)
            return download(request.user, kind, form, for_program=True)

    return path(f"exports/{kind}/", Export.as_view(), name=f"api-export-{kind}")


urlpatterns = [
    path("annotations/next/", Next.as_view(), name="api-annotation-next"),
    path("annotations/<int:pk>/", Detail.as_view(), name="api-annotation"),
    _action("save", "Keep a draft. 409 if it is out of date.", AnnotationAnswer, AnnotationSaved),
    _action("submit", "Finish or revise. Safe to repeat.", AnnotationAnswer, AnnotationSaved),
    _action("skip", "Hand the text back, or discard unsubmitted changes.", AnnotationSkip, None),
    path("annotations/<int:pk>/resume/", Resume.as_view(), name="api-annotation-resume"),
    _action("flag", "Pull back a text that still identifies someone.", TextFlag, None),
    *(_export(kind, description) for kind, description in EXPORTS.items()),
]
