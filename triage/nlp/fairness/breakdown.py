"""Each group's results by tier and by area, as far as they can be shown safely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triage.nlp.evaluation.metrics import Counts, Numbers, count
from triage.nlp.evaluation.tiers import TIERS
from triage.nlp.fairness.disclosure import publishable

MIN_CASES = 5


@dataclass(frozen=True)
class Slice:
    """A group's outcomes and everyone else's, in the columns of one tier or one area."""

    columns: tuple[int, ...]
    group: Counts
    others: Counts

    @property
    def share(self) -> float:
        """The part of the true cases here that are the group's."""
        return self.group.cases / (self.group.cases + self.others.cases)


@dataclass(frozen=True)
class Breakdown:
    """`exposed` are the rows that must stay out of every list of errors.

    Where the figures show that all of some errors are the group's, a list of those errors would say
    who belongs to it.
    """

    tiers: dict[str, Slice]
    areas: dict[int, Slice]
    exposed: set[int]


def break_down(
    truth: Numbers, suggested: Numbers, members: Numbers, tiers: Sequence[str | None]
) -> list[Breakdown]:
    """One for each group, earlier groups taking priority. `tiers` has each area's tier."""
    cells = count(truth, suggested)
    by_tier = {tier: [a for a, its in enumerate(tiers) if its == tier] for tier in TIERS}

    def safe(columns: Sequence[int]) -> Numbers:
        return publishable(members[(truth[:, columns] == 1).any(axis=1)], MIN_CASES)

    safe_tiers = {tier: safe(columns) for tier, columns in by_tier.items()}
    safe_areas = [safe([area]) for area in range(len(tiers))]
    breakdowns = []
    for group, inside in enumerate(members.T):
        sides = [np.array(cells[side].sum(0).parts) for side in (inside, ~inside)]
        chosen = [by_tier[tier] for tier in TIERS if safe_tiers[tier][group]]
        whole_tiers, rest = _divide(range(len(tiers)), chosen, sides)
        areas, finest = [], [rest]
        for tier in whole_tiers:
            chosen = [[area] for area in tier.columns if safe_areas[area][group]]
            shown, rest = _divide(tier.columns, chosen, sides)
            areas += shown
            finest += [*shown, rest]
        exposed = np.zeros(len(truth), bool)
        for part in finest:
            for errors, among_others in ((cells.fp, part.others.fp), (cells.fn, part.others.fn)):
                if not among_others:
                    exposed |= errors[:, part.columns].any(axis=1)
        breakdowns.append(
            Breakdown(
                tiers={str(tiers[part.columns[0]]): part for part in whole_tiers},
                areas={part.columns[0]: part for part in areas},
                exposed=set(np.flatnonzero(exposed).tolist()),
            )
        )
    return breakdowns


def _divide(
    whole: Sequence[int], parts: Sequence[Sequence[int]], sides: Sequence[Numbers]
) -> tuple[list[Slice], Slice]:
    """The parts of some columns to show, and the rest, which subtraction gives away anyway.

    If every true case in the rest were the group's, the labels would name its members. The
    smallest parts then join the rest.
    """

    def cut(columns: Sequence[int]) -> Slice:
        ours, theirs = (Counts(*side[:, list(columns)].sum(axis=1).tolist()) for side in sides)
        return Slice(tuple(columns), ours, theirs)

    shown = [cut(part) for part in parts]
    while True:
        rest = cut(sorted(set(whole).difference(*(part.columns for part in shown))))
        if not shown or rest.others.cases or not rest.group.cases:
            return shown, rest
        shown.remove(min(shown, key=lambda part: part.group.cases))
