"""Fairness from end to end, and the board's report: their pages, downloads and API."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import views
from rest_framework.response import Response

from reporting import board_workbook, operations, tasks
from reporting.board import BoardReport
from reporting.periods import PeriodForm
from reporting.service_fairness import COLUMNS
from reporting.service_findings import Findings
from reporting.views.operations import PERIOD, asked_period, figures_or_job
from reporting.views.reports import table_file
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.tables import XLSX
from triage.web.responses import as_file


def _fairness(request: SignedInRequest, form: PeriodForm) -> dict[str, Any]:
    kept, job = tasks.service_fairness_or_job(request.user, **form.cleaned_data)
    return {
        "fairness": kept and Findings(kept.figures),
        "counted_at": kept and kept.at,
        "job": job,
        "query": urlencode(form.days),
    }


@allow(Role.ADMIN)
def fairness(request: SignedInRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    context = _fairness(request, form) if form.is_valid() else {}
    return render(request, "operations/service_fairness.html", {"form": form, **context})


@allow(Role.ADMIN)
def board(request: SignedInRequest) -> HttpResponse:
    form, context = PeriodForm(request.GET), {}
    if form.is_valid():
        figures, job = figures_or_job(request, form)
        context = _fairness(request, form)
        context["board"] = figures and BoardReport(figures, context["fairness"])
        context["job"] = job or context["job"]
    return render(request, "operations/board.html", {"form": form, **context})


def _ready(request: SignedInRequest) -> tuple[PeriodForm, Findings | None]:
    form = PeriodForm(request.GET)
    if not form.is_valid():
        raise BadRequest
    return form, _fairness(request, form)["fairness"]


def _not_yet(request: SignedInRequest, page: str, form: PeriodForm) -> HttpResponse:
    messages.warning(
        request, "The figures are being worked out. Download them once they show here."
    )
    return redirect(reverse(page, query=form.days))


@allow(Role.ADMIN)
def download(request: SignedInRequest, table: str, format: str) -> HttpResponse:
    if table not in COLUMNS:
        raise Http404
    form, found = _ready(request)
    if not found:
        return _not_yet(request, "reporting:service", form)
    name = "-".join(["fairness", table, *found.figures["months"]])
    file = table_file(name, format, COLUMNS[table], found.figures[table])
    audit.record(request.user, audit.Action.EXPORTED, f"Fairness of the service: {table}")
    return file


@allow(Role.ADMIN)
def workbook(request: SignedInRequest) -> HttpResponse:
    form, found = _ready(request)
    if not found:
        return _not_yet(request, "reporting:board", form)
    report = BoardReport(operations.figures(**form.cleaned_data), found)
    audit.record(request.user, audit.Action.EXPORTED, "Board report")
    file = HttpResponse(board_workbook.content(report, found), XLSX)
    return as_file(board_workbook.file_name(report), file)


class ServiceFairness(views.APIView):
    """Each group and language against everyone else, in the months that a period touches.

    A hidden figure is null. The answer is 202 while they are being worked out: ask again soon.
    """

    roles = (Role.ADMIN,)

    @extend_schema(
        summary="Read the fairness of the whole service",
        parameters=PERIOD,
        responses={200: OpenApiTypes.OBJECT, 202: OpenApiTypes.OBJECT},
    )
    def get(self, request: Any) -> Response:
        kept, job = tasks.service_fairness_or_job(request.user, **asked_period(request))
        if kept:
            found = Findings(kept.figures)
            gaps = [f"{it.who}. {it.sentence}" for it in found.gaps]
            return Response(
                {"as_of": kept.at, "heading": found.heading, "gaps": gaps, **kept.figures}
            )
        if job and not job.is_open:
            detail = f"The figures could not be worked out. {job.error or 'The job was cancelled.'}"
            return Response({"detail": detail}, status=503)
        return Response(
            {"detail": "The figures are being worked out."}, 202, headers={"Retry-After": "3"}
        )
