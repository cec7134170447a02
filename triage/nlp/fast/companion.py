"""A fast model on a multilingual encoder, which learns in English and reads other languages."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from triage.nlp.encoders import Encoder, unit
from triage.nlp.fast.defaults import Defaults
from triage.nlp.fast.model import FastModel
from triage.nlp.fast.prior import Prior, background, fit_prior
from triage.nlp.fast.shipped import ShippedModel
from triage.nlp.fast.training import fit
from triage.nlp.interface import AreaSpec, Matrix, TrainingData, Workspace

_SEED = 0
# How far the prior moves towards the English encoder's. Halfway is better than either alone.
_TEACHER_WEIGHT = 0.5
_TEACHER_PENALTY = 0.05
# An area with fewer examples than this also learns from each phrase of its description.
_FEW_EXAMPLES = 3
_PHRASE_END = re.compile(r"[,;:\n]|\.(?:\s|$)")
# The sample holds so many yeses of each area, where it can, before the rest is drawn at random.
_YESES_KEPT = 15


def train(
    data: TrainingData, encoder: Encoder, teacher: Encoder, workspace: Workspace
) -> FastModel:
    """`teacher` is an English encoder. It reads the areas and unlabelled texts, and no others."""
    # This is nearly all of the work, and a turn that ends inside it then has nothing to repeat.
    encoder.embed_with_windows(data.texts, workspace.cache, workspace.progress)
    make_prior = partial(_taught_prior, encoder=encoder, teacher=teacher, workspace=workspace)
    prior = make_prior(data)
    shipped = ShippedModel.for_encoder(encoder) if encoder.multilingual else None
    defaults = Defaults.fit(data, shipped, prior, make_prior)
    # The words of one language say nothing about a story in another.
    model, _ = fit(data, encoder, prior, defaults, workspace, _SEED, with_words=False)
    return model


def sample(targets: Matrix, order: list[int], most: int) -> list[int]:
    """At most `most` of the rows in `order`: some yeses of every area, and then the earliest."""
    rows = np.array(order, dtype=np.intp)
    yes = targets[rows] >= 0.5
    # A row's turn is its place among the yeses of the area in which it comes soonest.
    turns = np.where(yes, yes.cumsum(axis=0), np.inf).min(axis=1, initial=_YESES_KEPT + 1)
    return sorted(rows[np.argsort(turns, kind="stable")[:most]].tolist())


def _taught_prior(
    data: TrainingData, encoder: Encoder, teacher: Encoder, workspace: Workspace
) -> Prior:
    """An English encoder tells legal subjects apart better, so the prior learns to mimic it."""
    embed, embed_in_english = (
        partial(each.embed_whole, cache=workspace.cache, progress=workspace.progress)
        for each in (encoder, teacher)
    )
    taught = fit_prior(data, embed_in_english, _SEED)
    own = fit_prior(replace(data, areas=list(map(_with_phrases, data.areas))), embed, _SEED)
    texts = background(data)
    points = unit(embed(texts) - own.centre)
    errors = taught.similarities(embed_in_english(texts)) - points @ own.directions
    # With so light a penalty, the conjugate gradients of `fit_ridge` would stop far short.
    gram = points.T @ points + _TEACHER_PENALTY * np.eye(encoder.width, dtype=np.float32)
    correction = np.linalg.solve(gram, points.T @ errors)
    return Prior(own.centre, own.directions + _TEACHER_WEIGHT * correction, taught.example_counts)


def _with_phrases(area: AreaSpec) -> AreaSpec:
    """A short question is about one item of a description, and is unlike the whole list."""
    if len(area.examples) >= _FEW_EXAMPLES:
        return area
    phrases = filter(None, map(str.strip, _PHRASE_END.split(area.description)))
    return replace(area, examples=(*area.examples, area.name, *phrases))
