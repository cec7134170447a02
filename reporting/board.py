"""The report for the board and the funder. It counts nothing itself, and says what figures mean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from dateutil.rrule import MONTHLY, rrule
from django.template.defaultfilters import pluralize
from django.urls import reverse

from reporting import advice, reports, tables
from reporting.advice import Step
from reporting.operations import UNMET, Figures
from reporting.periods import month_of
from reporting.pro_bono import NO_AREA
from reporting.service_fairness import GROUP, LANGUAGE
from reporting.service_findings import Bar, Findings, title_of
from reporting.tables import Row
from triage.desk.models import Outcome
from triage.intake.models import PublicForm
from triage.learning.models import ModelVersion

STEPS_FOR_THE_MODEL = 2
LONG_WAIT_HOURS = 7 * 24
ENDS = {
    "with_lawyer": "Got a lawyer",
    "referred": "Referred elsewhere",
    "advised": "Given advice or information",
    "closed": "Closed for another reason",
    "open": "Still waiting",
}
_REMEDIES = {
    Outcome.NO_CAPACITY: ("Find more lawyers for {}", "for want of a lawyer", "accounts:people"),
    Outcome.NO_CONTACT: (
        "Look at how people are reached in {}",
        "because nobody could reach them",
        "reporting:operations",
    ),
}


@dataclass
class BoardReport:
    """`fairness` is None while a worker is still at it."""

    figures: Figures
    fairness: Findings | None

    @cached_property
    def service(self) -> str:
        return PublicForm.load().service_name or "Our legal service"

    @property
    def months(self) -> list[Row]:
        """From the first month with a request to the last, with any empty ones in between."""
        rows = {month_of(row["month"]): row for row in self.figures["months"]}
        days = rrule(MONTHLY, min(rows), until=max(rows)) if rows else ()
        none = dict.fromkeys(self.figures["totals"], 0)
        return [rows.get(day.date(), none) | {"month": day.date()} for day in days]

    @property
    def month_bars(self) -> list[Bar]:
        return _bars((f"{row['month']:%B %Y}", row["received"]) for row in self.months)

    @property
    def area_bars(self) -> list[Bar]:
        rows = (row for row in self.figures["areas"] if row["requests"])
        return _bars((row["area"], row["requests"]) for row in rows)

    @property
    def group_bars(self) -> list[Bar]:
        return self._demand(GROUP)

    @property
    def language_bars(self) -> list[Bar]:
        return self._demand(LANGUAGE)

    def _demand(self, kind: str) -> list[Bar]:
        rows = self.fairness.figures["demand"] if self.fairness else []
        shown = [row for row in rows if row["kind"] == kind and row["requests"]]
        shown.sort(key=lambda row: -row["requests"])
        return _bars((title_of(r) if kind == GROUP else r["name"], r["requests"]) for r in shown)

    @property
    def hidden(self) -> list[str]:
        rows = self.fairness.figures["demand"] if self.fairness else []
        return [title_of(row) for row in rows if row["requests"] is None]

    @property
    def ends(self) -> dict[str, int]:
        """Each request counts under one of `ENDS`."""
        counts = self.figures["totals"] | {"advised": self.figures["advised"]}
        counts["closed"] -= counts["advised"]
        return {name: counts[name] for name in ENDS}

    @property
    def outcome_bars(self) -> list[Bar]:
        return _bars((ENDS[name], count) for name, count in self.ends.items())

    @property
    def turned_away(self) -> int:
        return sum(self.figures["unmet_totals"][reason] for reason in UNMET)

    @cached_property
    def version(self) -> ModelVersion | None:
        return ModelVersion.objects.active()

    @cached_property
    def model(self) -> dict[str, Any] | None:
        """What the parts of the model's overview take, once the active version has been tested."""
        if not (self.version and (stored := reports.stored(self.version))):
            return None
        report = tables.document(stored)
        if not report["overall"]["requests"]:
            return None
        found, coverage = advice.summary(self.version, report), advice.coverage(self.version)
        return {"report": report, "found": found, "coverage": coverage}

    @property
    def steps(self) -> list[Step]:
        """What to do next: for the people who asked, then for the records, then for the model."""
        steps = [*self._for_gaps(), *self._for_unmet_need(), *self._for_records()]
        if self.model and self.version:
            own = advice.next_steps(self.version, self.model["report"], self.model["found"])
            return steps + own[:STEPS_FOR_THE_MODEL]
        return [*steps, advice.first_step(self.version)._replace(url=reverse("reporting:overview"))]

    def _for_gaps(self) -> Iterator[Step]:
        if not self.fairness:
            return
        period = {name: date.isoformat(self.figures[name]) for name in ("first", "last")}
        for who in self.fairness.worse:
            measures = [it.what.lower() for it in self.fairness.gaps if it.who == who]
            reason = (
                f"Ask staff what happens to these requests. It shows in: {'; '.join(measures)}."
            )
            url = reverse("reporting:service", query=period)
            yield Step(f"Look into the gap for {who}", reason, url)

    def _for_unmet_need(self) -> Iterator[Step]:
        waiting = self.figures["waits"][-1]
        if (waiting["p90_hours"] or 0) > LONG_WAIT_HOURS:
            reason = f"{_requests(waiting['requests'])} still waiting, the oldest for over a week."
            yield Step("Clear the longest waits", reason, reverse("reporting:operations"))
        in_areas = [row for row in self.figures["unmet"] if row["area"] != NO_AREA]
        for outcome, (action, why, page) in _REMEDIES.items():
            most = max(in_areas, key=lambda row: row[outcome], default=None)
            if most and most[outcome]:
                reason = f"{_requests(most[outcome])} closed there {why}. No area had more."
                yield Step(action.format(most["area"]), reason, reverse(page))

    def _for_records(self) -> Iterator[Step]:
        given = self.figures["pro_bono_totals"]
        if untimed := given["matters"] - given["timed"]:
            reason = (
                f"{untimed:,} of {given['matters']:,} finished matters came without their time."
            )
            yield Step("Ask lawyers to record their hours", reason, reverse("accounts:people"))


def _requests(count: int) -> str:
    return f"{count:,} request{pluralize(count, ',s')} {pluralize(count, 'was,were')}"


def _bars(counts: Iterable[tuple[str, int]]) -> list[Bar]:
    rows = list(counts)
    most = max([1, *(count for _, count in rows)])
    return [Bar(label, count / most, f"{count:,}") for label, count in rows]
