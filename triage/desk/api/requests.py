import hashlib
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, generics
from rest_framework.response import Response

from triage.accounts import audit
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.desk import dossier, editing, facts, reviews
from triage.desk.api.record import EditSerializer
from triage.desk.api.serializers import RequestSerializer, ReviewSerializer
from triage.desk.facts import Topic
from triage.desk.models import Case, Review
from triage.intake.arrival import receive
from triage.intake.models import WITH_STORY, Request
from triage.intake.stories import id_fault
from triage.web.staleness import seen_by, tagged

READ = "Read through the API"
_LABELLED = Q(case__state=Case.State.LABELLED)
FILTERS = {
    "status": {
        "waiting": Q(case__reviewed_at=None) & ~_LABELLED,
        "reviewed": Q(case__reviewed_at__isnull=False),
        "labelled": Q(case__reviewed_at=None) & _LABELLED,
    },
    "stage": {state: Q(case__state=state) for state in Case.State.values},
}


class RequestView(generics.GenericAPIView[Request]):
    roles = (Role.INTAKE,)
    serializer_class: Any = RequestSerializer

    def get_queryset(self) -> QuerySet[Request]:
        areas = Area.objects.only("name", "retired", "exclusive")
        return Request.objects.select_related(
            "suggestion__guess", "case", "contact", "eligibility__by"
        ).prefetch_related(
            "steps",
            "flags",
            "hints",
            "deadlines",
            "running_limits__limit",
            "parties",
            "referrals__service",
            Prefetch("suggestion__areas", areas),
            Prefetch("reviews", Review.objects.select_related("by").order_by("number")),
            Prefetch("reviews__areas", areas),
        )

    def get_object(self) -> Request:
        if id_fault(self.kwargs["id"]):
            raise Http404
        return dossier.fetch(reference=self.kwargs["id"])

    def shown(self, stored: Request, status: int = 200) -> Response:
        """The request as it now is."""
        fresh = generics.get_object_or_404(self.get_queryset(), pk=stored.pk)
        response = Response(RequestSerializer(fresh).data, status=status)
        return tagged(response, facts.of(dossier.Dossier(fresh)))


class Requests(RequestView):
    @extend_schema(
        operation_id="requests_list",
        parameters=[OpenApiParameter(name, enum=[*values]) for name, values in FILTERS.items()],
        responses=RequestSerializer(many=True),
    )
    def get(self, request: Any) -> Response:
        """Requests, oldest first. Follow `next` for more."""
        requests = self.get_queryset().filter(WITH_STORY)
        for name, values in FILTERS.items():
            if value := request.query_params.get(name):
                if value not in values:
                    message = f"Choose one of: {', '.join(values)}."
                    raise exceptions.ValidationError({name: [message]})
                requests = requests.filter(values[value])
        page = self.paginate_queryset(requests) or []
        if page:
            audit.record(request.user, audit.Action.VIEWED, READ, [row.pk for row in page])
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        parameters=[
            OpenApiParameter(
                "Idempotency-Key",
                location=OpenApiParameter.HEADER,
                description="Makes a retry safe when you have no `id` of your own.",
            )
        ],
        responses={201: RequestSerializer, 200: RequestSerializer},
    )
    def post(self, request: Any) -> Response:
        """Store a request: 201 if new, 200 if sent before, 409 if its id has another text."""
        sent = self.get_serializer(data=request.data)
        sent.is_valid(raise_exception=True)
        fields = dict(sent.validated_data)
        if key := request.headers.get("Idempotency-Key"):
            own_key = f"{request.user.pk} {key}".encode()
            fields.setdefault("reference", hashlib.sha256(own_key).hexdigest()[:20])
        stored, new = receive(by=request.user, source=Request.Source.API, **fields)
        if not new:
            audit.record(request.user, audit.Action.VIEWED, READ, [stored.pk])
        return self.shown(stored, 201 if new else 200)


class OneRequest(RequestView):
    def get(self, request: Any, id: str) -> Response:
        """One request, with its flags, deadlines, suggestion, reviews and pipeline."""
        stored = self.get_object()
        audit.record(request.user, audit.Action.VIEWED, READ, [stored.pk])
        return self.shown(stored)

    @extend_schema(request=EditSerializer, responses=RequestSerializer)
    def patch(self, request: Any, id: str) -> Response:
        """Correct its names, date received, groups or contact details, and check it again."""
        stored = self.get_object()
        sent = EditSerializer(data=request.data, partial=True, context={"stored": stored})
        sent.is_valid(raise_exception=True)
        with transaction.atomic():
            facts.require_as_seen(stored, seen_by(request), sent.rests_on)
            editing.edit(stored, request.user, **sent.validated_data)
        audit.record(request.user, audit.Action.VIEWED, READ, [stored.pk])
        return self.shown(stored)


class Reviews(RequestView):
    serializer_class = ReviewSerializer

    @extend_schema(responses={201: ReviewSerializer})
    def post(self, request: Any, id: str) -> Response:
        """Record a person's decision on the request's areas."""
        stored, sent = self.get_object(), self.get_serializer(data=request.data)
        sent.is_valid(raise_exception=True)
        unscreened = bool(dossier.Dossier(stored).unscreened)
        shown = reviews.Shown.of(reviews.visible_suggestion(stored), unscreened)
        with transaction.atomic():
            facts.require_as_seen(stored, seen_by(request), [Topic.AREAS, Topic.STORY])
            review = reviews.decide(stored, request.user, shown=shown, **sent.validated_data)
        return Response(self.get_serializer(review).data, status=201)
