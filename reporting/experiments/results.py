"""An experiment's results: pooled from its folds, and given as a file or in plain words."""

import io
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.db import transaction

from reporting.experiments.models import Experiment, Fold, Variation
from triage.intake.models import Scheme
from triage.nlp.evaluation.crossvalidation import BASELINES, Arm, pool
from triage.nlp.evaluation.metrics import MEASURES, Estimate, Numbers

_FIGURES = [*MEASURES, *(f"{measure}_difference" for measure in MEASURES)]
COLUMNS = [
    "system",
    "variation",
    "texts",
    "folds_finished",
    "suggestions_per_text",
    "compared_with",
    *(f"{figure}{end}" for figure in _FIGURES for end in ("", "_low", "_high")),
    "verdict",
]
_NAMES = {**{scheme.value: f"{scheme.label} labels" for scheme in Scheme}, **BASELINES}
_NO_FIGURE = {"value": None, "low": None, "high": None}
_SECTIONS = {
    "Label sets": "A model trained on each, suggesting every area that it puts at 50% or more.",
    "Baselines": "Guesses that never read the text, compared with the first model above.",
    Variation.THRESHOLDS.label: "Each area's cut-off is the one with the best F1 on the training "
    "texts. Rows are compared with the same labels at 50%.",
    Variation.VALIDATION.label: "Majority vote decides when training stops. Rows are compared "
    "with the same labels validated on themselves.",
    **dict.fromkeys(
        [Variation.THEME.label, Variation.SPECIALISATION.label],
        "Trained and scored on groups of areas. That is an easier task, so a higher score than "
        "above does not mean a better model.",
    ),
}


@dataclass(frozen=True)
class ArmResult:
    """One arm's stored `pooling.Result`."""

    stored: dict[str, Any]

    @property
    def arm(self) -> Arm:
        return Arm(**self.stored["arm"])

    @property
    def name(self) -> str:
        return _NAMES[self.arm.system]

    @property
    def section(self) -> str:
        if self.arm.variation:
            return Variation(self.arm.variation).label
        return "Baselines" if self.arm.system in BASELINES else "Label sets"

    @property
    def figures(self) -> list[Estimate]:
        return [Estimate(**self.stored["figures"][measure]) for measure in MEASURES]

    @property
    def differences(self) -> list[Estimate]:
        return [Estimate(**self.stored["differences"].get(m, _NO_FIGURE)) for m in MEASURES]

    @property
    def reference(self) -> str:
        """The label set compared with, or nothing for the row that others are compared with."""
        return str(self.stored["reference"]["system"]) if self.stored["reference"] else ""

    @property
    def verdict(self) -> str:
        """How F1 differs from the reference's, by the interval of the paired difference."""
        low, high = self.differences[-1].low, self.differences[-1].high
        if low is None or high is None:
            return ""
        if low == high == 0:
            return "the same"
        return "better" if low > 0 else "worse" if high < 0 else "no clear difference"


def update(experiment: Experiment) -> None:
    """Bring `results` up to the folds that have finished. After the last, drop the frozen data."""
    fold_ids = list(experiment.finished_folds.values_list("pk", flat=True))
    experiment.refresh_from_db()
    if len(fold_ids) <= experiment.results_folds:
        return
    entries = experiment.entries.usable().order_by("pk").values_list("pk", "family")
    entry_ids, families = np.array(entries, np.int64).reshape(-1, 2).T
    results = pool(experiment.arms, families, _outcomes(fold_ids, entry_ids))
    with transaction.atomic():
        stored = experiment.row.filter(results_folds__lt=len(fold_ids)).update(
            results=[asdict(result) for result in results], results_folds=len(fold_ids)
        )
        if stored and len(fold_ids) == experiment.total:
            experiment.entries.all().delete()
            experiment.finished_folds.update(outcomes=b"")
    experiment.refresh_from_db()


def _outcomes(fold_ids: list[int], entry_ids: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
    """Each fold's outcomes for the entries that remain, with their places in `entry_ids`."""
    # Another process may have finished the experiment, and emptied its folds, in the meantime.
    folds = Fold.objects.filter(pk__in=fold_ids).exclude(outcomes=b"").order_by("number")
    for packed in folds.values_list("outcomes", flat=True):
        fold = np.load(io.BytesIO(packed))
        _, rows, kept = np.intersect1d(entry_ids, fold["entry_ids"], return_indices=True)
        yield rows, fold["outcomes"][kept]


def rows(experiment: Experiment) -> list[ArmResult]:
    return [ArmResult(stored) for stored in experiment.results]


def table(experiment: Experiment) -> Iterator[list[Any]]:
    """A line under `COLUMNS` for each arm."""
    for row in rows(experiment):
        figures = [part for e in row.figures + row.differences for part in (e.value, e.low, e.high)]
        yield [
            row.arm.system,
            row.arm.variation,
            row.stored["texts"],
            experiment.results_folds,
            round(row.stored["suggestions_per_text"], 2),
            row.reference,
            *(None if figure is None else round(figure, 4) for figure in figures),
            row.verdict,
        ]


def sections(experiment: Experiment) -> list[dict[str, Any]]:
    found = {title: [r for r in rows(experiment) if r.section == title] for title in _SECTIONS}
    return [
        {"title": title, "about": _SECTIONS[title], "rows": members}
        for title, members in found.items()
        if members
    ]


def findings(experiment: Experiment) -> list[str]:
    """The main results, a sentence each."""
    if not experiment.results:
        return []
    first, *others = rows(experiment)
    precision, recall, _ = (estimate.value for estimate in first.figures)
    opening = f"Trained on {first.name.lower()}, the model"
    if precision is None or recall is None:
        return [f"{opening} had no suggestion, or no true area, that could be scored."]
    baselines = [row for row in others if row.arm.system in BASELINES]
    beaten = all(row.verdict == "worse" for row in baselines)
    return [
        f"{opening} was right in {precision:.0%} of its suggestions and found {recall:.0%} of the "
        "true areas.",
        "It clearly beat every baseline." if beaten else "It did not clearly beat every baseline.",
        *(_finding(row) for row in others if row.section == "Label sets" and row.verdict),
    ]


def _finding(row: ArmResult) -> str:
    return {
        "the same": f"{row.name} gave the same result.",
        "no clear difference": f"{row.name} made no clear difference.",
    }.get(row.verdict) or (
        f"{row.name} did {row.verdict}, by {100 * abs(row.differences[-1].value or 0):.1f} points "
        "out of 100, counting both missed areas and wrong suggestions."
    )
