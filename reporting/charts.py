"""What static/js/charts.js draws. Each chart is made from the rows of the table beside it."""

import json
from collections.abc import Sequence
from typing import Any

from reporting.tables import Row
from triage.nlp.debiasing.comparison import HARMS
from triage.nlp.evaluation.tiers import WEAK_TIERS
from triage.nlp.fairness.significance import WORSE


def areas(rows: Sequence[Row], cut_off: float) -> str | None:
    marks = [(row["name"], *_span(row, "f05"), row["tier"] in WEAK_TIERS) for row in rows]
    return _intervals(marks, axis="F0.5", line=cut_off, range=[0, 1])


def group_gaps(rows: Sequence[Row]) -> str | None:
    marks = [(row["name"], *_span(row, "f1_gap", 100), row["verdict"] == WORSE) for row in rows]
    return _intervals(marks, axis="F1 gap, in points", line=0)


def debiasing(rows: Sequence[Row], figure: str, axis: str) -> str | None:
    """Each method's change in a figure, against the plain model."""
    marks = [
        (row["name"], *_span(row, f"{figure}_change", 100), row["verdict"] == HARMS) for row in rows
    ]
    return _intervals(marks, axis=axis, line=0)


def calibration(rows: Sequence[Row]) -> str:
    said = [round(row["probability"] * 100, 1) for row in rows]
    series = [
        {"name": "Area applied", "points": [_span(row, "applied", 100) for row in rows]},
        {"name": "If calibrated", "points": [(x, None, None) for x in said], "guide": True},
    ]
    axes = {"across": "Probability given (%)", "axis": "Applied (%)", "range": [0, 100]}
    return json.dumps({"kind": "lines", "labels": said, "numeric": True, "series": series, **axes})


def by_month(rows: Sequence[Row]) -> str | None:
    """Recall with its interval, and precision. One point makes no trend."""
    if sum(row["recall"] is not None for row in rows) < 2:
        return None
    right = [(_span(row, "precision", 100)[0], None, None) for row in rows]
    series = [
        {"name": "Areas found", "points": [_span(row, "recall", 100) for row in rows]},
        {"name": "Suggestions right", "points": right},
    ]
    axes = {"across": "Month", "axis": "Per cent", "range": [0, 100]}
    labels = [row["month"] for row in rows]
    return json.dumps({"kind": "lines", "labels": labels, "series": series, **axes})


def _span(row: Row, name: str, scale: int = 1) -> tuple[float | None, ...]:
    ends = (row[name + end] for end in ("", "_low", "_high"))
    return tuple(None if end is None else round(end * scale, 3) for end in ends)


def _intervals(marks: Sequence[tuple[Any, ...]], **options: Any) -> str | None:
    """Marks are (label, value, low, high, stressed). Those without a value are left out."""
    drawn = [mark for mark in marks if mark[1] is not None]
    return json.dumps({"kind": "intervals", "marks": drawn, **options}) if drawn else None
