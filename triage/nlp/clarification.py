"""When to ask a person which area is closest to their problem, and what to make of the answer."""

import math
from collections.abc import Collection, Hashable, Mapping
from typing import TypeVar

Area = TypeVar("Area", bound=Hashable)

# These were chosen on training posts and held-out stories, for people who slip one time in five.
OPTIONS = 6
# The model is unsure if the first area's odds are less than this many times the second's.
SURE_RATIO = 20
# A choice multiplies an area's odds by this, and "None of these" divides those of all on offer.
LIKELIHOOD_RATIO = 50
# Probabilities are stored to four places.
_LEAST = 1e-4


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, _LEAST), 1 - _LEAST)
    return math.log(bounded / (1 - bounded))


def options(probabilities: Mapping[Area, float]) -> list[Area]:
    """The likeliest areas, or none if the model is sure or has nothing to go on.

    It is unsure if the first two are close, or if it thinks every area unlikely.
    """
    likeliest = sorted(probabilities, key=lambda area: -probabilities[area])[:OPTIONS]
    if len(likeliest) < 2 or not probabilities[likeliest[0]]:
        return []
    first, second = (_log_odds(probabilities[area]) for area in likeliest[:2])
    return likeliest if first - second < math.log(SURE_RATIO) or first < 0 else []


def ranked(
    probabilities: Mapping[Area, float], offered: Collection[Area] = (), chosen: Area | None = None
) -> list[Area]:
    """The areas by their odds, given that one of those offered was `chosen`, or none of them."""
    weight = math.log(LIKELIHOOD_RATIO)
    evidence = dict.fromkeys(offered, -weight) if chosen is None else {chosen: weight}
    odds = {area: _log_odds(p) + evidence.get(area, 0) for area, p in probabilities.items()}
    return sorted(odds, key=lambda area: -odds[area])
