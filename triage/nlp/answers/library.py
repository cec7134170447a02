"""Ranking a library of guidance for a request, with no training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from triage.core.progress import Progress, silent
from triage.nlp.encoders import Encoder, unit
from triage.nlp.interface import EmbeddingCache, Matrix

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
# The lowest similarity at which an entry is worth a look, chosen with the default encoder.
MIN_SIMILARITY = 0.35
# The same for the default multilingual encoder, which finds any two texts more alike.
MIN_MULTILINGUAL_SIMILARITY = 0.4
# This far above either, an entry clearly fits.
CLEAR_MARGIN = 0.25
MOST_OFFERED = 5


@dataclass(frozen=True)
class Document:
    question: str
    answer: str
    explanation: str = ""


@dataclass(frozen=True)
class Match:
    """`position` is the entry's place in the library, and `score` is a cosine similarity."""

    position: int
    score: float


class Library:
    """Entries as vectors. With a cache, only those that are new or edited are read again."""

    def __init__(
        self,
        entries: Sequence[Document],
        encoder: Encoder,
        cache: EmbeddingCache | None = None,
        progress: Progress = silent,
    ) -> None:
        # Each part is read alone and counts equally, so a long explanation cannot drown the rest.
        parts = [
            (position, text)
            for position, entry in enumerate(entries)
            for text in (entry.question, entry.answer, entry.explanation)
            if text.strip()
        ]
        vectors = encoder.embed_whole([text for _, text in parts], cache, progress)
        sums = np.zeros((len(entries), encoder.width), dtype=np.float32)
        for (position, _), vector in zip(parts, vectors, strict=True):
            sums[position] += vector
        self.vectors = unit(sums)

    def rank(
        self, request: Matrix, limit: int = MOST_OFFERED, threshold: float = MIN_SIMILARITY
    ) -> list[Match]:
        """The entries that fit, best first. An empty list means that none fits.

        `request` is one text's result from the `embed` of the library's encoder.
        """
        scores = self.vectors @ request[0]
        best = np.argsort(-scores, kind="stable")[:limit]
        return [Match(int(at), float(scores[at])) for at in best if scores[at] >= threshold]
