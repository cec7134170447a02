"""The queue."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, generics, pagination, serializers
from rest_framework.response import Response

from triage.accounts import audit
from triage.accounts.models import Role
from triage.desk import queue, screening
from triage.desk.api.fields import Nullable, texts
from triage.desk.api.requests import READ
from triage.desk.api.serializers import UNREAD, StandingSerializer
from triage.desk.models import Case


class QueueRowSerializer(StandingSerializer):
    id = serializers.CharField(source="reference")
    received_at = serializers.DateTimeField()
    stage = serializers.ChoiceField(Case.State.choices, source="state")
    excerpt = serializers.CharField()
    translated = serializers.BooleanField(help_text="The excerpt is from a translation.")
    unread = Nullable(help_text=UNREAD)
    screened = serializers.BooleanField()
    flags = texts(help_text="Those that nobody has dealt with, in words.")
    acted_on = texts(help_text="The flags that have been acted on.")
    hints = texts()
    due = serializers.DateField(allow_null=True)
    due_confirmed = serializers.BooleanField()
    due_unanchored = serializers.BooleanField(help_text="A deadline may be much earlier.")
    limit_running = serializers.BooleanField(help_text="One may be: ask when it began.")
    blind = serializers.BooleanField()
    suggested = texts(help_text="Empty once reviewed, and while blind.")
    decided = texts()


class QueuePages(pagination.PageNumberPagination):
    page_size = 100

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        described = super().get_paginated_response_schema(schema)
        described["properties"]["unscreened"] = {"type": "integer"}
        return described


class Queue(generics.GenericAPIView[Case]):
    roles = (Role.INTAKE,)
    pagination_class = QueuePages

    @extend_schema(
        parameters=[
            OpenApiParameter("q", description="Words, a name or an id."),
            OpenApiParameter("status", description="A stage, `open`, `reviewed` or `any`."),
            OpenApiParameter("area", description="An area's id, or `none`."),
        ],
        responses=QueueRowSerializer(many=True),
    )
    def get(self, request: Any) -> Response:
        """Open requests by priority, and then the oldest.

        While `unscreened` is above 0 the order may change.
        """
        unscreened = screening.unscreened().steps().count()
        form = queue.QueueForm(request.query_params)
        if not form.is_valid():
            raise exceptions.ValidationError(dict(form.errors))
        pks: Any = self.paginate_queryset(form.cases().values_list("pk", flat=True))
        if pks:
            audit.record(request.user, audit.Action.VIEWED, READ, pks)
        response = self.get_paginated_response(QueueRowSerializer(queue.rows(pks), many=True).data)
        response.data["unscreened"] = unscreened
        return response
