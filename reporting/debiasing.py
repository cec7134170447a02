"""Comparing the plain model with each debiased one, and what the stored comparison says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction

from reporting import census, reports
from reporting.models import Comparison
from reporting.tables import Row, flat, spans
from reporting.templatetags.reports import points
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.core.progress import Progress, silent, titled
from triage.intake.models import Group, Scheme
from triage.learning.comparison import TOLERATED_LOSS
from triage.learning.data import Labelled, example_check, matrix, memberships, unlabelled_texts
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import ModelVersion
from triage.learning.training import recipe_settings
from triage.nlp import debiasing, recipes
from triage.nlp.debiasing.comparison import FIGURES, HELPS, TRADE_OFF, MethodResult, compare
from triage.nlp.evaluation.folds import families
from triage.nlp.evaluation.metrics import Numbers
from triage.nlp.fairness.assessment import shown_groups
from triage.nlp.interface import Workspace, suggest

_FIGURES = spans(*FIGURES, *(f"{name}_change" for name in FIGURES))
COLUMNS = {
    "methods": ["method", "name", "verdict", "requests", "worst_group", *_FIGURES],
    "groups": ["method", "name", "group_id", "group", "n", *spans("f1", "f1_gap", "f1_change")],
}

NAMES = {debiasing.PLAIN: "Plain model", **debiasing.METHODS}
ALL_HIDDEN = (
    "Every group that is large enough must stay hidden, to protect a smaller one, so there is "
    "nothing to compare yet."
)


def compute(progress: Progress = silent, scheme: str | None = None) -> Comparison:
    """Compare on today's labels, with the active version's label set and fast settings."""
    progress("Gathering labels", 0, 0)
    sources, like = reports.sources(), _like_active(scheme)
    agreed = Labelled.load(list(Area.objects.current()))
    labelled, groups = (
        agreed.with_decisions(),
        list(Group.objects.filter(retired=False, approved=True)),
    )
    members = memberships(np.array(labelled.request_ids), groups)
    learned = labelled.judged(like.scheme)
    copies, ids = census.labels(), labelled.request_ids
    tested = [row for row in _testable(agreed, labelled, learned) if ids[row] in copies]
    theirs = [copies[ids[row]] for row in tested]
    members[tested] = census.members([it.groups for it in theirs], groups)
    large = debiasing.large_enough(members[learned]) & debiasing.large_enough(members[tested])
    if not large.any():
        raise Refused(debiasing.NO_GROUP)
    shown = np.flatnonzero(large & shown_groups(members[tested])[:-1])
    if not len(shown):
        raise Refused(ALL_HIDDEN)

    suggested = _suggestions(like, labelled, members, learned, tested, progress)
    progress("Comparing the models", 0, 0)
    inside = members[tested][:, shown]
    truth = matrix((it.weights for it in theirs), [area.pk for area in agreed.areas])
    results = compare(truth, suggested, inside, TOLERATED_LOSS)
    data = _tables(results, [groups[column] for column in shown], inside)
    with transaction.atomic():
        Comparison.objects.all().delete()
        return Comparison.objects.create(
            sources=sources, scheme=like.scheme, settings=like.settings, data=data
        )


def _like_active(scheme: str | None) -> ModelVersion:
    active = ModelVersion.objects.active() or ModelVersion()
    own = active.settings if active.recipe == ModelVersion.Recipe.FAST else {}
    settings = {name: value for name, value in own.items() if name != "debias"}
    return ModelVersion(scheme=scheme or active.scheme, settings=settings)


def _testable(agreed: Labelled, labelled: Labelled, learned: Sequence[int]) -> list[int]:
    """The rows that a report would score. With others, subtracting the two could expose a few."""
    family, rows = families(labelled.texts), set(learned)
    seen = {family[row] for row in learned}
    is_example = example_check(agreed.areas)
    fair = (row for row in agreed.judged(Scheme.MAJORITY) if not is_example(agreed.texts[row]))
    return [row for row in fair if row in rows or family[row] not in seen]


def _suggestions(
    like: ModelVersion,
    labelled: Labelled,
    members: Numbers,
    learned: list[int],
    tested: list[int],
    progress: Progress,
) -> dict[str, Numbers]:
    """What each method suggests for the tested rows, from fits that never saw them."""
    unlabelled = unlabelled_texts()
    data = labelled.training_data(like.scheme, learned, list(unlabelled))
    owners = unlabelled | dict(zip(labelled.texts, labelled.request_ids, strict=True))
    unseen = sorted(set(tested) - set(learned))
    cache = StoredEmbeddings(owners)
    suggested: dict[str, Numbers] = {}
    for method, name in NAMES.items():
        data.members = None if method == debiasing.PLAIN else members[learned]
        title = f"{name} ({len(suggested) + 1} of {len(NAMES)})"
        workspace = Workspace(cache, titled(title, progress))
        trained = recipes.train("fast", data, recipe_settings(like) | {"debias": method}, workspace)
        probabilities = np.zeros((len(labelled.texts), len(data.areas)))
        probabilities[learned] = trained.held_out
        probabilities[unseen] = trained.model.predict([labelled.texts[r] for r in unseen], cache)
        suggested[method] = suggest(probabilities[tested], [area.exclusive for area in data.areas])
    return suggested


def _tables(
    results: dict[str, MethodResult], groups: Sequence[Group], members: Numbers
) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {"methods": [], "groups": []}
    for method, result in results.items():
        whose: Row = {"method": method, "name": NAMES[method]}
        each = [
            whose | {"group_id": group.pk, "group": group.name, "n": int(size), **flat(**figures)}
            for group, size, figures in zip(groups, members.sum(axis=0), result.groups, strict=True)
        ]
        lowest = (row["group"] for row in each if row["f1"] == result.figures["worst_f1"].value)
        changes = {f"{name}_change": change for name, change in result.changes.items()}
        about = {"verdict": result.verdict, "requests": len(members), "worst_group": next(lowest)}
        tables["methods"].append(whose | about | flat(**result.figures, **changes))
        tables["groups"] += each
    return tables


def rows(comparison: Comparison, table: str) -> list[Row]:
    return [{name: row.get(name) for name in COLUMNS[table]} for row in comparison.data[table]]


def document(comparison: Comparison) -> dict[str, Any]:
    found = conclusion(comparison)
    return {
        "finding": f"{found.headline}. {found.explanation}",
        "recommended": found.method,
        **{table: rows(comparison, table) for table in COLUMNS},
        "scheme": comparison.scheme,
        "computed_at": comparison.computed_at.isoformat(),
    }


@dataclass(frozen=True)
class Conclusion:
    """`method` is the one to train with, if any helps."""

    headline: str
    explanation: str
    method: str | None = None


def conclusion(comparison: Comparison) -> Conclusion:
    methods = rows(comparison, "methods")
    if best := _best(methods, HELPS):
        return Conclusion(f"{best['name']} helps", _effect(best), best["method"])
    if best := _best(methods, TRADE_OFF):
        cost = "The gate is likely to refuse a model that loses so much overall."
        return Conclusion(f"{best['name']} helps, at a cost", f"{_effect(best)} {cost}")
    return Conclusion(
        "No method is shown to help",
        "None raises the worst-served group's score by more than chance, so keep the plain model. "
        "If a group fares worse, label more of its requests, and compare again.",
    )


def _best(methods: list[Row], verdict: str) -> Row | None:
    chosen = (row for row in methods if row["verdict"] == verdict)
    return max(chosen, key=lambda row: row["worst_f1"], default=None)


def _effect(row: Row) -> str:
    return (
        f"It changes the worst-served group's score by {points(row['worst_f1_change'], 1)} points, "
        f"which is more than chance, and the overall score by {points(row['f1_change'], 1)}."
    )


def version_for(comparison: Comparison, method: str) -> ModelVersion:
    """An unsaved run like the one compared, which becomes active only through the gate."""
    settings = comparison.settings | {"debias": method}
    return ModelVersion(scheme=comparison.scheme, settings=settings, activate_when_trained=True)
