"""The tables that say how good a model is: overall, by area, by tier and by month."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from reporting.tables import Row, flat
from triage.learning.held_out import HeldOut
from triage.nlp.evaluation.metrics import (
    MEASURES,
    Counts,
    Estimate,
    Numbers,
    Scores,
    area_counts,
    count,
)
from triage.nlp.evaluation.tiers import TIERS, TierRules, wilson_estimate
from triage.nlp.fairness.significance import MIN_GROUP

BANDS = 10
MOST_CONFUSED = 15


def overall(scores: Scores, suggested: Numbers) -> Row:
    estimates = {name: e for name, e in vars(scores).items() if isinstance(e, Estimate)}
    nothing = float(np.mean(~suggested.any(axis=1))) if len(suggested) else None
    return {"requests": scores.requests, **flat(**estimates), "nothing": nothing}


def areas(held_out: HeldOut, by_area: Sequence[Counts], rules: TierRules) -> list[Row]:
    random = area_counts(held_out.truth[held_out.random], held_out.suggested[held_out.random])
    return [
        {
            "id": area.pk,
            "name": area.name,
            "tier": rules.tier(counts),
            **_outcomes(counts),
            "labels_needed": 0 if area.retired else max(rules.minimum - counts.cases, 0),
            "random_cases": fair.cases,
            **flat(random_f05=wilson_estimate(fair, "f05")),
        }
        for area, counts, fair in zip(held_out.areas, by_area, random, strict=True)
    ]


def tiers(by_area: Sequence[Counts], rules: TierRules) -> list[Row]:
    """Each tier's areas pooled. `share` is its part of all true cases."""
    rows, cases = [], sum(counts.cases for counts in by_area)
    for tier in TIERS:
        members = [counts for counts in by_area if rules.tier(counts) == tier]
        total = sum(members, Counts())
        share = total.cases / cases if cases else None
        rows.append({"tier": tier, "areas": len(members), "share": share, **_outcomes(total)})
    return rows


def calibration(held_out: HeldOut) -> list[Row]:
    """For each band of probability, how often the area really applied."""
    judged = ~np.isnan(held_out.truth)
    said, applied = held_out.probabilities[judged].astype(float), held_out.truth[judged] == 1
    bands = np.minimum((said * BANDS).astype(int), BANDS - 1)
    rows = []
    for band in np.unique(bands).tolist():
        inside = bands == band
        counts = Counts(int(applied[inside].sum()), int((~applied[inside]).sum()))
        rows.append(
            {
                "band": band,
                "start": band / BANDS,
                "end": (band + 1) / BANDS,
                "n": counts.suggested,
                "probability": float(said[inside].mean()),
                **flat(applied=wilson_estimate(counts, "precision")),
            }
        )
    return rows


def confusions(held_out: HeldOut) -> list[Row]:
    """Pairs where one area was missed and the other wrongly suggested, more than once."""
    cells = count(held_out.truth, held_out.suggested)
    together, cases = cells.fn.T.astype(float) @ cells.fp, cells.cases.sum(axis=0)
    commonest = np.argsort(-together, axis=None, kind="stable")[:MOST_CONFUSED]
    return [
        {
            "missed_id": held_out.areas[missed].pk,
            "missed": held_out.areas[missed].name,
            "instead_id": held_out.areas[instead].pk,
            "instead": held_out.areas[instead].name,
            "n": int(together[missed, instead]),
            "share": float(together[missed, instead] / cases[missed]),
        }
        for missed, instead in zip(*np.unravel_index(commonest, together.shape), strict=True)
        if together[missed, instead] > 1
    ]


def months(held_out: HeldOut, arrived: Numbers) -> list[Row]:
    """By the month in which each request arrived. A month with only a few has no figures."""
    rows, suggested = [], held_out.suggested
    for month in np.unique(arrived).tolist():
        inside = arrived == month
        row = {"month": month, "requests": int(inside.sum())}
        if row["requests"] >= MIN_GROUP:
            row |= _outcomes(sum(area_counts(held_out.truth[inside], suggested[inside]), Counts()))
        rows.append(row)
    return rows


def _outcomes(counts: Counts) -> Row:
    figures = flat(**{name: wilson_estimate(counts, name) for name in (*MEASURES, "f05")})
    return {"cases": counts.cases, "suggested": counts.suggested, **asdict(counts), **figures}
