"""The stored reports, for other programs."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import exceptions, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from reporting import reports, tables, tasks
from reporting.tables import COLUMNS, REPORT, SINGLE, TRENDS, trend_tables
from reporting.views.operations import Figures
from reporting.views.reports import chosen_version
from reporting.views.service import ServiceFairness
from triage.accounts.models import Role

_WORDS = {
    "name", "tier", "verdict", "measure", "group", "area",
    "missed", "instead", "first", "second", "month", "trained",
}  # fmt: skip


def _table(name: str) -> Any:
    fields: dict[str, Any] = {
        column: (serializers.CharField if column in _WORDS else serializers.FloatField)(
            allow_null=True
        )
        for column in COLUMNS[name]
    }
    title = f"Report{name.title().replace('_', '')}"
    return inline_serializer(title, fields, many=name not in SINGLE, allow_null=name == "random")


_DOCUMENT = {
    **{table: _table(table) for table in REPORT},
    "model": serializers.DictField(),
    "signs": serializers.ListField(child=serializers.DictField(), allow_null=True),
    "tier_rules": serializers.DictField(),
    "computed_at": serializers.DateTimeField(),
}


class ReportView(views.APIView):
    """A model's tiers and fairness, from held-out predictions, as the `report` command prints them.

    A hidden group stays listed, with null figures. The answer is 202 while the report is being
    worked out: ask again in a few seconds.
    """

    roles = frozenset({Role.ADMIN})

    @extend_schema(
        summary="Read a model's report",
        parameters=[OpenApiParameter("version", int, description="By default, the active one.")],
        responses={
            200: inline_serializer("Report", _DOCUMENT),
            202: inline_serializer("ReportPending", {"detail": serializers.CharField()}),
        },
    )
    def get(self, request: Any) -> Response:
        version = chosen_version(request.query_params.get("version"))
        if version is None:
            raise exceptions.NotFound("No model is active yet.")
        if report := reports.stored(version):
            return Response(tables.document(report))
        job = tasks.awaited_job(request.user)
        if job and job.error:
            return Response({"detail": f"The report could not be made. {job.error}"}, status=503)
        pending = {"detail": "The report is being worked out."}
        return Response(pending, status=202, headers={"Retry-After": "3"})


class TrendsView(views.APIView):
    """The latest model versions' figures, overall and for each group, oldest first."""

    roles = frozenset({Role.ADMIN})

    @extend_schema(
        summary="Follow the figures across model versions",
        responses=inline_serializer("Trends", {table: _table(table) for table in TRENDS}),
    )
    def get(self, request: Request) -> Response:
        return Response(trend_tables())


urlpatterns = [
    path("operations/", Figures.as_view(), name="api-operations"),
    path("report/", ReportView.as_view(), name="api-report"),
    path("report/service/", ServiceFairness.as_view(), name="api-report-service"),
    path("report/trends/", TrendsView.as_view(), name="api-report-trends"),
]
