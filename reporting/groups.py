"""The tables that say for whom a model is worse."""

from collections.abc import Sequence

from reporting.tables import NOT_STATED_ID, Row, flat
from triage.intake.models import Group
from triage.nlp.evaluation.metrics import MEASURES
from triage.nlp.evaluation.tiers import wilson_estimate
from triage.nlp.fairness.assessment import Assessment, GroupResult
from triage.nlp.fairness.breakdown import Slice
from triage.nlp.fairness.significance import TESTED


def group_tables(
    assessment: Assessment, groups: Sequence[Group], areas: Sequence[Row]
) -> dict[str, list[Row]]:
    """`areas` are the rows of that table, in the order of the assessment's columns."""
    named = [*((group.pk, group.name) for group in groups), (NOT_STATED_ID, "Not stated")]
    tables: dict[str, list[Row]] = {"groups": [], "group_tiers": [], "group_areas": [], "pairs": []}
    for (pk, name), result in zip(named, assessment.groups, strict=True):
        tables["groups"].append({"id": pk, "name": name, **_verdict(result)})
        if result.breakdown:
            whose = {"group_id": pk, "group": name}
            for tier, part in result.breakdown.tiers.items():
                tables["group_tiers"].append({**whose, "tier": tier, **_slice(part)})
            for column, part in result.breakdown.areas.items():
                where = {"area": areas[column]["name"], "tier": areas[column]["tier"]}
                tables["group_areas"].append({**whose, **where, **_slice(part)})
    for (first, second), result in assessment.pairs.items():
        columns = ("first_id", "first", "second_id", "second")
        pair = dict(zip(columns, named[first] + named[second], strict=True))
        tables["pairs"].append(pair | _verdict(result))
    return tables


def _verdict(result: GroupResult) -> Row:
    finding, gaps = result.finding, result.gaps
    row: Row = {"verdict": finding.verdict, "measure": finding.measure}
    if gaps:
        row |= {"n": gaps.requests, **flat(**gaps.figures)}
        row |= {f"others_{name}": value for name, value in gaps.others.items()}
        row |= flat(**{f"{name}_gap": gap for name, gap in gaps.raw.items()})
        row |= flat(**{f"adjusted_{name}_gap": gap for name, gap in gaps.adjusted.items()})
        row |= {f"detectable_{n}_gap": g for n, g in zip(TESTED, finding.detectable, strict=True)}
    return row


def _slice(part: Slice) -> Row:
    row = {"cases": part.group.cases, "share": part.share}
    row |= flat(**{name: wilson_estimate(part.group, name) for name in MEASURES})
    row |= {f"others_{name}": wilson_estimate(part.others, name).value for name in MEASURES}
    return row | {"f1_gap": None if row["others_f1"] is None else row["f1"] - row["others_f1"]}
