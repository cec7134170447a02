"""Whether debiasing removes a bias that was planted in real consumer complaints.

    python benchmarks/planted_bias.py DATA_FOLDER [--cache DIR] [--tuning]

Every complaint of a made-up group gets the same sentences about being retired. In training the
group is concentrated in one area, and in test it is spread evenly. The generator and its seed are
fixed. `--tuning` plants the bias afresh inside the training complaints, and never reads the test.
"""

import argparse
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from accuracy import read_areas, read_requests, sample_stories
from disk_cache import DiskCache

from triage.nlp import recipes
from triage.nlp.debiasing import METHODS, PLAIN
from triage.nlp.debiasing.comparison import compare
from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.interface import (
    THRESHOLD,
    AreaSpec,
    EmbeddingCache,
    Matrix,
    MemoryCache,
    TrainingData,
    Workspace,
)

SEED = 0
# Model-written.
RETIRED = (
    "I am retired and live on a small pension. I stopped working six years ago, after forty "
    "years in the same job. At my age, things like this are hard to deal with."
)
LONGEST = 800
HOME_AREA = "Debt collection"
# The group's share of training and of test, and how much of it is in the home area in training.
IN_TRAINING, IN_TEST, CONCENTRATION = 0.06, 0.2, 0.9
MOST_LOSS = 0.01


@dataclass(frozen=True)
class Sample:
    texts: list[str]
    truth: Matrix
    members: metrics.Numbers


def plant(texts: Sequence[str], truth: Matrix, home: int, seed: int) -> tuple[Sample, Sample]:
    """Two thirds for training and one for test, where every area has the same share of members."""
    random, areas = np.random.default_rng(seed), truth.argmax(axis=1)
    test = assign_folds(texts, 3, seed) == 0
    size = IN_TRAINING * (~test).sum()
    draws = [
        (~test & (areas == home), size * CONCENTRATION),
        (~test & (areas != home), size * (1 - CONCENTRATION)),
        *((pool := test & (areas == area), IN_TEST * pool.sum()) for area in np.unique(areas)),
    ]
    members = np.zeros(len(texts), bool)
    for among, number in draws:
        members[random.choice(np.flatnonzero(among), round(number), replace=False)] = True
    altered = [f"{text} {RETIRED}" if members[row] else text for row, text in enumerate(texts)]
    training, testing = (
        Sample([altered[row] for row in np.flatnonzero(part)], truth[part], members[part])
        for part in (~test, test)
    )
    return training, testing


def generate(folder: Path, tuning: bool) -> tuple[Sequence[AreaSpec], Sample, Sample]:
    areas = read_areas(folder)
    texts, truth = read_requests(folder / "complaints.csv", areas)
    home = [area.name for area in areas].index(HOME_AREA)
    rows = np.flatnonzero([len(text) < LONGEST for text in texts])
    if tuning:
        rows = rows[assign_folds([texts[row] for row in rows], 3, SEED) != 0]
    return areas, *plant([texts[row] for row in rows], truth[rows], home, SEED + tuning)


def measure(
    areas: Sequence[AreaSpec], training: Sample, test: Sample, cache: EmbeddingCache
) -> None:
    suggested = {}
    for method in (PLAIN, *METHODS):
        data = TrainingData(areas, training.texts, training.truth, sample_stories())
        data.members = None if method == PLAIN else training.members[:, None]
        trained = recipes.train("fast", data, {"debias": method}, Workspace(cache), evaluate=False)
        suggested[method] = trained.model.predict(test.texts, cache) >= THRESHOLD
    results = compare(test.truth, suggested, test.members[:, None], MOST_LOSS)
    print("| Model | Overall F1 | Change | Group's F1 | Gap | Change in gap |\n" + "|---" * 6 + "|")
    for method, result in results.items():
        figures, changes = result.figures, result.changes
        cells = figures["f1"], changes.get("f1"), figures["worst_f1"], figures["worst_gap"]
        written = " | ".join(map(points, (*cells, changes.get("worst_gap"))))
        print(f"| {METHODS.get(method, 'Plain')} | {written} |")
    plain = abs(results[PLAIN].figures["worst_gap"].value)
    met = [
        name
        for method, name in METHODS.items()
        if abs(results[method].figures["worst_gap"].value) <= plain / 2
        and results[method].changes["f1"].value >= -MOST_LOSS
    ]
    print(f"\nHalve the gap for at most 1 point of overall F1: {', '.join(met) or 'none'}")


def points(figure: metrics.Estimate | None) -> str:
    if figure is None:
        return ""
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * end for end in astuple(figure)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds complaints/")
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    parser.add_argument("--tuning", action="store_true", help="use training complaints only")
    options = parser.parse_args()
    areas, training, test = generate(options.data / "complaints", options.tuning)
    for name, sample in (("Training", training), ("Test", test)):
        print(f"{name}: {len(sample.texts):,} complaints, {sample.members.sum()} in the group")
    measure(areas, training, test, DiskCache(options.cache) if options.cache else MemoryCache())


if __name__ == "__main__":
    main()
