"""Screening by meaning: kernel ridge regression from example sentences to their kinds."""

import hashlib
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from triage.nlp.encoders import Encoder, Quantised, open_encoder, unit
from triage.nlp.interface import EmbeddingCache, Matrix
from triage.nlp.screening.flags import KINDS, Flag
from triage.nlp.sentences import Span, sentences, windows

# Each is about as low as it can go before it flags a further 1 in 20 long posts on other matters.
THRESHOLDS = {
    "violence": 0.44,
    "self_harm": 0.36,
    "child_at_risk": 0.35,
    "homelessness": 0.38,
    "detention": 0.32,
    "exploitation": 0.36,
    "essentials": 0.36,
}
# Set to keep about 99% of the examples that the main encoder would flag.
_SHORTLIST_THRESHOLD = 0.18
# The sharper the kernel, the nearer to zero a sentence scores when it is unlike every example.
_GAMMA = 3
_ALPHA = 0.3
# A long sentence is read in overlapping windows, or its one alarming clause would be drowned.
_WINDOW, _OVERLAP = 22, 8
# With fewer words than this, an encoder's vector says little.
_MIN_WORDS = 3
_BATCH = 1024
_EXAMPLES = Path(__file__).with_name("examples")
VECTORS = Path(__file__).with_name("vectors")


class SemanticScreen:
    """A small encoder, if one is named, sets the plainly ordinary sentences aside to save time."""

    def __init__(self, encoder: str, shortlister: str | None, cache: EmbeddingCache | None) -> None:
        self.scorer = KernelRidge(encoder, cache)
        self.shortlister = KernelRidge(shortlister, cache) if shortlister else None

    def flags(self, text: str) -> list[Flag]:
        """Every flag that the meaning of a story raises, the strongest first."""
        spans = _pieces(text)
        if self.shortlister:
            best = self.shortlister.scores([text[start:end] for start, end in spans]).max(axis=1)
            spans = list(compress(spans, best >= _SHORTLIST_THRESHOLD))
        scores = self.scorer.scores([text[start:end] for start, end in spans])
        raised = {
            Flag(kind, *span): score
            for span, row in zip(spans, scores.tolist(), strict=True)
            for kind, score in zip(KINDS, row, strict=True)
            if score >= THRESHOLDS[kind]
        }
        return sorted(raised, key=lambda flag: -raised[flag])


class KernelRidge:
    """With an RBF kernel. It is fitted at each start, which should not wait for scikit-learn."""

    def __init__(self, encoder_name: str, cache: EmbeddingCache | None) -> None:
        self.encoder, self.cache = open_encoder(encoder_name), cache
        examples = read_examples()
        file = vectors_file(self.encoder, list(examples))
        rows = np.load(file) if file.is_file() else embed_examples(self.encoder, list(examples))
        self.examples = unit(rows.astype("f4"))
        targets = np.array([[kind in kinds for kind in KINDS] for kinds in examples.values()], "f4")
        kernel = self._kernel(self.examples) + _ALPHA * np.eye(len(examples), dtype="f4")
        self.weights = np.linalg.solve(kernel, targets)

    def scores(self, texts: Sequence[str]) -> Matrix:
        """For each short text and kind, about 1 if it reads like that kind's examples, else 0."""
        scores = np.empty((len(texts), len(KINDS)))
        for start in range(0, len(texts), _BATCH):
            vectors = self.encoder.embed_whole(texts[start : start + _BATCH], self.cache)
            scores[start : start + _BATCH] = self._kernel(vectors) @ self.weights
        return scores

    def _kernel(self, vectors: Matrix) -> Matrix:
        return np.asarray(np.exp(_GAMMA * (vectors @ self.examples.T - 1)))


def read_examples() -> dict[str, set[str]]:
    """Each example with its kinds. A line such as `[violence self_harm]` heads those below it."""
    examples = {}
    for file in sorted(_EXAMPLES.glob("*.txt")):
        kinds: set[str] = set()
        for line in file.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                kinds = set(line.strip("[]").split())
            elif line and not line.startswith("#"):
                examples[line] = kinds
    return examples


def vectors_file(encoder: Encoder, examples: Sequence[str]) -> Path:
    """Named for both the weights and the sentences, so that a stale file is never read."""
    digest = hashlib.sha256("\n".join(examples).encode()).hexdigest()[:8]
    return VECTORS / f"{encoder.fingerprint}-{digest}.npy"


def embed_examples(encoder: Encoder, examples: Sequence[str]) -> Quantised:
    return np.stack([rows[0] for rows in encoder.embed_quantised(examples)])


def _pieces(text: str) -> list[Span]:
    return [
        (start, end)
        for sentence in sentences(text)
        for start, end in windows(text, sentence, _WINDOW, _OVERLAP)
        if len(text[start:end].split()) >= _MIN_WORDS
    ]
