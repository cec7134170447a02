"""A group's figures beside everyone else's, and the gaps between them. Nothing here is hidden.

The figures come from fairlearn. Their intervals come from one bootstrap that all groups share,
since fairlearn's own builds a frame for every resample, which takes minutes.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from triage.core.progress import Progress, silent
from triage.nlp.evaluation.metrics import (
    MEASURES,
    Bootstrap,
    Counts,
    Estimate,
    Numbers,
    count,
    estimate,
    ratio,
    wilson_estimate,
)

# The last is the share of requests for which nothing is suggested.
FIGURES = (*MEASURES, "nothing")

Figures = dict[str, float]


@dataclass(frozen=True)
class Gaps:
    """Each maps a name in `FIGURES` to its value. A gap is the group's figure less the others'.

    `adjusted` has `MEASURES` only, and compares the group with how the model does for everyone else
    in the group's own areas. What it lacks of the raw gap comes from the group's mix of areas.
    """

    requests: int
    figures: dict[str, Estimate]
    others: dict[str, float | None]
    raw: dict[str, Estimate]
    adjusted: dict[str, Estimate]


def by_group(
    truth: ArrayLike, suggested: ArrayLike, members: Numbers
) -> list[tuple[Figures, Figures]]:
    """`FIGURES` inside and outside each column of `members`, NaN where one is undefined.

    fairlearn's groups cannot overlap, so each of ours is a control feature that splits all the
    requests in two. Requests that fared alike go in as one row, with their number as its weight.
    """
    from fairlearn.metrics import MetricFrame

    requests, nothing = count(truth, suggested).sum(1), ~np.any(suggested, axis=1)
    each = np.column_stack([requests.tp, requests.cases, requests.suggested, nothing])
    kinds, kind_of = np.unique(each, axis=0, return_inverse=True)
    inside = [np.bincount(kind_of.ravel()[column], minlength=len(kinds)) for column in members.T]
    sizes = np.stack([np.bincount(kind_of.ravel()) - np.array(inside), inside], axis=1)
    group, side, kind = np.nonzero(sizes)
    weight, (hits, cases, offered, empty) = sizes[group, side, kind], kinds[kind].T
    frame = MetricFrame(
        metrics={name: partial(_measure, name) for name in MEASURES}
        | {"nothing": lambda _, __, empty, weight: np.average(empty, weights=weight)},
        y_true=cases * weight,
        y_pred=offered * weight,
        sensitive_features=side.tolist(),
        control_features=group.tolist(),
        sample_params={name: {"hits": hits * weight} for name in MEASURES}
        | {"nothing": {"empty": empty, "weight": weight}},
    )
    found, undefined = frame.by_group.to_dict("index"), dict.fromkeys(FIGURES, np.nan)
    return [
        (found.get((column, 1), undefined), found.get((column, 0), undefined))
        for column in range(len(inside))
    ]


def _measure(name: str, cases: Numbers, offered: Numbers, hits: Numbers) -> float:
    return float(Counts(hits.sum(), (offered - hits).sum(), (cases - hits).sum()).measure(name))


def measure_gaps(
    truth: ArrayLike, suggested: ArrayLike, members: Numbers, progress: Progress = silent
) -> list[Gaps]:
    """Compare each column of `members` with the rest. There must be a request and a column."""
    cells, nothing = count(truth, suggested), ~np.any(suggested, axis=1)
    requests, parts = cells.sum(1), _ByArea.of(cells, nothing)
    # Side by side, so that each group costs one matrix product.
    values, edges = np.hstack(parts), np.cumsum([part.shape[1] for part in parts[:-1]])
    bootstrap = Bootstrap.of_rows(len(values))
    total, measured = bootstrap.sums(values), []
    for group, (figures, others) in enumerate(by_group(truth, suggested, members)):
        progress("Comparing groups", group, members.shape[1])
        inside = members[:, group]
        sums = bootstrap.sums(values, inside)
        ours, theirs = (_ByArea(*np.hsplit(side, edges)) for side in (sums, total - sums))
        drawn, drawn_others, expected = (
            ours.figures(),
            theirs.figures(),
            ours.like(theirs).figures(),
        )
        # A small group may have no errors to resample, so no interval is narrower than Wilson's.
        floors = _floors(figures, requests[inside].sum(), nothing[inside])
        own = {n: _widest(estimate(figures[n], drawn[n][1:]), floors[n]) for n in FIGURES}
        raw = {n: _gap(floors[n], others[n], drawn[n] - drawn_others[n]) for n in FIGURES}
        adjusted = {n: _gap(floors[n], expected[n][0], drawn[n] - expected[n]) for n in MEASURES}
        known = {name: None if np.isnan(value) else value for name, value in others.items()}
        measured.append(Gaps(int(inside.sum()), own, known, raw, adjusted))
    return measured


class _ByArea(NamedTuple):
    """Outcomes with a column per area, and a row per request or, once summed, per resample.

    A request's `homes` are its true areas, in equal parts, or a last column if it has none. Its
    `wrong` suggestions are put down to those. `nothing` has one column.
    """

    hits: Numbers
    cases: Numbers
    wrong: Numbers
    homes: Numbers
    nothing: Numbers

    @classmethod
    def of(cls, cells: Counts, nothing: Numbers) -> "_ByArea":
        homes = np.column_stack([cells.cases, ~cells.cases.any(axis=1)])
        homes = homes / homes.sum(axis=1, keepdims=True)
        wrong = homes * cells.fp.sum(axis=1)[:, None]
        return cls(cells.tp, cells.cases, wrong, homes, nothing[:, None])

    def figures(self) -> dict[str, Numbers]:
        # Subtracting a group from the total leaves rounding errors where there should be zeros.
        tp, cases, fp, requests, nothing = (part.sum(axis=1).round(6) for part in self)
        counts = Counts(tp, fp, cases - tp)
        return {n: counts.measure(n) for n in MEASURES} | {"nothing": ratio(nothing, requests)}

    def like(self, others: "_ByArea") -> "_ByArea":
        """The group's sums, had it fared in each area as everyone else did.

        It keeps its own in an area where nobody else has a case, as nothing can be compared there.
        """
        hits = ratio(others.hits, others.cases.round(6)) * self.cases
        wrong = ratio(others.wrong, others.homes.round(6)) * self.homes
        return self._replace(
            hits=np.where(np.isnan(hits), self.hits, hits),
            wrong=np.where(np.isnan(wrong), self.wrong, wrong),
        )


def _floors(figures: Figures, counts: Counts, nothing: Numbers) -> dict[str, Estimate]:
    """Each of a group's figures in Wilson's interval."""
    intervals = {name: wilson_estimate(counts, name) for name in MEASURES}
    intervals["nothing"] = wilson_estimate(Counts(nothing.sum(), (~nothing).sum()), "precision")
    return {name: Estimate(figures[name], e.low, e.high) for name, e in intervals.items()}


def _gap(figure: Estimate, other: float, drawn: Numbers) -> Estimate:
    """A gap and its bootstrap interval, which is at least as wide as the figure's own."""
    if figure.value is None or figure.low is None or figure.high is None:
        return Estimate(None, None, None)
    floor = Estimate(None, float(figure.low - other), float(figure.high - other))
    return _widest(estimate(figure.value - other, drawn[1:]), floor)


def _widest(first: Estimate, second: Estimate) -> Estimate:
    """The first's value, in an interval that covers both of theirs."""
    if first.value is None:
        return first
    ends = [end for end in (first.low, first.high, second.low, second.high) if end is not None]
    return Estimate(first.value, min(ends), max(ends))
