"""A report's tables as pages, files and the API share them: their columns, and their rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from reporting.models import Report
from triage.learning import signs
from triage.learning.evaluation import tier_rules
from triage.learning.models import ModelVersion
from triage.nlp.evaluation.metrics import MEASURES, Counts, Estimate
from triage.nlp.evaluation.tiers import TRUSTED_TIERS
from triage.nlp.fairness.gaps import FIGURES
from triage.tables import csv_chunks

Row = dict[str, Any]

NOT_STATED_ID = 0
VERSIONS_FOLLOWED = 20


def spans(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


_OUTCOMES = ["cases", "suggested", "tp", "fp", "fn", "tn", *spans(*MEASURES, "f05")]
_GAPS = [f"{name}_gap" for name in FIGURES] + [f"adjusted_{name}_gap" for name in MEASURES]
_VERDICT = ["n", "verdict", "measure", *spans(*FIGURES), *(f"others_{name}" for name in FIGURES)]
_VERDICT += [*spans(*_GAPS), "detectable_f1_gap", "detectable_recall_gap"]
_SLICE = ["cases", "share", *spans(*MEASURES), *(f"others_{name}" for name in MEASURES), "f1_gap"]
_OVERALL = ["requests", *spans(*MEASURES, "macro_f1", "suggestions_per_request"), "nothing"]
_AT_RANDOM = ["random_cases", *spans("random_f05")]

COLUMNS = {
    "overall": _OVERALL,
    "random": _OVERALL,
    "areas": ["id", "name", "tier", *_OUTCOMES, "labels_needed", *_AT_RANDOM],
    "tiers": ["tier", "areas", "share", *_OUTCOMES],
    "calibration": ["band", "start", "end", "n", "probability", *spans("applied")],
    "confusions": ["missed_id", "missed", "instead_id", "instead", "n", "share"],
    "groups": ["id", "name", *_VERDICT],
    "group_tiers": ["group_id", "group", "tier", *_SLICE],
    "group_areas": ["group_id", "group", "area", "tier", *_SLICE],
    "pairs": ["first_id", "first", "second_id", "second", *_VERDICT],
    "months": ["month", "requests", *spans(*MEASURES)],
    "versions": ["version", "trained", "labelled", "requests", *spans(*MEASURES), "trusted_areas"],
    "version_groups": ["version", "group_id", "group", "verdict", *spans("f1", "f1_gap")],
}
# These have one row, which a report holds as an object. `random` is null when it has none.
SINGLE = ("overall", "random")
# These span model versions, and so belong to no one report.
TRENDS = ("versions", "version_groups")
REPORT = tuple(table for table in COLUMNS if table not in TRENDS)


def flat(**estimates: Estimate) -> Row:
    """Each estimate as three cells: `f1`, `f1_low` and `f1_high`, say."""
    cells = (cell for e in estimates.values() for cell in (e.value, e.low, e.high))
    return dict(zip(spans(*estimates), cells, strict=True))


def shaped(table: str, row: Row) -> Row:
    """The table's columns in order, with None for those that the row lacks."""
    return {column: row.get(column) for column in COLUMNS[table]}


def document(report: Report) -> dict[str, Any]:
    """The whole report, and what a model card says about the model."""
    version = report.version
    tables = {table: rows(report, table) for table in REPORT}
    return {
        **tables,
        **{table: next(iter(tables[table]), None) for table in SINGLE},
        "model": {
            "version": version.pk,
            "active": version.active,
            "recipe": version.recipe,
            "scheme": version.scheme,
            "trained_at": version.trained_at and version.trained_at.isoformat(),
            "labelled": version.labelled,
            "libraries": version.libraries,
        },
        "signs": signs.summary(version),
        "tier_rules": asdict(tier_rules()),
        "computed_at": report.computed_at.isoformat(),
    }


def rows(report: Report, table: str) -> list[Row]:
    # PostgreSQL does not keep the order of an object's keys.
    found = trend_tables() if table in TRENDS else report.data
    return [shaped(table, row) for row in found[table]]


def as_csv(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    return csv_chunks(columns, ([row[column] for column in columns] for row in rows))


def trend_tables() -> dict[str, list[Row]]:
    """The latest measured versions, oldest first. Each is scored on its own held-out requests."""
    measured = ModelVersion.objects.trained().filter(evaluation__requests__gt=0).order_by("-pk")
    fields = ("pk", "trained_at", "labelled", "evaluation", "report__data__groups")
    rules, versions, groups = tier_rules(), [], []
    for pk, at, labelled, evaluation, rows in reversed(
        measured.values_list(*fields)[:VERSIONS_FOLLOWED]
    ):
        tiers = [rules.tier(Counts(**outcomes)) for outcomes in evaluation["areas"].values()]
        version = {
            "version": pk,
            "trained": timezone.localdate(at).isoformat(),
            "labelled": labelled,
            "requests": evaluation["requests"],
            **flat(**{name: Estimate(**evaluation[name]) for name in MEASURES}),
            "trusted_areas": sum(tier in TRUSTED_TIERS for tier in tiers),
        }
        versions.append(version)
        for row in rows or ():
            whose = {"version": pk, "group_id": row["id"], "group": row["name"]}
            groups.append(shaped("version_groups", row | whose))
    return {"versions": versions, "version_groups": groups}
