"""The board's report as one workbook, with the funder's codes."""

from collections.abc import Iterable, Iterator, Mapping

from django.conf import settings
from django.utils import timezone

from reporting.board import BoardReport
from reporting.service_findings import Findings
from reporting.tables import Row
from triage.learning.summaries import Performance
from triage.tables import Sheet, workbook_bytes

_AREA = {"area": "Area", "code": "Funder's code"}
_ENDS = {
    "with_lawyer": "Got a lawyer",
    "referred": "Referred",
    "closed": "Closed",
    "open": "Still waiting",
}
_HOURS = {"matters": "Matters finished", "timed": "With time recorded", "hours": "Hours"}
_REQUESTS = {"requests": "Requests"}
_MONTHS = {"month": "Month", "received": "Received", "reviewed": "Reviewed", **_ENDS}
# By the name of an operations table: its sheet, and the heading of each column that goes on it.
_SHEETS = {
    "areas": ("Demand by area", {**_AREA, **_REQUESTS, **_ENDS}),
    "waits": (
        "Waiting times",
        {
            "wait": "From arrival",
            **_REQUESTS,
            "median_hours": "Median, in hours",
            "p90_hours": "9 in 10 within, in hours",
        },
    ),
    "outcomes": ("Outcomes", {"outcome": "Where they are now", **_REQUESTS}),
    "referrals": ("Referrals", {"service": "Service", **_REQUESTS}),
    "unmet": (
        "Unmet need",
        {
            **_AREA,
            "no_capacity": "No lawyer available",
            "not_eligible": "Not eligible",
            "conflict": "Conflict of interest",
            "no_contact": "Not reached",
            "open": "Still waiting",
        },
    ),
    "pro_bono": ("Pro bono by outcome", {"outcome": "Outcome", **_HOURS}),
    "pro_bono_areas": ("Pro bono by area", {**_AREA, **_HOURS}),
}
_NOTES = {
    "Left out": "Spam and imported history. Groups and languages leave out duplicates too.",
    "Areas": "A request or matter counts in each of its areas. Its hours are shared among them.",
    "Pro bono": "Matters that were finished in the period, whenever they were received.",
    "Empty figures": "Hidden to protect a few people, or a median that is not yet reached.",
    "Like requests": "Those in the same areas, and as urgent.",
    "Gaps": "A gap is a reason to look, not proof of cause.",
}


def file_name(report: BoardReport) -> str:
    return f"board-report-{report.figures['first']}-to-{report.figures['last']}.xlsx"


def content(report: BoardReport, fairness: Findings) -> bytes:
    demand = {"kind": "Kind", "name": "Name", **_REQUESTS}
    steps = {"action": "What to do", "reason": "Why"}
    return workbook_bytes(
        [
            Sheet("About", ["About this report", "Value"], [*_about(report, fairness)]),
            _sheet("Demand by month", _MONTHS, report.months)._replace(
                formats={"Month": "mmm yyyy"}
            ),
            _sheet("Demand by group and language", demand, fairness.figures["demand"]),
            *(_sheet(*sheet, report.figures[table]) for table, sheet in _SHEETS.items()),
            _model(report),
            _comparisons(fairness, waits=True),
            _comparisons(fairness, waits=False),
            _sheet("What to do next", steps, (step._asdict() for step in report.steps)),
        ]
    )


def _sheet(name: str, headings: Mapping[str, str], rows: Iterable[Row]) -> Sheet:
    return Sheet(name, [*headings.values()], [[row[key] for key in headings] for row in rows])


def _about(report: BoardReport, fairness: Findings) -> Iterator[tuple]:
    figures = report.figures
    yield "Service", report.service
    if settings.DEMO:
        yield "Demo", "The history is simulated, and one gap is planted."
    yield "Received from", figures["first"]
    yield "Received to", figures["last"]
    yield "Made on", timezone.localdate()
    yield "Requests received", figures["totals"]["received"]
    yield "Pro bono hours", figures["pro_bono_totals"]["hours"]
    yield "Fairness", fairness.heading
    yield "Requests counted by group and language", fairness.figures["requests"]
    yield "Months that those cover", " to ".join(f"{day:%B %Y}" for day in fairness.months)
    yield from _NOTES.items()


def _model(report: BoardReport) -> Sheet:
    blind = report.figures["accuracy"].blind
    rows = [
        ("Blind reviews in the period", blind.reviews, blind.recall.value, blind.precision.value)
    ]
    if report.version:
        tested = Performance.of(report.version)
        name = f"{report.version}, on labelled requests"
        rows.append((name, tested.requests, tested.found, tested.right))
    shares = ["Areas found", "Suggestions right"]
    return Sheet("The model", ["Test", "Requests", *shares], rows, dict.fromkeys(shares, "0%"))


def _comparisons(fairness: Findings, waits: bool) -> Sheet:
    unit = ", median hours" if waits else ""
    figures = {
        "figure": f"Theirs{unit}",
        "expected": f"Everyone else with like requests{unit}",
        "others": f"Everyone else{unit}",
    }
    headings = {"who": "Group or language", "what": "Measure", "standing": "Finding", **_REQUESTS}
    headings |= {"waiting": "Still waiting"} if waits else {}
    rows = (
        it.row | {"who": it.who, "what": it.what, "standing": it.standing}
        for theirs in fairness.by_whom.values()
        for it in theirs
        if it.is_wait == waits
    )
    sheet = _sheet(f"Fairness of {'waits' if waits else 'results'}", headings | figures, rows)
    return sheet._replace(formats=dict.fromkeys(figures.values(), "0.0" if waits else "0%"))
