"""Which texts to annotate next, and when a text has had enough annotators."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from triage.nlp.interface import Matrix

Key = TypeVar("Key", bound=Hashable)

# A side that is this many votes ahead has won: 3 to 1 ends a disagreement, and 2 to 1 does not.
DECISIVE_LEAD = 2
# Keeps the weight of an area or group with no labels yet from swamping all the others.
_PRIOR_COUNT = 10


def contested(judgements: Iterable[tuple[Collection[Key], Collection[Key]]]) -> list[Key]:
    """The areas that annotators disagree on, given what each one chose and what each judged."""
    pairs = list(judgements)
    votes = Counter(area for chosen, _ in pairs for area in chosen)
    split = ((a, yes, sum(a in judged for _, judged in pairs) - yes) for a, yes in votes.items())
    return [area for area, yes, no in split if no and abs(yes - no) < DECISIVE_LEAD]


def annotators_wanted(votes: int, disagree: bool, minimum: int, maximum: int) -> int:
    """How many annotators a text needs in all. Past the minimum it asks for one at a time."""
    return min(maximum, max(minimum, votes + disagree))


def informativeness(
    probabilities: Matrix, cases: Matrix, group_sizes: Matrix | None = None
) -> Matrix:
    """How much a model stands to learn from each text, in no particular unit.

    This is uncertainty sampling, with an area's uncertainty weighted up if it has few labelled
    `cases`. `group_sizes` gives, for each text, how many labelled texts its smallest group has
    (infinity for no group); a group with none doubles the value.
    """
    uncertainty = 1 - np.abs(2 * probabilities - 1)
    values: Matrix = uncertainty @ (cases + _PRIOR_COUNT) ** -0.5
    if group_sizes is None:
        return values
    return values * (1 + np.sqrt(_PRIOR_COUNT / (group_sizes + _PRIOR_COUNT)))


def turns(
    values: Matrix, lots: Matrix, random_share: float, generator: np.random.Generator
) -> tuple[Matrix, NDArray[np.bool_]]:
    """Each text's place in line, from 0 to 1, and whether it is in the random share.

    `lots` are uniform draws that each text keeps for life. Those under `random_share` wait in
    order of lot and the rest in order of value, shuffled together like two halves of a deck.
    Drawing from what the model left behind would keep the hard texts out of the random sample.
    """
    random = lots < random_share
    places = np.empty(len(lots))
    for members, keys in ((random, lots), (~random, -values)):
        order = np.flatnonzero(members)[np.argsort(keys[members], kind="stable")]
        places[order] = np.sort(generator.random(len(order)))
    return places, random
