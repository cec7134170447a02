"""A trained fast model, and its two files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from triage.core.errors import ModelError
from triage.nlp.encoders import Encoder, open_encoder
from triage.nlp.fast.features import features_of
from triage.nlp.fast.head import Head
from triage.nlp.fast.prior import Prior
from triage.nlp.fast.topics import Topics
from triage.nlp.fast.words import Vocabulary, count_words
from triage.nlp.interface import EmbeddingCache, Matrix

_DETAILS = "fast.json"
_WEIGHTS = "fast.safetensors"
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

    def predict(self, texts: Sequence[str], cache: EmbeddingCache | None = None) -> Matrix:
        counts = count_words(texts)
        embedded = self.encoder.embed_compactly(texts, cache)
        features = features_of(embedded, counts, self.vocabulary, self.topics)
        probabilities = self.head.probabilities(self.prior, self.calibration, features)
        # A text with no words says nothing, wherever the encoder happens to put it.
        probabilities[counts.sum(axis=1) == 0] = 0
        # Nor does one that it cannot read, which would otherwise pass for "Not a legal issue".
        probabilities[[not self.encoder.can_read(text) for text in texts]] = 0
        return probabilities

    def save(self, folder: Path) -> None:
        arrays = {
            f"{part}.{name}": np.ascontiguousarray(array)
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
        part: kind(**{name: arrays[f"{part}.{name}"].copy() for name in kind.__annotations__})
        for part, kind in _PARTS.items()
    }
    return FastModel(details["areas"], encoder, calibration=arrays["calibration"].copy(), **parts)
