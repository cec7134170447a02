"""The operations page, its downloads and its API, for a period that the admin chooses."""

from dataclasses import asdict
from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import Http404, HttpResponse
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, views
from rest_framework.response import Response

from reporting import operations, tasks
from reporting.operations import FEWEST_VERDICTS, TABLES
from reporting.views.reports import table_file
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.jobs.models import Job, State


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        validators=[MinValueValidator(date(1990, 1, 1)), MaxValueValidator(date(2100, 1, 1))],
    )


class PeriodForm(forms.Form):
    first = _day("Received from")
    last = _day("To")

    def __init__(self, query: Any) -> None:
        super().__init__({name: query.get(name) or day for name, day in operations.usual().items()})

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["first"] > self.cleaned_data["last"]:
            raise forms.ValidationError("The first day comes after the last.")


@allow(Role.ADMIN)
def page(request: SignedInRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    figures = operations.latest(**form.cleaned_data) if form.is_valid() else None
    job = _job_for(request, form) if form.is_valid() and not figures else None
    context = {"form": form, "figures": figures, "job": job, "fewest_verdicts": FEWEST_VERDICTS}
    return render(request, "operations/page.html", context)


def _job_for(request: SignedInRequest, form: PeriodForm) -> Job:
    """The period's latest job, unless that has been done and its figures have since expired."""
    period = {name: day.isoformat() for name, day in form.cleaned_data.items()}
    job = tasks.keep_figures.latest(arguments=period)
    if job and job.state != State.DONE:
        return job
    return tasks.keep_figures.start(request.user, **period)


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

    @extend_schema(
        parameters=[OpenApiParameter(name, OpenApiTypes.DATE) for name in PeriodForm.base_fields],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Any) -> Response:
        """The operations page's tables and the live accuracy, for requests received in a period."""
        form = PeriodForm(request.query_params)
        if not form.is_valid():
            raise exceptions.ValidationError(dict(form.errors))
        figures = operations.figures(**form.cleaned_data)
        return Response(figures | {"accuracy": asdict(figures["accuracy"])})
