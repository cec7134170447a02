"""Training a fast model. One head is fitted per fold, and the model is their mean.

So every training text gets an honest prediction from the head that never saw it. Calibration
learns from those, and reports read them, at no further cost.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from triage.core.errors import ModelError
from triage.nlp import debiasing
from triage.nlp.encoders import Encoder, open_encoder, whole_texts
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.fast.features import Features, Topics, Vocabulary, build_features, count_words
from triage.nlp.fast.model import FastModel, Head
from triage.nlp.fast.prior import Prior, fit_prior, prior_logits
from triage.nlp.interface import Matrix, Trained, TrainingData, Workspace
from triage.nlp.regression import Debiaser, Problem, fit_logistic, sigmoid

DEFAULTS = {
    "encoder": "sentence-transformers/all-mpnet-base-v2",
    "seed": 0,
    "debias": debiasing.PLAIN,
}
_FOLDS = 5
# For the embeddings, the words and the topics.
_PENALTIES = (2.5, 4.0, 10.0)
_CALIBRATION_PENALTY = 0.3
# An area applies to a text if its weight there is at least this.
_POSITIVE_WEIGHT = 0.5
# A cell that was not judged holds the prior's guess, with at least this share of a label's weight.
_MIN_IMPUTED_WEIGHT = 0.02
# How many yeses a description and an example are each worth when labels compete with the prior.
_DESCRIPTION_PSEUDO_COUNT = 2.0
_EXAMPLE_PSEUDO_COUNT = 0.3


@dataclass(frozen=True)
class TrainingRows:
    """Rows to learn from, with a target and a weight in every cell."""

    features: Features
    similarities: Matrix
    targets: Matrix
    weights: Matrix
    judged: NDArray[np.bool_]

    def select(self, rows: NDArray[np.bool_]) -> "TrainingRows":
        cells = self.similarities[rows], self.targets[rows], self.weights[rows], self.judged[rows]
        return TrainingRows(self.features.select(rows), *cells)

    def build_problem(self, rows: NDArray[np.bool_], on_step: Callable[[], None]) -> Problem:
        own = self.select(rows)
        blocks = [own.features.embeddings, own.features.words, own.features.topics]
        yes, no = own.weights * own.targets, own.weights * (1 - own.targets)
        return Problem(rows, blocks, _PENALTIES, own.similarities, yes, no, on_step)


def train(
    data: TrainingData, settings: Mapping[str, Any], workspace: Workspace, evaluate: bool
) -> Trained:
    chosen = _with_defaults(settings)
    _check(data)
    debiaser = debiasing.debiaser(chosen["debias"], data.members)
    encoder, seed = open_encoder(chosen["encoder"]), chosen["seed"]
    embed = partial(encoder.embed_whole, cache=workspace.cache, progress=workspace.progress)
    prior, counts = fit_prior(data, embed, seed), count_words(data.texts)
    model, held_out = fit(data, encoder, prior, counts, workspace, seed, debiaser, evaluate)
    return Trained(model, held_out, {"settings": chosen, "device": encoder.device, "folds": _FOLDS})


def fit(
    data: TrainingData,
    encoder: Encoder,
    prior: Prior,
    counts: csr_array,
    workspace: Workspace,
    seed: int,
    debiaser: Debiaser | None = None,
    evaluate: bool = False,
) -> tuple[FastModel, Matrix]:
    """What labels add to the prior, and the held-out predictions. `counts` are the texts' words."""
    quantised = encoder.embed_quantised(data.texts, workspace.cache, workspace.progress)
    vocabulary = Vocabulary.fit(counts)
    topics = Topics.fit(whole_texts(quantised, encoder.width), seed)
    features = build_features(quantised, counts, vocabulary, topics)

    labelled = _impute(prior, features, data.targets)
    folds = assign_folds(data.texts, _FOLDS, seed)
    heads, validation = [], []
    for fold in range(_FOLDS):
        on_step = partial(workspace.progress, "Learning from labels", fold, _FOLDS)
        rows = folds != fold
        problem = labelled.build_problem(rows, on_step)
        heads.append(_fit_head(prior, problem, labelled.judged[rows], debiaser or Problem.solve))
        validation.append(_calibration_rows(prior, heads[fold], labelled.select(~rows)))

    held_out = np.full(data.targets.shape, np.nan, np.float32)
    for fold in range(_FOLDS if evaluate else 0):
        workspace.progress("Predicting held-out texts", fold, _FOLDS)
        calibration = _calibrate(validation[:fold] + validation[fold + 1 :])
        rows = folds == fold
        held_out[rows] = heads[fold].probabilities(prior, calibration, features.select(rows))

    head = Head(*(np.mean(field, axis=0) for field in zip(*map(astuple, heads), strict=True)))
    names = [area.name for area in data.areas]
    model = FastModel(names, encoder, prior, vocabulary, topics, head, _calibrate(validation))
    return model, held_out


def _with_defaults(settings: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := sorted(set(settings) - set(DEFAULTS)):
        raise ModelError(
            f"The fast recipe has no setting '{unknown[0]}'. It takes {', '.join(DEFAULTS)}."
        )
    chosen = {**DEFAULTS, **settings}
    if not isinstance(chosen["encoder"], str) or not chosen["encoder"]:
        raise ModelError("The setting 'encoder' must be a hub name or a folder.")
    if not isinstance(chosen["seed"], int) or chosen["seed"] < 0:
        raise ModelError("The setting 'seed' must be a whole number, 0 or more.")
    return chosen


def _check(data: TrainingData) -> None:
    if not data.areas:
        raise ModelError("There are no areas to suggest. Add at least one.")
    if data.targets.shape != (len(data.texts), len(data.areas)):
        raise ModelError("The labels must have a row for each text and a column for each area.")
    if ((data.targets < 0) | (data.targets > 1)).any():
        raise ModelError("Every label must be a weight from 0 to 1.")


def _impute(prior: Prior, features: Features, targets: Matrix) -> TrainingRows:
    similarities = prior.similarities(features.embeddings)
    judged = ~np.isnan(targets)
    filled = np.where(judged, targets, sigmoid(prior_logits(similarities))).astype(np.float32)
    # Where nobody has said no, guesses must stand in, or the area would apply to everything.
    imputed_weights = np.maximum(_MIN_IMPUTED_WEIGHT, 1 / (1 + np.nansum(1 - targets, axis=0)))
    weights = np.where(judged, 1, imputed_weights).astype(np.float32)
    return TrainingRows(features, similarities, filled, weights, judged)


def _fit_head(prior: Prior, problem: Problem, judged: NDArray[np.bool_], solve: Debiaser) -> Head:
    embeddings, words, topics = solve(problem)
    # Labels teach an area only as much as the scarcer of its yeses and noes allows.
    yeses, noes = (problem.yes * judged).sum(axis=0), problem.no.sum(axis=0)
    support = yeses * noes / (yeses + noes + 1e-6)
    pseudo_counts = _DESCRIPTION_PSEUDO_COUNT + _EXAMPLE_PSEUDO_COUNT * prior.example_counts
    trust = support / (support + pseudo_counts)
    return Head(embeddings, words, topics, trust, np.log(problem.share / (1 - problem.share)))


def _calibration_rows(prior: Prior, head: Head, unseen: TrainingRows) -> tuple[Matrix, ...]:
    """The signals, targets, weights and offsets that calibration learns from, a row per cell."""
    scores = head.scores(prior, unseen.features.embeddings, head.context(unseen.features))
    width = scores.signals.shape[-1]
    signals = (scores.signals * scores.trust[:, None]).reshape(-1, width)
    offsets = scores.logits(np.zeros(width, np.float32))
    # A probability is the chance that the area applies, not the share of annotators who choose it.
    applies = np.where(unseen.judged, unseen.targets >= _POSITIVE_WEIGHT, unseen.targets)
    return signals, applies.ravel(), unseen.weights.ravel(), offsets.ravel()


def _calibrate(validation: Sequence[tuple[Matrix, ...]]) -> Matrix:
    signals, targets, weights, offsets = map(np.concatenate, zip(*validation, strict=True))
    return fit_logistic(signals, targets, weights, offsets, _CALIBRATION_PENALTY)
