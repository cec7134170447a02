"""Comparing the debiasing methods, and training with one."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from reporting import charts, debiasing, reports, tasks
from reporting.models import Comparison
from reporting.tables import Row
from reporting.views.reports import table_file
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.jobs.models import State
from triage.learning.data import has_group_to_debias
from triage.learning.tasks import start_training
from triage.nlp.debiasing import FEWEST_TEXTS, METHODS
from triage.web.responses import refusal_as_message


@allow(Role.ADMIN)
def page(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        with refusal_as_message(request):
            tasks.start_comparison(request.user)
        return redirect("reporting:debiasing")
    comparison = Comparison.objects.last()
    job = tasks.compare_debiasing.latest()
    context: dict[str, Any] = {"title": "Debiasing", "fewest": FEWEST_TEXTS}
    superseded = job and comparison and job.ended_at and job.ended_at < comparison.computed_at
    if job and job.state != State.DONE and not superseded:
        context["job"] = job
    if comparison:
        context |= _results(comparison)
    else:
        context["possible"] = has_group_to_debias()
    return render(request, "reporting/debiasing.html", context)


@allow(Role.ADMIN)
@require_POST
def train(request: SignedInRequest) -> HttpResponse:
    comparison, method = Comparison.objects.last(), request.POST.get("method", "")
    if comparison is None or method not in METHODS:
        messages.error(request, "Compare the methods, and then choose one to train with.")
        return redirect("reporting:debiasing")
    version = debiasing.version_for(comparison, method)
    version.created_by = request.user
    return redirect(start_training(version))


@allow(Role.ADMIN)
def download(request: SignedInRequest, table: str, format: str) -> HttpResponse:
    if table not in debiasing.COLUMNS:
        raise Http404
    comparison = get_object_or_404(Comparison.objects.order_by("-pk")[:1])
    rows = debiasing.rows(comparison, table)
    return table_file(f"debiasing-{table}", format, debiasing.COLUMNS[table], rows)


def _results(comparison: Comparison) -> dict[str, Any]:
    methods = debiasing.rows(comparison, "methods")
    by_group: dict[str, list[Row]] = {}
    for row in debiasing.rows(comparison, "groups"):
        by_group.setdefault(row["group"], []).append(row)
    return {
        "comparison": comparison,
        "outdated": comparison.sources != reports.sources(),
        "conclusion": debiasing.conclusion(comparison),
        "methods": methods,
        "groups": list(by_group.items()),
        "worst_chart": charts.debiasing(methods, "worst_f1", "Lowest group's F1: change in points"),
        "overall_chart": charts.debiasing(methods, "f1", "Overall F1: change in points"),
    }
