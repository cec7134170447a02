"""The tables of a report and their columns, which pages, files and the API all share."""

from typing import Any

from triage.nlp.evaluation.metrics import MEASURES, Estimate
from triage.nlp.fairness.gaps import FIGURES

Row = dict[str, Any]

NOT_STATED_ID = 0


def spans(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


_OUTCOMES = ["cases", "suggested", "tp", "fp", "fn", "tn", *spans(*MEASURES, "f05")]
_VERDICT = [
    *("n", "verdict", "measure", *spans(*FIGURES)),
    *(f"others_{name}" for name in FIGURES),
    *spans(*(f"{name}_gap" for name in FIGURES), *(f"adjusted_{name}_gap" for name in MEASURES)),
    *("detectable_f1_gap", "detectable_recall_gap"),
]
_SLICE = ["cases", "share", *spans(*MEASURES), *(f"others_{name}" for name in MEASURES), "f1_gap"]
_OVERALL = ["requests", *spans(*MEASURES, "macro_f1", "suggestions_per_request"), "nothing"]

COLUMNS = {
    "overall": _OVERALL,
    "random": _OVERALL,
    "areas": [
        "id",
        "name",
        "tier",
        *_OUTCOMES,
        "labels_needed",
        "random_cases",
        *spans("random_f05"),
    ],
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
