"""A group's figures beside everyone else's, and the gaps between them. Nothing here is hidden."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from triage.core.progress import Progress, silent
from triage.nlp.evaluation.metrics import (
    RESAMPLES,
    Counts,
    Estimate,
    Numbers,
    count,
    estimate,
    ratio,
)
from triage.nlp.evaluation.tiers import Tally
from triage.nlp.fairness.figures import FIGURES, SCORES, by_group
from triage.nlp.fairness.significance import f1


@dataclass(frozen=True)
class Gaps:
    """Each maps a name in `FIGURES` to its value. A gap is the group's figure less the others'.

    `adjusted` has `SCORES` only, and compares the group with how the model does for everyone else
    in the group's own areas. What it lacks of the raw gap comes from the group's mix of areas.
    """

    requests: int
    figures: dict[str, Estimate]
    others: dict[str, float | None]
    raw: dict[str, Estimate]
    adjusted: dict[str, Estimate]


def measure_gaps(
    truth: ArrayLike,
    suggested: ArrayLike,
    members: Numbers,
    resamples: int = RESAMPLES,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Gaps]:
    """Compare each column of `members` with the rest. There must be a request and a column."""
    cells, nothing = count(truth, suggested), np.asarray(suggested).sum(axis=1) == 0
    requests, resampled = cells.sum(1), _Resampled(cells, nothing, resamples, seed)
    measured = []
    for group, (values, others) in enumerate(by_group(requests, nothing, members)):
        progress("Comparing groups", group, members.shape[1])
        inside = members[:, group]
        ours, theirs = resampled.split(inside)
        drawn, drawn_others = _figures(*ours), _figures(*theirs)
        expected = _figures(*_like_others(ours, theirs))
        # A small group may have no errors to resample, so no interval is narrower than Wilson's.
        floors = _wilson(requests[inside], nothing[inside])
        own = {n: _widest(estimate(values[n], drawn[n][1:]), floors[n]) for n in FIGURES}
        raw = {n: _gap(floors[n], others[n], drawn[n] - drawn_others[n]) for n in FIGURES}
        adjusted = {n: _gap(floors[n], expected[n][0], drawn[n] - expected[n]) for n in SCORES}
        known = {name: None if np.isnan(value) else value for name, value in others.items()}
        measured.append(Gaps(int(inside.sum()), own, known, raw, adjusted))
    return measured


class _Resampled:
    """Sums by area, over the requests as they are and then over each resample of them.

    All groups share the resamples, and each costs one matrix product. fairlearn's own bootstrap
    builds a frame for every resample, which takes minutes.
    """

    def __init__(self, cells: Counts, nothing: Numbers, resamples: int, seed: int) -> None:
        cases = cells.tp + cells.fn
        # A wrong suggestion is put down to the request's true areas, in equal parts, or to none.
        homes = np.column_stack([cases, ~cases.any(axis=1)])
        homes = homes / homes.sum(axis=1, keepdims=True)
        parts = [cells.tp, cases, homes * cells.fp.sum(axis=1)[:, None], homes, nothing[:, None]]
        self.edges = np.cumsum([part.shape[1] for part in parts[:-1]])
        self.values = np.hstack(parts)
        random, size = np.random.default_rng(seed), len(cases)
        self.times_drawn = np.ones((1 + resamples, size), np.uint8)
        for row in self.times_drawn[1:]:
            row[:] = np.bincount(random.integers(size, size=size), minlength=size)
        self.total = self._sums(np.arange(size))

    def split(self, inside: Numbers) -> tuple[list[Numbers], list[Numbers]]:
        """The arguments of `_figures`, for a group and for everyone else."""
        ours = self._sums(np.flatnonzero(inside))
        return np.split(ours, self.edges, axis=1), np.split(self.total - ours, self.edges, axis=1)

    def _sums(self, rows: Numbers) -> Numbers:
        blocks = np.array_split(rows, 1 + len(rows) // 2000)
        return np.sum([self.times_drawn[:, block] @ self.values[block] for block in blocks], axis=0)


def _wilson(requests: Counts, nothing: Numbers) -> dict[str, Estimate]:
    tally = Tally(*(int(part) for part in requests.sum().parts))
    empty = Tally(int(nothing.sum()), int((~nothing).sum())).precision
    return {name: getattr(tally, name) for name in SCORES} | {"nothing": empty}


def _figures(
    hits: Numbers, cases: Numbers, wrong: Numbers, homes: Numbers, nothing: Numbers
) -> dict[str, Numbers]:
    """`FIGURES` for each resample, from its sums by area."""
    tp, fp, true = hits.sum(axis=1), wrong.sum(axis=1), cases.sum(axis=1)
    # Subtracting a group from the total leaves rounding errors where there should be zeros.
    tp, fp, true, requests = np.round([tp, fp, true, homes.sum(axis=1)], 6)
    return {
        "precision": ratio(tp, tp + fp),
        "recall": ratio(tp, true),
        "f1": f1(np.column_stack([tp, fp, true - tp])),
        "nothing": ratio(nothing[:, 0], requests),
    }


def _like_others(ours: list[Numbers], theirs: list[Numbers]) -> list[Numbers]:
    """The group's sums, had it fared in each area as everyone else did.

    It keeps its own in an area where nobody else has a case, since nothing can be compared there.
    """
    expected = list(ours)
    for outcome, base in ((0, 1), (2, 3)):
        rate = ratio(theirs[outcome], np.round(theirs[base], 6))
        expected[outcome] = np.where(np.isnan(rate), ours[outcome], rate * ours[base])
    return expected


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
