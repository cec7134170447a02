"""The paper's baselines, which never read a text. Each gives a boolean matrix of suggestions."""

import numpy as np
from numpy.typing import NDArray

from triage.nlp.interface import Matrix

MOST_AREAS = 7

BASELINES = {
    "random": f"Random: 0 to {MOST_AREAS} areas",
    "shuffle": "Shuffle: as many random areas as the text has",
    "most frequent one": "The most frequent area",
    "most frequent two": "The two most frequent areas",
}


def guess(
    baseline: str, training: Matrix, truth: Matrix, random: np.random.Generator
) -> NDArray[np.bool_]:
    """Suggestions for the rows of `truth`, of which only "shuffle" sees anything: their counts."""
    rows, areas = truth.shape
    if baseline == "random":
        return _any_areas(random.choice(min(MOST_AREAS, areas) + 1, (rows,)), areas, random)
    if baseline == "shuffle":
        return _any_areas((truth == 1).sum(axis=1), areas, random)
    ranked = np.argsort(-(training == 1).sum(axis=0), kind="stable")
    chosen = np.zeros((rows, areas), bool)
    chosen[:, ranked[: {"most frequent one": 1, "most frequent two": 2}[baseline]]] = True
    return chosen


def _any_areas(
    counts: NDArray[np.integer], areas: int, random: np.random.Generator
) -> NDArray[np.bool_]:
    places = random.permuted(np.tile(np.arange(areas), (len(counts), 1)), axis=1)
    return places < counts[:, None]
