"""How many more labelled requests a report needs, if they are like those that it has."""

from collections.abc import Sequence
from math import ceil, sqrt
from typing import NamedTuple

from reporting.tables import Row
from triage.nlp.fairness.assessment import GROUP_ALPHA
from triage.nlp.fairness.significance import detectable_errors

# A group in which a gap in recall of this size could go unseen has had little of a test.
WIDE_GAP = 0.15
# What a small sample says of the spread is itself rough, so estimates aim a little beyond.
MARGIN = 1.15


class Sides(NamedTuple):
    """The labelled requests needed in a group and outside it, and how many of those are lacking."""

    inside: int
    outside: int
    more: int


def for_tiers(cases: Sequence[int], requests: int, minimum: int) -> int:
    """For half of all true cases to lie in areas that have the `minimum` for Tier I or II.

    `cases` has each area's count, and not all are 0.
    """
    covered = 0
    for count in sorted(cases, reverse=True):
        covered += count
        if 2 * covered >= sum(cases):
            break
    if count >= minimum:
        return 0
    # The commonest areas of a small sample were partly lucky, so one standard error is taken off.
    cautious = count + 0.5 - sqrt(count + 0.25)
    return _rounded_up(requests * (minimum / cautious - 1))


def unseen_gap(group: Row) -> float | None:
    """The gap in recall that could go unseen, or None if the figures are hidden or undefined.

    Where the model finds everything, or nothing, there is no spread, and the interval has to say.
    """
    if group["recall_gap"] is None:
        return None
    ends = abs(group["recall_gap_low"]), abs(group["recall_gap_high"])
    return float(group["detectable_recall_gap"] or max(ends))


def for_group(group: Row, requests: int) -> int | None:
    """For a wide gap to show 4 times in 5. None if the group's figures cannot say."""
    if (gap := unseen_gap(group)) is None:
        return None
    return _rounded_up(requests * (MARGIN * (gap / WIDE_GAP) ** 2 - 1)) if gap > WIDE_GAP else 0


def for_any_group(requests: int, cases: int, groups: int) -> Sides:
    """The same for a group of which nothing may be told, not even its size.

    It assumes the worst: a recall of a half, and that a request's areas are missed together.
    """
    with_area = min(cases / requests, 1) if cases else 1
    effective = (detectable_errors(GROUP_ALPHA, groups) * 0.5 / WIDE_GAP) ** 2 / with_area
    outside = max(_rounded_up(2 * effective), requests)
    inside = _rounded_up(1 / (1 / effective - 1 / outside))
    return Sides(inside, outside, _rounded_up(inside + outside - requests))


def _rounded_up(estimate: float) -> int:
    """To two significant digits, which is all that it deserves."""
    step: int = 10 ** max(len(str(ceil(estimate))) - 2, 0)
    return ceil(estimate / step) * step
