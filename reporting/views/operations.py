"""The operations page, its downloads and its API, for a period that the admin chooses."""

from dataclasses import asdict
from datetime import date
from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, views
from rest_framework.response import Response

from reporting import operations, tasks
from reporting.operations import FEWEST_VERDICTS, TABLES
from reporting.periods import PeriodForm
from reporting.views.reports import table_file
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.jobs.models import Job

PERIOD = [OpenApiParameter(name, OpenApiTypes.DATE) for name in PeriodForm.base_fields]


@allow(Role.ADMIN)
def page(request: SignedInRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    figures, job = figures_or_job(request, form) if form.is_valid() else (None, None)
    context = {"form": form, "figures": figures, "job": job, "fewest_verdicts": FEWEST_VERDICTS}
    return render(request, "operations/page.html", context)


def figures_or_job(
    request: SignedInRequest, form: PeriodForm
) -> tuple[operations.Figures | None, Job | None]:
    if figures := operations.latest(**form.cleaned_data):
        return figures, None
    return None, tasks.job_for(tasks.keep_figures, request.user, form.days)


def asked_period(request: Any) -> dict[str, date]:
    """That of a call to the API."""
    form = PeriodForm(request.query_params)
    if not form.is_valid():
        raise exceptions.ValidationError(dict(form.errors))
    return form.cleaned_data


@allow(Role.ADMIN)
def export(request: SignedInRequest, table: str) -> HttpResponse:
    form = PeriodForm(request.GET)
    if table not in TABLES:
        raise Http404
    if not form.is_valid():
        raise BadRequest
    figures = operations.figures(**form.cleaned_data)
    audit.record(request.user, audit.Action.EXPORTED, f"Operations: {table}")
    name = f"{table}-{figures['first']}-to-{figures['last']}"
    return table_file(name, "csv", TABLES[table], figures[table])


class Figures(views.APIView):
    roles = (Role.ADMIN,)

    @extend_schema(parameters=PERIOD, responses=OpenApiTypes.OBJECT)
    def get(self, request: Any) -> Response:
        """The operations page's tables and the live accuracy, for requests received in a period."""
        figures = operations.figures(**asked_period(request))
        return Response(figures | {"accuracy": asdict(figures["accuracy"])})
