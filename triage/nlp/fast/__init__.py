"""The default recipe: a frozen sentence encoder, a prior from the areas, and a linear correction.

docs/model.md explains how it works and why.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from triage.core.errors import ModelError
from triage.nlp import debiasing
from triage.nlp.encoders import Encoder, open_encoder
from triage.nlp.evaluation.folds import assign_folds
from triage.nlp.fast.features import Features, features_of, meanings_of
from triage.nlp.fast.fitting import FOLDS, fit
from triage.nlp.fast.model import FastModel, load
from triage.nlp.fast.prior import NOISE, AreaMeanings, Prior, fit_prior
from triage.nlp.fast.topics import Topics
from triage.nlp.fast.words import Vocabulary, count_words
from triage.nlp.interface import AreaSpec, Matrix, Trained, TrainingData, Workspace

__all__ = ["DEFAULTS", "load", "train"]

DEFAULTS = {
    "encoder": "sentence-transformers/all-mpnet-base-v2",
    "seed": 0,
    "debias": debiasing.PLAIN,
}
# More unlabelled texts than this would cost time and teach the prior nothing new.
_MOST_UNLABELLED = 2000


def train(
    data: TrainingData, settings: Mapping[str, Any], workspace: Workspace, evaluate: bool
) -> Trained:
    chosen = _with_defaults(settings)
    _check(data)
    remedy = debiasing.remedy(chosen["debias"], data.members)
    encoder = open_encoder(chosen["encoder"])
    prior = build_prior(data, encoder, workspace, chosen["seed"])
    vocabulary, topics, features = featurise(data.texts, encoder, workspace, chosen["seed"])
    folds = assign_folds(data.texts, FOLDS, chosen["seed"])
    fitted = fit(
        prior,
        features,
        data.targets,
        folds,
        remedy=remedy,
        evaluate=evaluate,
        progress=workspace.progress,
    )
    names = [area.name for area in data.areas]
    model = FastModel(names, encoder, prior, vocabulary, topics, fitted.head, fitted.calibration)
    record = {"settings": chosen, "device": encoder.device, "folds": FOLDS}
    return Trained(model, fitted.held_out, record)


def featurise(
    texts: Sequence[str], encoder: Encoder, workspace: Workspace, seed: int
) -> tuple[Vocabulary, Topics, Features]:
    embedded = encoder.embed_compactly(texts, workspace.cache, workspace.progress)
    counts = count_words(texts)
    vocabulary = Vocabulary.of(counts)
    topics = Topics.of(meanings_of(embedded, encoder.width), seed)
    return vocabulary, topics, features_of(embedded, counts, vocabulary, topics)


def build_prior(data: TrainingData, encoder: Encoder, workspace: Workspace, seed: int) -> Prior:
    def meanings(texts: Sequence[str]) -> Matrix:
        embedded = encoder.embed_compactly(texts, workspace.cache, workspace.progress)
        return meanings_of(embedded, encoder.width)

    areas = AreaMeanings(
        meanings([_describe(area) for area in data.areas]),
        meanings([example for area in data.areas for example in area.examples]),
        np.repeat(np.arange(len(data.areas)), [len(area.examples) for area in data.areas]),
        np.array([area.exclusive for area in data.areas]),
    )
    # Labelled texts stay out, or the prior would have seen the texts that it is calibrated on.
    unlabelled = sorted(set(data.unlabelled) - set(data.texts))
    sample = np.random.default_rng(seed).permutation(len(unlabelled))[:_MOST_UNLABELLED]
    return fit_prior(areas, meanings([unlabelled[row] for row in sample]), meanings(NOISE))


def _describe(area: AreaSpec) -> str:
    title = f"{area.name} ({area.plain_name})" if area.plain_name else area.name
    return f"{title}: {area.description}" if area.description else title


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
