"""Each group's figures and everyone else's, from fairlearn."""

from typing import Any

import numpy as np

from triage.nlp.evaluation.metrics import Counts, Numbers, ratio

SCORES = ("precision", "recall", "f1")
# The last is the share of requests for which nothing is suggested.
FIGURES = (*SCORES, "nothing")

Figures = dict[str, float]


def by_group(requests: Counts, nothing: Numbers, members: Numbers) -> list[tuple[Figures, Figures]]:
    """`FIGURES` inside and outside each column of `members`, NaN where one is undefined.

    fairlearn's groups cannot overlap, so each of ours is a control feature that splits all the
    requests in two. Requests that fared alike go in as one row, with their number as its weight.
    """
    from fairlearn.metrics import MetricFrame

    each = np.column_stack(
        [requests.tp, requests.tp + requests.fn, requests.tp + requests.fp, nothing]
    )
    kinds, kind_of = np.unique(each, axis=0, return_inverse=True)
    inside = [np.bincount(kind_of.ravel()[column], minlength=len(kinds)) for column in members.T]
    sizes = np.stack([np.bincount(kind_of.ravel()) - np.array(inside), inside], axis=1)
    group, side, kind = np.nonzero(sizes)
    weight, (hits, cases, offered, empty) = sizes[group, side, kind], kinds[kind].T
    frame = MetricFrame(
        metrics={
            "precision": lambda _, offered, hits: _share(hits, offered),
            "recall": lambda cases, _, hits: _share(hits, cases),
            "f1": lambda cases, offered, hits: _share(2 * hits, cases + offered),
            "nothing": lambda _, __, empty, weight: _share(empty * weight, weight),
        },
        y_true=cases * weight,
        y_pred=offered * weight,
        sensitive_features=side.tolist(),
        control_features=group.tolist(),
        sample_params={name: {"hits": hits * weight} for name in SCORES}
        | {"nothing": {"empty": empty, "weight": weight}},
    )
    found, undefined = frame.by_group.to_dict("index"), dict.fromkeys(FIGURES, np.nan)
    return [
        (found.get((column, 1), undefined), found.get((column, 0), undefined))
        for column in range(len(inside))
    ]


def _share(top: Any, bottom: Any) -> float:
    return float(ratio(top.sum(), bottom.sum()))
