"""The pages that show a stored report."""

from typing import Any

from django.http import Http404, HttpResponse

from reporting import advice, charts
from reporting.tables import Row
from reporting.trends import trend_tables
from reporting.views.showing import Page, report_page
from triage.nlp.evaluation.tiers import TIERS
from triage.nlp.fairness.significance import BETTER, NO_GAP, TOO_FEW, WORSE

VERSIONS_COMPARED = 6


@report_page("How the model is doing")
def overview(page: Page) -> HttpResponse:
    found = advice.summary(page.document)
    steps = advice.next_steps(page.report.version, page.document, found)
    return page.render("overview", found=found, steps=steps)


@report_page("Trust tiers")
def tiers(page: Page) -> HttpResponse:
    calibration = charts.calibration(page.document["calibration"])
    return page.render("tiers", calibration_chart=calibration, **_areas(page.document))


@report_page("Fairness")
def fairness(page: Page) -> HttpResponse:
    report = page.document
    pairs = _worst_first(report["pairs"])
    return page.render("fairness", found=advice.summary(report), pairs=pairs, **_groups(report))


@report_page("Fairness")
def group(page: Page, group_id: int) -> HttpResponse:
    report = page.document
    row = next((row for row in report["groups"] if row["id"] == group_id), None)
    if row is None:
        raise Http404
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
    tables = trend_tables()
    compared = [row["version"] for row in tables["versions"]][-VERSIONS_COMPARED:]
    cells = {(row["group_id"], row["version"]): row for row in tables["version_groups"]}
    grid = [
        (row["name"], [cells.get((row["id"], version)) for version in compared])
        for row in page.document["groups"]
    ]
    return page.render(
        "trends",
        history=tables["versions"],
        compared=compared,
        grid=grid,
        version_chart=charts.over_time(tables["versions"], "version"),
        month_chart=charts.over_time(page.document["months"], "month"),
    )


@report_page("Model card", needs_figures=False)
def card(page: Page) -> HttpResponse:
    report, version = page.document, page.report.version
    return page.render(
        "card",
        title=f"Model card: version {version.pk}",
        found=advice.summary(report),
        activation=version.activations.order_by("pk").last(),
        **_areas(report),
        **_groups(report),
    )


def _areas(report: dict[str, Any]) -> dict[str, Any]:
    """Best first, with those that nothing has measured set apart."""
    measured = [area for area in report["areas"] if area["tier"]]
    measured.sort(key=lambda area: (TIERS.index(area["tier"]), -area["f05"]))
    return {
        "areas": measured,
        "unmeasured": [area["name"] for area in report["areas"] if not area["tier"]],
        "area_chart": charts.areas(measured, report["tier_rules"]["second"]),
    }


def _groups(report: dict[str, Any]) -> dict[str, Any]:
    groups = _worst_first(report["groups"])
    return {"groups": groups, "gap_chart": charts.group_gaps(groups)}


def _worst_first(rows: list[Row]) -> list[Row]:
    order = (WORSE, NO_GAP, BETTER, TOO_FEW)
    return sorted(rows, key=lambda row: (order.index(row["verdict"]), row["f1_gap"] or 0))
