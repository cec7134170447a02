"""The tables that say how good a model is: overall, by area, by tier and by month."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from reporting.tables import Row, flat
from triage.learning.held_out import HeldOut
from triage.nlp.evaluation.metrics import Estimate, Numbers, Scores, count
from triage.nlp.evaluation.tiers import TIERS, Tally, TierRules, tallies
from triage.nlp.fairness import MIN_GROUP

BANDS = 10
MOST_CONFUSED = 15


def overall(scores: Scores, suggested: Numbers) -> Row:
    estimates = {name: e for name, e in vars(scores).items() if isinstance(e, Estimate)}
    nothing = float(np.mean(~suggested.any(axis=1))) if len(suggested) else None
    return {"requests": scores.requests, **flat(**estimates), "nothing": nothing}


def areas(held_out: HeldOut, counted: Sequence[Tally], rules: TierRules) -> list[Row]:
    random = tallies(held_out.truth[held_out.random], held_out.suggested[held_out.random])
    return [
        {
            "id": area.pk,
            "name": area.name,
            "tier": tally.tier(rules),
            **_outcomes(tally),
            "labels_needed": 0 if area.retired else max(rules.minimum - tally.cases, 0),
            "random_cases": fair.cases,
            **flat(random_f05=fair.f05),
        }
        for area, tally, fair in zip(held_out.areas, counted, random, strict=True)
    ]


def tiers(counted: Sequence[Tally], rules: TierRules) -> list[Row]:
    """Each tier's areas pooled. `share` is its part of all true cases."""
    rows, cases = [], sum(tally.cases for tally in counted)
    for tier in TIERS:
        members = [tally for tally in counted if tally.tier(rules) == tier]
        total = sum(members, Tally())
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
        tally = Tally(int(applied[inside].sum()), int((~applied[inside]).sum()))
        rows.append(
            {
                "band": band,
                "start": band / BANDS,
                "end": (band + 1) / BANDS,
                "n": tally.suggested,
                "probability": float(said[inside].mean()),
                **flat(applied=tally.precision),
            }
        )
    return rows


def confusions(held_out: HeldOut) -> list[Row]:
    """Pairs where one area was missed and the other wrongly suggested, more than once."""
    cells = count(held_out.truth, held_out.suggested)
    together, cases = cells.fn.T.astype(float) @ cells.fp, (cells.tp + cells.fn).sum(axis=0)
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
            row |= _outcomes(sum(tallies(held_out.truth[inside], suggested[inside]), Tally()))
        rows.append(row)
    return rows


def _outcomes(tally: Tally) -> Row:
    figures = flat(precision=tally.precision, recall=tally.recall, f1=tally.f1, f05=tally.f05)
    return {"cases": tally.cases, "suggested": tally.suggested, **asdict(tally), **figures}
