"""A trained fast model: the prior, corrected by what labels teach and then calibrated."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex
from safetensors.numpy import load_file, save_file

from triage.core.errors import ModelError
from triage.nlp.encoders import Encoder, open_encoder, unit
from triage.nlp.fast.features import Features, Topics, Vocabulary, build_features, count_words
from triage.nlp.fast.prior import Prior, prior_logits
from triage.nlp.interface import EmbeddingCache, Matrix
from triage.nlp.regression import sigmoid

_DETAILS = "fast.json"
_WEIGHTS = "fast.safetensors"
# The keys of the weights file that differ from the fields' names.
_KEYS = {
    "vocabulary.idf": "vocabulary.rarity",
    "topics.centroids": "topics.centres",
    "head.embeddings": "head.meanings",
    "head.log_odds": "head.odds",
}
_SYLLABLE = regex.compile(r"\p{L}\p{M}")
# How much surer one part of a long story must be than the whole story, as a logit, to count.
_PART_MARGIN = 2.0
# Calibration starts from these weights for an area's score, that score squared, the best other
# area's score, the prior, the area's odds and a constant.
_INITIAL_CALIBRATION = np.array([12, -1.5, -2.5, 2, 0, -2.6], dtype=np.float32)


@dataclass(frozen=True)
class RawScores:
    """For each row and area, the prior's logit and the signals that calibration weighs.

    `trust`, from 0 to 1, is how far the signals replace the prior.
    """

    prior: Matrix
    signals: Matrix
    trust: Matrix

    def logits(self, calibration: Matrix) -> Matrix:
        learned = self.signals @ (_INITIAL_CALIBRATION + calibration)
        return np.asarray(self.prior + self.trust * (learned - self.prior))


@dataclass(frozen=True)
class Head:
    """Each field's last axis is the area. `log_odds` is that of a yes among its labels."""

    embeddings: Matrix
    words: Matrix
    topics: Matrix
    trust: Matrix
    log_odds: Matrix

    def context(self, features: Features) -> Matrix:
        """What a story's words and topics add to the score of the whole, and of each part."""
        return np.asarray(features.words @ self.words + features.topics @ self.topics)

    def scores(self, prior: Prior, embeddings: Matrix, context: Matrix) -> RawScores:
        similarities = prior.similarities(embeddings)
        logits = prior_logits(similarities)
        scores = similarities + embeddings @ self.embeddings + context
        rivals = _best_other(self.trust * scores + (1 - self.trust) * sigmoid(logits))
        squares = scores.clip(0, 1) ** 2
        signals = np.broadcast_arrays(
            scores, squares, rivals, logits / 10, self.log_odds / 3, np.float32(1)
        )
        return RawScores(logits, np.stack(signals, axis=-1), self.trust)

    def probabilities(self, prior: Prior, calibration: Matrix, features: Features) -> Matrix:
        """An area applies if the whole story points to it, or any one part does so clearly."""
        context = self.context(features)
        logits = self.scores(prior, features.embeddings, context).logits(calibration)
        for row, parts in enumerate(features.parts):
            if len(parts):
                scores = self.scores(prior, unit(parts.astype(np.float32)), context[row])
                clearest = scores.logits(calibration).max(axis=0)
                logits[row] = np.maximum(logits[row], clearest - _PART_MARGIN)
        return sigmoid(logits)


_PARTS = {"prior": Prior, "vocabulary": Vocabulary, "topics": Topics, "head": Head}


@dataclass(frozen=True)
class FastModel:
    area_names: Sequence[str]
    encoder: Encoder
    prior: Prior
    vocabulary: Vocabulary
    topics: Topics
    head: Head
    calibration: Matrix

    @property
    def multilingual(self) -> bool:
        return self.encoder.multilingual

    def predict(self, texts: Sequence[str], cache: EmbeddingCache | None = None) -> Matrix:
        counts = count_words(texts)
        quantised = self.encoder.embed_quantised(texts, cache)
        features = build_features(quantised, counts, self.vocabulary, self.topics)
        probabilities = self.head.probabilities(self.prior, self.calibration, features)
        # A text with no words says nothing, wherever the encoder happens to put it.
        wordless = counts.sum(axis=1) == 0
        if self.multilingual:  # In Hindi, vowel signs leave few runs of letters to count.
            wordless &= np.array([not _SYLLABLE.search(text) for text in texts], dtype=bool)
        probabilities[wordless] = 0
        # Nor does one that it cannot read, which would otherwise pass for "Not a legal issue".
        probabilities[[not self.encoder.can_read(text) for text in texts]] = 0
        return probabilities

    def save(self, folder: Path) -> None:
        arrays = {
            _key(part, name): np.ascontiguousarray(array)
            for part in _PARTS
            for name, array in vars(getattr(self, part)).items()
        }
        save_file({**arrays, "calibration": self.calibration}, folder / _WEIGHTS)
        details = {
            "areas": list(self.area_names),
            "encoder": self.encoder.name,
            "encoder_fingerprint": self.encoder.fingerprint,
        }
        (folder / _DETAILS).write_text(json.dumps(details))


def load(folder: Path) -> FastModel:
    details = json.loads((folder / _DETAILS).read_text())
    encoder = open_encoder(details["encoder"])
    if encoder.fingerprint != details["encoder_fingerprint"]:
        raise ModelError(
            f"The encoder '{encoder.name}' has changed since this model was trained. Train again."
        )
    arrays = load_file(folder / _WEIGHTS)
    parts = {
        part: kind(**{name: arrays[_key(part, name)].copy() for name in kind.__annotations__})
        for part, kind in _PARTS.items()
    }
    return FastModel(details["areas"], encoder, calibration=arrays["calibration"].copy(), **parts)


def _key(part: str, name: str) -> str:
    return _KEYS.get(f"{part}.{name}", f"{part}.{name}")


def _best_other(scores: Matrix) -> Matrix:
    """For each cell, the highest score among the row's other areas, or zero."""
    top = np.partition(np.pad(scores, [(0, 0), (0, 2)]), -2, axis=1)
    return np.where(scores == top[:, -1:], top[:, -2:-1], top[:, -1:])
