"""A whole assessment of fairness: each group and pair, and where a group's gap lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from triage.core.progress import Progress, silent
from triage.nlp.evaluation.metrics import Counts, Numbers, count
from triage.nlp.evaluation.tiers import TIERS
from triage.nlp.fairness.disclosure import publishable
from triage.nlp.fairness.gaps import Gaps, measure_gaps
from triage.nlp.fairness.significance import MIN_GROUP, Finding, find_gaps, outcomes

MIN_CASES = 5
# Groups and pairs share one allowance, so that under 1 assessment in 20 raises any false alarm.
GROUP_ALPHA = 0.035
PAIR_ALPHA = 0.005
# Only the largest pairs are tested. More would leave each too little of the allowance.
MAX_PAIRS = 45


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


@dataclass(frozen=True)
class GroupResult:
    """A group, or a pair of groups, against everyone else. A hidden group has only a verdict."""

    finding: Finding
    gaps: Gaps | None = None
    breakdown: Breakdown | None = None


@dataclass(frozen=True)
class Assessment:
    """`groups` has a result for each group and then one for requests that state none."""

    groups: list[GroupResult]
    pairs: dict[tuple[int, int], GroupResult]

    @property
    def exposed(self) -> set[int]:
        """The rows that no list of errors may show."""
        return {row for g in self.groups if g.breakdown for row in g.breakdown.exposed}


@dataclass(frozen=True)
class Verdicts:
    """The sets of requests in an assessment, as columns: groups, "not stated", then `pairs`."""

    sets: Numbers
    pairs: list[tuple[int, int]]
    findings: list[Finding]
    shown: Numbers


def reach_verdicts(truth: Numbers, suggested: Numbers, members: Numbers) -> Verdicts:
    """Reach every verdict, and decide whose figures may be shown."""
    groups = np.column_stack([members, ~members.any(axis=1)])
    shown = shown_groups(members)
    order = _by_priority(members, shown)
    pairs = _largest_pairs(members, np.flatnonzero(shown[:-1]).tolist())
    both = [members[:, first] & members[:, second] for first, second in pairs]
    safe = publishable(np.column_stack([groups[:, order], *both]), MIN_GROUP)[len(order) :]
    sets = np.column_stack([groups, *(pair for pair, ok in zip(both, safe, strict=True) if ok)])
    results = outcomes(truth, suggested)
    return Verdicts(
        sets=sets,
        pairs=[pair for pair, ok in zip(pairs, safe, strict=True) if ok],
        findings=find_gaps(results, groups, GROUP_ALPHA)
        + find_gaps(results, sets[:, len(shown) :], PAIR_ALPHA),
        shown=np.concatenate([shown, safe[safe]]),
    )


def assess(
    truth: Numbers,
    suggested: Numbers,
    members: Numbers,
    tiers: Sequence[str | None],
    progress: Progress = silent,
) -> Assessment:
    """Compare every group, and pairs of them, with everyone else.

    Every request must have a judged area. `tiers` has each area's tier.
    """
    verdicts, groups = reach_verdicts(truth, suggested, members), members.shape[1] + 1
    results = [GroupResult(Finding(found.verdict, found.measure)) for found in verdicts.findings]
    if shown := np.flatnonzero(verdicts.shown).tolist():
        order = _by_priority(members, verdicts.shown[:groups])
        parts = break_down(truth, suggested, verdicts.sets[:, order], tiers)
        breakdowns = dict(zip(order, parts, strict=True))
        measured = measure_gaps(truth, suggested, verdicts.sets[:, shown], progress=progress)
        for column, gaps in zip(shown, measured, strict=True):
            results[column] = GroupResult(verdicts.findings[column], gaps, breakdowns.get(column))
    return Assessment(results[:groups], dict(zip(verdicts.pairs, results[groups:], strict=True)))


def shown_groups(members: Numbers) -> Numbers:
    """Whether each group's figures may be published, and last, whether those of "not stated" may.

    Small groups are hidden. So is whatever would give away a small set of requests: "not stated"
    first, and then the smaller groups before the larger.
    """
    groups = np.column_stack([members, ~members.any(axis=1)])
    large = members[:, members.sum(axis=0) >= MIN_GROUP]
    shown = np.ones(groups.shape[1], bool)
    # It would isolate the small groups taken together, even where they add up to a large one.
    shown[-1] = (members.any(axis=1) == large.any(axis=1)).all()
    order = _by_priority(members, shown)
    shown[order] = publishable(groups[:, order], MIN_GROUP)
    return shown


def _by_priority(members: Numbers, wanted: Numbers) -> list[int]:
    largest_first = np.argsort(-members.sum(axis=0), kind="stable").tolist()
    return [group for group in (*largest_first, members.shape[1]) if wanted[group]]


def _largest_pairs(members: Numbers, groups: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs with enough requests in common, where neither group lies wholly inside the other."""
    common = members.T.astype(float) @ members
    pairs = [
        (a, b)
        for a, b in combinations(groups, 2)
        if MIN_GROUP <= common[a, b] < min(common[a, a], common[b, b])
    ]
    return sorted(pairs, key=lambda pair: -common[pair])[:MAX_PAIRS]
