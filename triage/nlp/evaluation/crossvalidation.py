"""The paper's experiments: their arms and baselines, scoring one fold, and pooling the folds.

In a fold, every arm learns from the same texts and is tested on the same. Every run tests the same
texts, so runs are not independent samples and more of them must not narrow an interval. Each text's
outcomes are therefore averaged over the runs that tested it, and the interval comes from resampling
texts, a family of duplicates at a time.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triage.nlp import recipes
from triage.nlp.evaluation.metrics import (
    MEASURES,
    Bootstrap,
    Counts,
    Estimate,
    Numbers,
    bootstrap_estimate,
    count,
)
from triage.nlp.interface import (
    GROUPINGS,
    THRESHOLD,
    AreaSpec,
    Matrix,
    TrainingData,
    Workspace,
    suggest,
)

MAJORITY = "majority"
AREAS = "areas"
THRESHOLDS, VALIDATION = "thresholds", "validation"

MOST_AREAS = 7

BASELINES = {
    "random": f"Random: 0 to {MOST_AREAS} areas",
    "shuffle": "Shuffle: as many random areas as the text has",
    "most frequent one": "The most frequent area",
    "most frequent two": "The two most frequent areas",
}

# Nearest the usual threshold first, so that it wins a tie.
_CANDIDATES = np.array(sorted(np.arange(1, 20) / 20, key=lambda value: abs(value - THRESHOLD)))
MIN_CASES = 5


@dataclass(frozen=True)
class Arm:
    """One row of results. `system` is a label set or a baseline; `level` is what it predicts."""

    system: str
    variation: str = ""

    @property
    def level(self) -> str:
        return self.variation if self.variation in GROUPINGS else AREAS


def plan(schemes: Sequence[str], variations: Sequence[str]) -> list[Arm]:
    """The label sets, the baselines, then each variation of each label set that it can change."""
    varied = [Arm(scheme, variation) for variation in variations for scheme in schemes]
    return [
        *map(Arm, (*schemes, *BASELINES)),
        *(arm for arm in varied if arm != Arm(MAJORITY, VALIDATION)),
    ]


def reference(arm: Arm, arms: Sequence[Arm]) -> Arm | None:
    """What an arm is measured against. Groups are a different task, so never against areas."""
    if arm.variation in (THRESHOLDS, VALIDATION):
        return Arm(arm.system)
    first = next(other for other in arms if other.level == arm.level)
    return None if arm == first else first


@dataclass
class Level:
    """The areas, or one grouping of them, with a matrix for each label set. All have majority."""

    areas: Sequence[AreaSpec]
    targets: Mapping[str, Matrix]


@dataclass
class Corpus:
    texts: Sequence[str]
    levels: Mapping[str, Level]
    unlabelled: Sequence[str] = ()

    def training_data(self, arm: Arm, among: NDArray[np.bool_]) -> tuple[TrainingData, Matrix]:
        """What an arm learns from, of the texts marked in `among`, and their majority vote."""
        level = self.levels[arm.level]
        rows = np.flatnonzero(among & ~np.isnan(level.targets[arm.system]).all(axis=1))
        truth = level.targets[MAJORITY][rows]
        data = TrainingData(
            areas=level.areas,
            texts=[self.texts[row] for row in rows.tolist()],
            targets=level.targets[arm.system][rows],
            unlabelled=self.unlabelled,
            validation_targets=truth if arm.variation == VALIDATION else None,
        )
        return data, truth

    def same_fit(self, arm: Arm) -> Arm:
        """The arm whose model this one shares: the first with the same labels and validation."""
        targets = self.levels[arm.level].targets
        own = targets[arm.system]
        equal = [s for s in (MAJORITY, *targets) if np.array_equal(targets[s], own, equal_nan=True)]
        first = equal[0]
        shared = arm.variation == THRESHOLDS or Arm(first, arm.variation) == Arm(
            MAJORITY, VALIDATION
        )
        return Arm(first, "" if shared else arm.variation)


def score_fold(
    corpus: Corpus,
    arms: Sequence[Arm],
    test: NDArray[np.bool_],
    recipe: str,
    settings: Mapping[str, Any],
    workspace: Workspace,
) -> NDArray[np.int16]:
    """Outcomes against majority vote, by test text and then by arm.

    The last axis holds true positives, false positives, false negatives and areas suggested.
    `settings["seed"]` also seeds the baselines.
    """
    random = np.random.default_rng(settings["seed"])
    truth = corpus.levels[AREAS].targets[MAJORITY]
    chosen = {Arm(name): guess(name, truth[~test], truth[test], random) for name in BASELINES}
    fits: dict[Arm, list[Arm]] = {}
    for arm in arms:
        if arm not in chosen:
            fits.setdefault(corpus.same_fit(arm), []).append(arm)
    for fit, sharing in fits.items():
        chosen |= _suggestions(corpus, fit, sharing, test, recipe, settings, workspace)
    outcomes = np.zeros((int(test.sum()), len(arms), 4), np.int16)
    for column, arm in enumerate(arms):
        counts = count(corpus.levels[arm.level].targets[MAJORITY][test], chosen[arm]).sum(1)
        outcomes[:, column] = np.stack([*counts.parts[:3], chosen[arm].sum(axis=1)], axis=-1)
    return outcomes


def learn_thresholds(truth: Matrix, probabilities: Matrix) -> Matrix:
    """The threshold with the best F1 in each area. A NaN in either matrix leaves that cell out.

    The probabilities must come from fits that did not learn these texts. An area with fewer than
    `MIN_CASES` of yes or of no keeps the usual threshold.
    """
    truth = np.where(np.isnan(probabilities), np.nan, truth)
    scores = [count(truth, probabilities >= candidate).sum(0).f1 for candidate in _CANDIDATES]
    enough = np.minimum((truth == 1).sum(axis=0), (truth == 0).sum(axis=0)) >= MIN_CASES
    return np.where(enough, _CANDIDATES[np.nan_to_num(scores).argmax(axis=0)], THRESHOLD)


def _suggestions(
    corpus: Corpus,
    fit: Arm,
    sharing: Sequence[Arm],
    test: NDArray[np.bool_],
    recipe: str,
    settings: Mapping[str, Any],
    workspace: Workspace,
) -> dict[Arm, NDArray[np.bool_]]:
    data, truth = corpus.training_data(fit, ~test)
    tuned = any(arm.variation == THRESHOLDS for arm in sharing)
    trained = recipes.train(recipe, data, settings, workspace, evaluate=tuned)
    texts = [corpus.texts[row] for row in np.flatnonzero(test).tolist()]
    probabilities = trained.model.predict(texts, workspace.cache)
    learned = learn_thresholds(truth, trained.held_out) if tuned else THRESHOLD
    exclusive = [area.exclusive for area in data.areas]
    return {
        arm: suggest(
            probabilities, exclusive, learned if arm.variation == THRESHOLDS else THRESHOLD
        )
        for arm in sharing
    }


def guess(
    baseline: str, training: Matrix, truth: Matrix, random: np.random.Generator
) -> NDArray[np.bool_]:
    """A baseline's suggestions. None reads a text, and only "shuffle" sees `truth`: its counts."""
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


@dataclass(frozen=True)
class ArmResult:
    """Micro averages by measure. `differences` are this arm less `reference`, on the same texts."""

    arm: Arm
    texts: int
    suggestions_per_text: float
    figures: dict[str, Estimate]
    reference: Arm | None
    differences: dict[str, Estimate]


def pool(
    arms: Sequence[Arm], families: Numbers, folds: Iterable[tuple[Numbers, Numbers]]
) -> list[ArmResult]:
    """A result for each arm, or none if no text was tested.

    `families` has a number per text, shared by duplicates. Each fold is the rows that it tested
    and what `score_fold` gave for them.
    """
    sums, times = np.zeros((len(families), len(arms), 4)), np.zeros(len(families))
    for rows, outcomes in folds:
        sums[rows] += outcomes
        times[rows] += 1
    tested = times > 0
    if not tested.any():
        return []
    distinct, family = np.unique(families[tested], return_inverse=True)
    by_family = np.zeros((len(distinct), len(arms), 4))
    np.add.at(by_family, family, sums[tested] / times[tested, None, None])
    resampled, texts = Bootstrap.of_rows(len(distinct)).sums(by_family), int(tested.sum())
    counts = {arm: Counts.unstack(resampled[:, column, :3]) for column, arm in enumerate(arms)}
    results = []
    for arm, offered in zip(arms, resampled[0, :, 3].tolist(), strict=True):
        other = reference(arm, arms)
        differences = _estimates(counts[arm], counts[other]) if other else {}
        results.append(
            ArmResult(arm, texts, offered / texts, _estimates(counts[arm]), other, differences)
        )
    return results


def _estimates(counts: Counts, less: Counts | None = None) -> dict[str, Estimate]:
    return {
        name: bootstrap_estimate(counts.measure(name) - (less.measure(name) if less else 0))
        for name in MEASURES
    }
