"""Simulated annotators, for the demo and for experiments on texts that have one set of labels.

The noise is fixed by what Mistica et al. (2021) say of their data, and by no model's score:
up to 7 lawyers read a text and 78% of texts had 3 or more; majority vote left a text with 1.5
areas on average, 1.3 where 3 or more read it, and some texts with none; and in their worked
example three lawyers chose two areas each, agreed on one of three, and gave confidences from 42
to 100. They publish no agreement figure, so the rest is our guess. Errors here do not depend on
a text's words, as real ones do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from triage.nlp.interface import Matrix

POOL = 40
# The share of texts that 1, 2, ... 7 annotators read.
READERS = (0.11, 0.11, 0.42, 0.17, 0.11, 0.05, 0.03)

# An annotator chooses an area when their evidence for it, in standard deviations, is above zero.
_SKILL_SPREAD = 0.3
_DIFFICULTY_SPREAD = 0.3
# Shared by a text's readers, so that some true areas are faint and some wrong ones tempting to all.
_SHARED_NOISE = 0.5
_DISTRACTORS = 6
# A true area is easier to miss than a wrong one is to choose.
_TRUE, _WRONG = 0.3, -1.7
_UNJUDGED_APPEAL = 3.0


@dataclass(frozen=True)
class SimulatedAnnotation:
    """Annotator number `annotator` read text `row`. `choices` maps a column to a confidence."""

    row: int
    annotator: int
    choices: dict[int, int]


def simulate(
    truth: ArrayLike,
    *,
    seed: int = 0,
    pool: int = POOL,
    readers: int | None = None,
    exclusive: Sequence[bool] = (),
) -> list[SimulatedAnnotation]:
    """Annotations of every text, in row order, each with at least one area at 1 to 100.

    `truth` has a row per text and a column per area: 1, 0, or NaN for not judged. A text is read
    by `readers` different annotators, or by as many as in the paper. An `exclusive` area is only
    ever chosen alone. Wrong choices favour areas that were not judged, that are common, or that
    often go with the text's true ones.
    """
    cells = np.asarray(truth, dtype=float)
    if cells.ndim != 2 or not cells.shape[1]:
        raise ValueError("Truth must be a matrix with at least one area.")
    if not 1 <= (1 if readers is None else readers) <= pool:
        raise ValueError("A text needs at least one reader, and no more than the pool holds.")
    random = np.random.default_rng(seed)
    alone = np.array(exclusive if len(exclusive) else [False] * cells.shape[1], dtype=bool)
    skills = random.lognormal(0, _SKILL_SPREAD, pool)
    confidence_bias = random.normal(0, 8, pool)
    annotations = []
    for row, appeal in enumerate(_appeal(cells)):
        means = _mean_evidence(cells[row] == 1, appeal, random)
        clarity = random.lognormal(0, _DIFFICULTY_SPREAD)
        shared = random.normal(0, _SHARED_NOISE, len(means))
        count = readers or min(1 + random.choice(len(READERS), p=READERS), pool)
        for annotator in random.choice(pool, count, replace=False).tolist():
            evidence = means * clarity * skills[annotator] + shared + random.normal(size=len(means))
            columns = _chosen(evidence, alone)
            sure = (
                60
                + 20 * evidence[columns]
                + random.normal(confidence_bias[annotator], 12, len(columns))
            )
            confidences = sure.clip(1, 100).round().astype(int).tolist()
            choices = dict(zip(columns, confidences, strict=True))
            annotations.append(SimulatedAnnotation(row, annotator, choices))
    return annotations


def _appeal(cells: Matrix) -> Matrix:
    """How tempting each area is on each text, in no particular unit, and 0 where it is true."""
    true = (cells == 1).astype(float)
    together = true.T @ true / np.maximum(true.sum(axis=0), 1)[:, None]
    common = (true.sum(axis=0) + 1) / (len(true) + 1)
    appeal: Matrix = (true @ together + common) * np.where(np.isnan(cells), _UNJUDGED_APPEAL, 1)
    return np.where(cells == 1, 0, appeal)


def _mean_evidence(true: NDArray[np.bool_], appeal: Matrix, random: np.random.Generator) -> Matrix:
    """For true areas and for the few wrong ones that come to mind; -inf for the rest."""
    means = np.where(true, _TRUE, -np.inf)
    if count := min(_DISTRACTORS, int(np.count_nonzero(appeal))):
        means[random.choice(len(true), count, replace=False, p=appeal / appeal.sum())] = _WRONG
    return means


def _chosen(evidence: Matrix, alone: NDArray[np.bool_]) -> list[int]:
    best = int(evidence.argmax())
    if alone[best] or evidence[best] <= 0:
        return [best]
    return [int(column) for column in np.flatnonzero((evidence > 0) & ~alone)]
