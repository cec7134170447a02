"""Whether a debiased model serves the worst-served group better than the plain one does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from triage.nlp.debiasing import METHODS, PLAIN
from triage.nlp.evaluation.metrics import (
    CONFIDENCE,
    Bootstrap,
    Counts,
    Estimate,
    Numbers,
    bootstrap_estimate,
)
from triage.nlp.fairness.gaps import by_group
from triage.nlp.fairness.significance import outcomes

HELPS, TRADE_OFF, HARMS, NO_CHANGE = "helps", "trade-off", "harms", "no clear change"
FIGURES = ("f1", "worst_f1", "worst_gap")
# Every method is another chance of a fluke, so they share one allowance.
CHANGE_CONFIDENCE = 1 - (1 - CONFIDENCE) / len(METHODS)
_RESAMPLES = 2000


@dataclass(frozen=True)
class MethodResult:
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
) -> dict[str, MethodResult]:
    """Every method in `suggested`, which includes `PLAIN`, on the same resamples of requests.

    `members` needs a column. Which group is worst is decided afresh in each resample.
    """
    bootstrap = Bootstrap.of_rows(len(truth), _RESAMPLES)
    drawn = {name: _figures(bootstrap, truth, rows, members) for name, rows in suggested.items()}
    results, plain = {}, drawn[PLAIN]
    for method, own in drawn.items():
        figures = {name: bootstrap_estimate(own[name]) for name in FIGURES}
        groups = [
            {"f1": bootstrap_estimate(scores), "f1_gap": bootstrap_estimate(gaps)}
            for scores, gaps in zip(own["each"].T, own["gaps"].T, strict=True)
        ]
        if method == PLAIN:
            results[method] = MethodResult(figures, {}, groups, None)
            continue
        changes = {
            name: bootstrap_estimate(own[name] - plain[name], CHANGE_CONFIDENCE) for name in FIGURES
        }
        for group, change in zip(groups, (own["each"] - plain["each"]).T, strict=True):
            group["f1_change"] = bootstrap_estimate(change, CHANGE_CONFIDENCE)
        results[method] = MethodResult(figures, changes, groups, _verdict(changes, tolerated_loss))
    return results


def _figures(
    bootstrap: Bootstrap, truth: Numbers, suggested: Numbers, members: Numbers
) -> dict[str, Numbers]:
    """Each figure on the requests as they are, from fairlearn, and then on each resample."""
    results = outcomes(truth, suggested)
    total = bootstrap.sums(results)
    inside = bootstrap.sums(members[:, :, None] * results[:, None, :])[1:]
    outside = total[1:, None] - inside
    groups = by_group(truth, suggested, members)
    each = np.vstack([[own["f1"] for own, _ in groups], Counts.unstack(inside).f1])
    others = np.vstack([[rest["f1"] for _, rest in groups], Counts.unstack(outside).f1])
    return {
        "f1": Counts.unstack(total).f1,
        "each": each,
        "gaps": each - others,
        "worst_f1": np.fmin.reduce(each, axis=1),
        "worst_gap": np.fmin.reduce(each - others, axis=1),
    }


def _verdict(changes: Mapping[str, Estimate], tolerated_loss: float) -> str:
    """A gap that closes only because everyone else fares worse is no help."""
    overall, worst = changes["f1"], changes["worst_f1"]
    costly = (overall.high or 0) < 0 or (overall.value or 0) < -tolerated_loss
    if (worst.low or 0) > 0:
        return TRADE_OFF if costly else HELPS
    return HARMS if costly or (worst.high or 0) < 0 else NO_CHANGE
