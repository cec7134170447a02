"""How many annotations our way of giving out work needs to match random texts with five annotators.

    python benchmarks/annotation_budget.py DATA_FOLDER [--cache DIR] [--only SET] [--develop]

The texts are real and the annotators simulated. Every way starts from no labels, trains the fast
recipe, and is scored against the data set's own labels on texts that were never in the pool. Ours
retrains and ranks again at each step of its curve. The default label set is majority, which gives
five fixed annotators their best F1. In Learned Hands, an area that nobody judged for a text is not
on offer for it.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from accuracy import read_areas, read_requests, sample_stories, suggestions
from disk_cache import DiskCache

from annotation.schemes import LabelSets, Vote, aggregate
from triage.nlp import recipes, selection
from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.interface import AreaSpec, Matrix, MemoryCache, Model, TrainingData, Workspace
from triage.nlp.simulation import simulate

MINIMUM, MAXIMUM, RANDOM_SHARE = 3, 7, 0.2
FIXED = 5
# Texts annotated at each point of a curve, and the points at which the usual way is matched.
STEPS = (50, 100, 175, 250, 375, 500, 750, 1000, 1300)
COMPARED = (250, 500, 1000)


@dataclass
class Data:
    areas: Sequence[AreaSpec]
    pool: list[str]
    truth: Matrix
    tests: list[str]
    answers: Matrix


@dataclass
class Run:
    """One seed: the same seven annotators wait at each text, whichever way it is given out."""

    data: Data
    workspace: Workspace
    seed: int
    scheme: str

    def __post_init__(self) -> None:
        self.votes: list[list[Vote]] = [[] for _ in self.data.pool]
        for made in simulate(self.data.truth, seed=self.seed, readers=MAXIMUM):
            judged = [str(c) for c in np.flatnonzero(~np.isnan(self.data.truth[made.row]))]
            chosen = {str(c): sure for c, sure in made.choices.items() if str(c) in judged}
            self.votes[made.row].append(Vote(chosen, judged))
        self.generator = np.random.default_rng(self.seed)
        self.lots = self.generator.random(len(self.votes))

    def until_agreed(self, row: int) -> list[Vote]:
        taken: list[Vote] = []
        while len(taken) < selection.annotators_wanted(
            len(taken), bool(selection.contested(taken)), MINIMUM, MAXIMUM
        ):
            taken.append(self.votes[row][len(taken)])
        return taken

    def labels(self, done: dict[int, list[Vote]], scheme: str) -> Matrix:
        sets = (getattr(aggregate(votes, {}), scheme) for votes in done.values())
        columns = range(len(self.data.areas))
        cells = [[weights.get(str(c), np.nan) for c in columns] for weights in sets]
        return np.array(cells, np.float32).reshape(len(done), len(columns))

    def train(self, done: dict[int, list[Vote]]) -> Model:
        texts = [self.data.pool[row] for row in done]
        unlabelled = [*self.data.pool[:1000], *sample_stories()]
        data = TrainingData(self.data.areas, texts, self.labels(done, self.scheme), unlabelled)
        return recipes.train(
            "fast", data, {"seed": self.seed}, self.workspace, evaluate=False
        ).model

    def point(self, done: dict[int, list[Vote]], model: Model) -> list[float]:
        """Annotations spent, micro-F1 and macro-F1."""
        suggested = suggestions(model.predict(self.data.tests, self.workspace.cache))
        counts = metrics.count(self.data.answers, suggested)
        spent = sum(map(len, done.values()))
        return [spent, float(counts.sum().f1), float(metrics.macro(counts.sum(axis=0).f1))]

    def usual(self) -> list[list[float]]:
        order = np.argsort(self.lots).tolist()
        stages = ({row: self.votes[row][:FIXED] for row in order[:size]} for size in COMPARED)
        return [self.point(done, self.train(done)) for done in stages]

    def ours(self) -> list[list[float]]:
        done: dict[int, list[Vote]] = {}
        model, curve = self.train(done), []
        for size in STEPS:
            left = np.array([row for row in range(len(self.votes)) if row not in done])
            guesses = model.predict([self.data.pool[row] for row in left], self.workspace.cache)
            guesses[np.isnan(self.data.truth[left])] = 0
            values = selection.informativeness(
                guesses, np.nansum(self.labels(done, "majority"), axis=0)
            )
            turns, _ = selection.turns(values, self.lots[left], RANDOM_SHARE, self.generator)
            for row in left[np.argsort(turns)[: size - len(done)]].tolist():
                done[row] = self.until_agreed(row)
            model = self.train(done)
            curve.append(self.point(done, model))
        return curve


def needed(curve: Matrix, column: int, goal: float) -> float:
    """The annotations after which the curve stays at the goal or above. NaN if it ends below."""
    floor = np.minimum.accumulate(curve[::-1, column])[::-1]
    return float(np.interp(goal, floor, curve[:, 0], right=np.nan))


def report(usual: Matrix, ours: Matrix) -> None:
    """Both have a row per seed, and in it a point per step."""
    print(f"{'':22}{'texts':>6}{'annotations':>13}{'micro-F1':>16}{'macro-F1':>16}")
    for name, sizes, runs in (("random, five each", COMPARED, usual), ("ours", STEPS, ours)):
        for size, mean, spread in zip(sizes, runs.mean(axis=0), runs.std(axis=0), strict=True):
            scores = "".join(f"{mean[c]:10.3f}±{spread[c]:.3f}" for c in (1, 2))
            print(f"  {name:20}{size:6}{mean[0]:13.0f}{scores}")
    for step, point in enumerate(usual.mean(axis=0)):
        for column, name in ((1, "micro-F1"), (2, "macro-F1")):
            share = needed(ours.mean(axis=0), column, point[column]) / point[0]
            each = (needed(o, column, u[step, column]) for o, u in zip(ours, usual, strict=True))
            print(
                f"To match the {name} of {point[0]:,.0f} annotations: {percent(share)} "
                f"(by seed: {', '.join(percent(n / point[0]) for n in each)})"
            )


def percent(share: float) -> str:
    return "not reached" if np.isnan(share) else f"{share:.0%}"


def split(areas: Sequence[AreaSpec], texts: list[str], truth: Matrix) -> Data:
    """Hold a quarter of the texts out of the pool."""
    held = assign_folds(texts, 4, seed=0) == 0
    pool, tests = ([texts[row] for row in np.flatnonzero(part)] for part in (~held, held))
    return Data(areas, pool, truth[~held], tests, truth[held])


def load(folder: Path, develop: bool) -> Data:
    areas = read_areas(folder)
    if folder.name == "complaints":
        data = split(areas, *read_requests(folder / "complaints.csv", areas))
    else:
        train, test = (read_requests(folder / name, areas) for name in ("train.csv", "test.csv"))
        data = Data(areas, *train, *test)
    return split(areas, data.pool, data.truth) if develop else data


def main() -> None:
    sets = ["complaints", "learned-hands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    parser.add_argument("--only", choices=sets)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--scheme", choices=LabelSets._fields, default="majority")
    parser.add_argument("--develop", action="store_true", help="score on a part of the pool")
    options = parser.parse_args()
    workspace = Workspace(DiskCache(options.cache) if options.cache else MemoryCache())
    for name in [options.only] if options.only else sets:
        data = load(options.data / name, options.develop)
        print(f"\n{name}: a pool of {len(data.pool):,}, scored on {len(data.tests):,}", flush=True)
        runs = [Run(data, workspace, seed, options.scheme) for seed in range(options.seeds)]
        report(np.array([run.usual() for run in runs]), np.array([run.ours() for run in runs]))


if __name__ == "__main__":
    main()
