"""What the report pages share: finding the version and its report, and sending a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from reporting import advice, blind_reviews, reports, tables, tasks
from reporting.models import Report
from reporting.tables import Row
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.learning.models import ModelVersion
from triage.tables import FORMATS
from triage.web.responses import as_file

VERSIONS_OFFERED = 50


@dataclass
class Page:
    request: SignedInRequest
    title: str
    report: Report

    @cached_property
    def document(self) -> dict[str, Any]:
        return tables.document(self.report)

    def render(self, template: str, **context: Any) -> HttpResponse:
        version, job = self.report.version, tasks.latest_job()
        shared = {"report": self.document, "computed_at": self.report.computed_at}
        shared["job"] = job if job and job.is_open else None
        return _render(self.request, template, self.title, version, shared | context)


def report_page(
    title: str, *, needs_figures: bool = True
) -> Callable[[Callable[..., HttpResponse]], Callable[..., HttpResponse]]:
    """Make a view of a function of a `Page`. The version is the active one unless one is named."""

    def decorate(show: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        @allow(Role.ADMIN)
        @wraps(show)
        def view(request: SignedInRequest, pk: int | None = None, **more: Any) -> HttpResponse:
            version = chosen_version(request.GET.get("version") if pk is None else str(pk))
            report = version and reports.stored(version)
            if version and not report:
                job = tasks.awaited_job(request.user)
                return _render(request, "waiting", title, version, {"job": job})
            if not report or (needs_figures and not report.data["overall"][0]["requests"]):
                return _render(request, "unmeasured", title, version, {"step": advice.first_step()})
            return show(Page(request, title, report), **more)

        return view

    return decorate


def chosen_version(number: str | None) -> ModelVersion | None:
    if not number:
        return ModelVersion.objects.active()
    if not number.isdecimal() or len(number) > 18:
        raise Http404
    return get_object_or_404(ModelVersion.objects.trained(), pk=number)


def table_file(name: str, format: str, columns: Sequence[str], rows: list[Row]) -> HttpResponse:
    """A table to download, as CSV or JSON."""
    if format == "json":
        return as_file(f"{name}.json", JsonResponse(rows, safe=False))
    if format == "csv":
        return as_file(f"{name}.csv", HttpResponse(tables.as_csv(columns, rows), FORMATS["csv"]))
    raise Http404


def _render(
    request: SignedInRequest,
    template: str,
    title: str,
    version: ModelVersion | None,
    context: dict[str, Any],
) -> HttpResponse:
    latest = ModelVersion.objects.trained().order_by("-active", "-pk")
    shared = {
        "title": title,
        "version": version,
        # Left uncalled: only the pages that show it work it out.
        "live_accuracy": blind_reviews.live_accuracy,
        "versions": latest.values("pk", "active")[:VERSIONS_OFFERED],
    }
    return render(request, f"reporting/{template}.html", shared | context)
