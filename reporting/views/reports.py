"""The report pages and their downloads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from reporting import advice, blind_reviews, charts, mistakes, reports, tables, tasks
from reporting.mistakes import MistakeFilter
from reporting.models import Report
from reporting.tables import COLUMNS, Row
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.jobs.models import Job
from triage.learning.evaluation import track_records
from triage.learning.forms import TierSettingsForm
from triage.learning.models import ModelVersion, TierSettings
from triage.nlp.evaluation.tiers import TIERS
from triage.nlp.fairness.significance import BETTER, NO_GAP, TOO_FEW, WORSE
from triage.tables import FORMATS
from triage.web.forms import posted
from triage.web.responses import as_file, done, go_back
from triage.web.staleness import guard, guarded

VERSIONS_OFFERED = 50
VERSIONS_COMPARED = 6
ERRORS_A_PAGE = 20
# Far more than anyone reads, and few enough texts to send at once.
MOST_ERRORS_SENT = 5000


@dataclass
class Page:
    request: SignedInRequest
    title: str
    report: Report

    @cached_property
    def document(self) -> dict[str, Any]:
        return tables.document(self.report)

    @cached_property
    def found(self) -> dict[str, Any]:
        tested = self.document["overall"]["requests"]
        return advice.summary(self.report.version, self.document) if tested else {}

    def render(self, template: str, **context: Any) -> HttpResponse:
        version = self.report.version
        shared = {"report": self.document, "computed_at": self.report.computed_at}
        shared |= {"found": self.found, "job": tasks.updating(version)}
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
                updating = version and tasks.updating(version)
                context = {"step": advice.first_step(version), "job": updating}
                return _render(request, "unmeasured", title, version, context)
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
        "coverage": version and advice.coverage(version),
        # Left uncalled: only the pages that show it work it out.
        "live_accuracy": blind_reviews.live_accuracy,
        "versions": latest.values("pk", "active")[:VERSIONS_OFFERED],
    }
    return render(request, f"reporting/{template}.html", shared | context)


@report_page("Overview")
def overview(page: Page) -> HttpResponse:
    steps = advice.next_steps(page.report.version, page.document, page.found)
    return page.render("overview", steps=steps)


@report_page("Trust tiers")
def tiers(page: Page) -> HttpResponse:
    calibration = charts.calibration(page.document["calibration"])
    return page.render("tiers", calibration_chart=calibration, **_areas(page))


@report_page("Fairness of area suggestions")
def fairness(page: Page) -> HttpResponse:
    report = page.document
    pairs = _worst_first(report["pairs"])
    return page.render("fairness", pairs=pairs, **_groups(report))


@report_page("Fairness of area suggestions")
def group(page: Page, group_id: int) -> HttpResponse:
    report = page.document
    row = next((row for row in report["groups"] if row["id"] == group_id), None)
    if row is None:
        raise Http404
    row = advice.with_sample_size(row, report["overall"]["requests"])
    tiers, areas = (
        [part for part in report[table] if part["group_id"] == group_id]
        for table in ("group_tiers", "group_areas")
    )
    areas.sort(key=lambda area: (area["f1_gap"] or 0) * area["cases"])
    pairs = [pair for pair in report["pairs"] if group_id in (pair["first_id"], pair["second_id"])]
    return page.render(
        "group", title=row["name"], group=row, tiers=tiers, areas=areas, pairs=_worst_first(pairs)
    )


@report_page("Trends")
def trends(page: Page) -> HttpResponse:
    history = tables.trend_tables()
    compared = [row["version"] for row in history["versions"]][-VERSIONS_COMPARED:]
    cells = {(row["group_id"], row["version"]): row for row in history["version_groups"]}
    grid = [
        (row["name"], [cells.get((row["id"], version)) for version in compared])
        for row in _groups(page.document)["groups"]
    ]
    models = ModelVersion.objects.prefetch_related("activations").in_bulk(
        [row["version"] for row in history["versions"]]
    )
    listed = [row | {"model": models[row["version"]]} for row in history["versions"]]
    earlier = (models[pk] for pk in sorted(models, reverse=True) if pk < page.report.version_id)
    return page.render(
        "trends",
        history=listed,
        earlier=next((model for model in earlier if model.activations.all()), None),
        compared=[models[pk] for pk in compared],
        grid=grid,
        month_chart=charts.by_month(page.document["months"]),
    )


@report_page("Model card", needs_figures=False)
def card(page: Page) -> HttpResponse:
    report, version = page.document, page.report.version
    activations = list(version.activations.order_by("pk"))
    return page.render(
        "card",
        title=f"Model card: version {version.pk}",
        activation=activations[-1] if activations else None,
        activations=activations,
        **_areas(page),
        **_groups(report),
    )


@report_page("Errors")
def errors(page: Page) -> HttpResponse:
    form, format = MistakeFilter(page.report, page.request.GET), page.request.GET.get("format")
    if not form.is_valid():
        return page.render("errors", form=form)
    if format in ("csv", "json"):
        found = mistakes.describe(form.mistakes()[:MOST_ERRORS_SENT])
        rows = _audited(page, audit.Action.EXPORTED, found)
        return table_file(_file_name(page, "errors"), format, mistakes.COLUMNS, rows)
    part = Paginator(form.mistakes(), ERRORS_A_PAGE).get_page(page.request.GET.get("page"))
    rows = _audited(page, audit.Action.VIEWED, mistakes.describe(part))
    return page.render("errors", form=form, page=part, rows=rows, most=MOST_ERRORS_SENT)


@report_page("Download", needs_figures=False)
def download(page: Page, table: str, format: str) -> HttpResponse:
    """One table as CSV or JSON, or the whole report as JSON."""
    if (table, format) == ("report", "json"):
        return as_file(f"{_file_name(page, table)}.json", JsonResponse(page.document))
    if table not in COLUMNS:
        raise Http404
    rows = tables.rows(page.report, table)
    return table_file(_file_name(page, table), format, COLUMNS[table], rows)


@allow(Role.ADMIN)
@guarded
def tier_settings(request: SignedInRequest) -> HttpResponse:
    form = guard(TierSettingsForm(posted(request), instance=TierSettings.load()))
    if form.is_valid():
        form.save()
        audit.record(request.user, audit.Action.CHANGED, "Tier settings")
        return done(request, "Saved. Staff see the new tiers from now on.", "reporting:tiers")
    active = ModelVersion.objects.active()
    report = reports.stored(active) if active else None
    context = {"form": form, "title": "Tier settings", "report": report and report.data}
    return render(request, "reporting/tier_settings.html", context)


@allow(Role.ADMIN)
@require_POST
def update(request: SignedInRequest, pk: int) -> HttpResponse:
    """Count the latest labels now, without waiting for the workers to get round to it."""
    version = get_object_or_404(ModelVersion.objects.trained(), pk=pk)
    if not Job.objects.open().filter(task=tasks.refresh.name, arguments__version_id=pk).exists():
        tasks.refresh.start(request.user, version_id=version.pk)
    return go_back(request, reverse("reporting:overview"))


def _areas(page: Page) -> dict[str, Any]:
    """Best first, with those that nothing has measured set apart."""
    report = page.document
    measured = [area for area in report["areas"] if area["tier"]]
    measured.sort(key=lambda area: (TIERS.index(area["tier"]), -area["f05"]))
    records = track_records(page.report.version)
    return {
        "areas": [area | {"record": records[area["id"]]} for area in measured],
        "unmeasured": [area["name"] for area in report["areas"] if not area["tier"]],
        "area_chart": charts.areas(measured, report["tier_rules"]["second"]),
    }


def _groups(report: dict[str, Any]) -> dict[str, Any]:
    """A group with no figures and no verdict gets no row."""
    ordered = _worst_first(report["groups"])
    groups = [group for group in ordered if group["n"] or group["verdict"] != TOO_FEW]
    return {"groups": groups, "gap_chart": charts.group_gaps(groups)}


def _worst_first(rows: list[Row]) -> list[Row]:
    order = (WORSE, NO_GAP, BETTER, TOO_FEW)
    return sorted(rows, key=lambda row: (order.index(row["verdict"]), row["f1_gap"] or 0))


def _audited(page: Page, action: str, found: Iterable[Row]) -> list[Row]:
    rows = list(found)
    if request_ids := sorted({row.pop("request") for row in rows}):
        detail = f"De-identified texts behind the errors of model version {page.report.version_id}"
        audit.record(page.request.user, action, detail, request_ids)
    return rows


def _file_name(page: Page, table: str) -> str:
    return f"version-{page.report.version_id}-{table.replace('_', '-')}"
