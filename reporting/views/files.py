"""Downloads, and the list of errors."""

from collections.abc import Iterable

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse

from reporting import exports, mistakes
from reporting.forms import MistakeFilter
from reporting.tables import COLUMNS, Row
from reporting.views.showing import Page, report_page
from triage.accounts import audit
from triage.tables import FORMATS, csv_chunks
from triage.web.responses import as_file

ERRORS_A_PAGE = 20
# Far more than anyone reads, and few enough texts to send at once.
MOST_ERRORS_SENT = 5000


@report_page("Download", needs_figures=False)
def download(page: Page, table: str, format: str) -> HttpResponse:
    """One table as CSV or JSON, or the whole report as JSON."""
    if (table, format) == ("report", "json"):
        response: HttpResponse = JsonResponse(page.document)
    elif table in COLUMNS and format == "json":
        response = JsonResponse(exports.rows(page.report, table), safe=False)
    elif table in COLUMNS and format == "csv":
        response = HttpResponse(exports.as_csv(page.report, table), FORMATS["csv"])
    else:
        raise Http404
    return _attached(response, page, table, format)


@report_page("Errors")
def errors(page: Page) -> HttpResponse:
    form, format = MistakeFilter(page.report, page.request.GET), page.request.GET.get("format")
    if not form.is_valid():
        return page.render("errors", form=form)
    if format in ("csv", "json"):
        found = mistakes.describe(form.mistakes()[:MOST_ERRORS_SENT])
        rows = _audited(page, audit.Action.EXPORTED, found)
        if format == "json":
            return _attached(JsonResponse(rows, safe=False), page, "errors", format)
        cells = csv_chunks(mistakes.COLUMNS, (list(row.values()) for row in rows))
        return _attached(HttpResponse(cells, FORMATS["csv"]), page, "errors", format)
    part = Paginator(form.mistakes(), ERRORS_A_PAGE).get_page(page.request.GET.get("page"))
    rows = _audited(page, audit.Action.VIEWED, mistakes.describe(part))
    return page.render("errors", form=form, page=part, rows=rows, most=MOST_ERRORS_SENT)


def _audited(page: Page, action: str, found: Iterable[Row]) -> list[Row]:
    rows = list(found)
    if request_ids := sorted({row.pop("request") for row in rows}):
        detail = f"De-identified texts behind the errors of model version {page.report.version_id}"
        audit.record(page.request.user, action, detail, request_ids)
    return rows


def _attached(response: HttpResponse, page: Page, table: str, format: str) -> HttpResponse:
    name = f"version-{page.report.version_id}-{table.replace('_', '-')}.{format}"
    return as_file(name, response)
