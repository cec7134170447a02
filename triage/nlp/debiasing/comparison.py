"""Whether a debiased model serves the worst-served group better than the plain one does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from triage.nlp.debiasing import METHODS, PLAIN
from triage.nlp.evaluation.metrics import CONFIDENCE, Estimate, Numbers, estimate, resampled_sums
from triage.nlp.fairness.significance import f1, outcomes

HELPS, TRADE_OFF, HARMS, NO_CHANGE = "helps", "trade-off", "harms", "no clear change"
FIGURES = ("f1", "worst_f1", "worst_gap")
# Every method is another chance of a fluke, so they share one allowance.
CHANGE_CONFIDENCE = 1 - (1 - CONFIDENCE) / len(METHODS)
_RESAMPLES = 2000


@dataclass(frozen=True)
class Result:
    """`figures` has `FIGURES`: F1 overall, the lowest F1 of any group, and the lowest gap.

    A gap is a group's F1 less everyone else's. `changes` has the same less the plain model's, and
    is empty for that model. `groups` has each group's F1, its gap and the change in its F1.
    """

    figures: dict[str, Estimate]
    changes: dict[str, Estimate]
    groups: list[dict[str, Estimate]]
    verdict: str | None


def compare(
    truth: Numbers, suggested: Mapping[str, Numbers], members: Numbers, tolerated_loss: float
) -> dict[str, Result]:
    """Every method in `suggested`, which includes `PLAIN`, on the same resamples of requests.

    `members` needs a column. Which group is worst is decided afresh in each resample.
    """
    drawn = {method: _draw(outcomes(truth, rows), members) for method, rows in suggested.items()}
    results, plain = {}, drawn[PLAIN]
    for method, own in drawn.items():
        figures = {name: _estimate(own[name]) for name in FIGURES}
        groups = [
            {"f1": _estimate(scores), "f1_gap": _estimate(gaps)}
            for scores, gaps in zip(own["each"].T, own["gaps"].T, strict=True)
        ]
        if method == PLAIN:
            results[method] = Result(figures, {}, groups, None)
            continue
        changes = {name: _estimate(own[name] - plain[name], CHANGE_CONFIDENCE) for name in FIGURES}
        for group, change in zip(groups, (own["each"] - plain["each"]).T, strict=True):
            group["f1_change"] = _estimate(change, CHANGE_CONFIDENCE)
        results[method] = Result(figures, changes, groups, _verdict(changes, tolerated_loss))
    return results


def _draw(results: Numbers, members: Numbers) -> dict[str, Numbers]:
    """Each figure on the requests as they are, and then on each resample."""
    sets = np.column_stack([np.ones(len(members), bool), members])
    values = sets[:, :, None] * results[:, None, :]
    sums = np.concatenate([values.sum(axis=0)[None], resampled_sums(values, _RESAMPLES)])
    total, inside = sums[:, :1], sums[:, 1:]
    each, gaps = f1(inside), f1(inside) - f1(total - inside)
    lowest = {"worst_f1": np.fmin.reduce(each, axis=1), "worst_gap": np.fmin.reduce(gaps, axis=1)}
    return {"f1": f1(total[:, 0]), "each": each, "gaps": gaps, **lowest}


def _estimate(drawn: Numbers, confidence: float = CONFIDENCE) -> Estimate:
    return estimate(drawn[0], drawn[1:], confidence)


def _verdict(changes: Mapping[str, Estimate], tolerated_loss: float) -> str:
    """A gap that closes only because everyone else fares worse is no help."""
    overall, worst = changes["f1"], changes["worst_f1"]
    costly = (overall.high or 0) < 0 or (overall.value or 0) < -tolerated_loss
    if (worst.low or 0) > 0:
        return TRADE_OFF if costly else HELPS
    return HARMS if costly or (worst.high or 0) < 0 else NO_CHANGE
