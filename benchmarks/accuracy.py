"""How accurate the fast recipe is on Learned Hands and on consumer complaints.

    python benchmarks/accuracy.py DATA_FOLDER [--cache DIR] [--encoder NAME] [--only SET]

Every figure uses the same settings, and only judged cells are scored. Calibration error is the
gap between probability and outcome, averaged over ten equal bands by their number of cells.
"""

import argparse
import csv
import json
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from disk_cache import DiskCache
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from triage.nlp import recipes
from triage.nlp.evaluation import metrics
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.interface import AreaSpec, Matrix, MemoryCache, TrainingData, Workspace, suggest

CURVE = (10, 30, 100, 300, 1000)
DRAWS = 5
FOLDS = 5

Predict = Callable[[TrainingData, Sequence[str]], Matrix]


def learned_hands(folder: Path, fast: Predict) -> None:
    areas = read_areas(folder)
    (texts, targets), (tests, truth) = (
        read_requests(folder / name, areas) for name in ("train.csv", "test.csv")
    )

    def trained_on(rows: Sequence[int], unlabelled: Sequence[str] = ()) -> Matrix:
        chosen = [texts[row] for row in rows]
        background = [*unlabelled, *sample_stories()]
        return fast(TrainingData(areas, chosen, targets[list(rows)], background), tests)

    heading(f"Learned Hands, test.csv (a part of train.csv is the mean of {DRAWS} random draws)")
    show("No labels", truth, [trained_on([])])
    show("No labels, train texts unlabelled", truth, [trained_on([], texts)])
    orders = [np.random.default_rng(seed).permutation(len(texts)) for seed in range(DRAWS)]
    for size in CURVE:
        show(f"{size} rows", truth, [trained_on(order[:size].tolist()) for order in orders])
    everything = trained_on(range(len(texts)))
    show(f"All {len(texts)} rows", truth, [everything])
    f1 = metrics.score(truth, suggestions(everything)).f1
    print(f"95% interval of that micro-F1: {f1.low:.3f} to {f1.high:.3f}")


def complaints(folder: Path, fast: Predict) -> None:
    areas = read_areas(folder)
    texts, truth = read_requests(folder / "complaints.csv", areas)
    folds = assign_folds(texts, FOLDS, seed=0)
    heading(f"Complaints, {FOLDS} folds")
    nothing = TrainingData(areas, [], truth[:0], sample_stories())
    show("No labels", truth, [fast(nothing, texts)])
    for name, predict in (("Fast recipe", fast), ("TF-IDF, logistic regression", tf_idf)):
        held_out = np.empty_like(truth)
        for fold in range(FOLDS):
            learn, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            data = TrainingData(areas, [texts[i] for i in learn], truth[learn], sample_stories())
            held_out[test] = predict(data, [texts[i] for i in test])
        show(name, truth, [held_out])


def tf_idf(data: TrainingData, texts: Sequence[str]) -> Matrix:
    regression = LogisticRegression(C=10, class_weight="balanced", solver="liblinear")
    model = make_pipeline(
        TfidfVectorizer(sublinear_tf=True, min_df=2, ngram_range=(1, 2)),
        OneVsRestClassifier(regression),
    )
    return np.asarray(model.fit(data.texts, data.targets).predict_proba(texts))


def heading(title: str) -> None:
    names = ("micro-F1", "macro-F1", "precision", "recall", "a request", "cal. error")
    print(f"\n{title}\n{'':36}" + "".join(f"{name:>11}" for name in names))


def show(name: str, truth: Matrix, runs: Sequence[Matrix]) -> None:
    means = np.mean([figures(truth, probabilities) for probabilities in runs], axis=0)
    print(f"{name:36}" + "".join(f"{figure:11.3f}" for figure in means), flush=True)


def figures(truth: Matrix, probabilities: Matrix) -> list[float]:
    scores = metrics.score(truth, suggestions(probabilities), resamples=1)
    judged = ~np.isnan(truth)
    bands = (probabilities[judged] * 10).astype(int).clip(max=9)
    gaps = np.bincount(bands, weights=(probabilities - truth)[judged])
    rates = scores.f1, scores.macro_f1, scores.precision, scores.recall
    estimates = *rates, scores.suggestions_per_request
    return [*(estimate.value or 0 for estimate in estimates), np.abs(gaps).sum() / judged.sum()]


def suggestions(probabilities: Matrix) -> np.ndarray:
    return suggest(probabilities, [False] * probabilities.shape[1])


def sample_stories() -> list[str]:
    """The unlabelled texts that every installation has: the default areas' examples."""
    lines = files("triage").joinpath("areas/default_areas.jsonl").read_bytes().splitlines()
    return [story for line in lines for story in json.loads(line)["examples"]]


def read_areas(folder: Path) -> list[AreaSpec]:
    return [AreaSpec(row["name"], row["description"]) for row in read(folder / "areas.csv")]


def read_requests(path: Path, areas: Sequence[AreaSpec]) -> tuple[list[str], Matrix]:
    def label(row: dict[str, str], name: str) -> float:
        return name in row["areas"].split("|") if "areas" in row else float(row[name] or "nan")

    rows = read(path)
    targets = [[label(row, area.name) for area in areas] for row in rows]
    return [row["text"] for row in rows], np.array(targets, dtype=float)


def read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def main() -> None:
    sets = {"learned-hands": learned_hands, "complaints": complaints}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    parser.add_argument("--encoder", help="a hub name or folder, in place of the default")
    parser.add_argument("--only", choices=sets)
    options = parser.parse_args()
    workspace = Workspace(DiskCache(options.cache) if options.cache else MemoryCache())
    settings = {"encoder": options.encoder} if options.encoder else {}

    def fast(data: TrainingData, texts: Sequence[str]) -> Matrix:
        trained = recipes.train("fast", data, settings, workspace, evaluate=False)
        return trained.model.predict(texts, workspace.cache)

    for name in [options.only] if options.only else sets:
        sets[name](options.data / name, fast)


if __name__ == "__main__":
    main()
