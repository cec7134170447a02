"""What one encoder has learned from the lessons: three kernel ridge regressions on its vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np
from platformdirs import user_cache_path
from scipy.sparse import csr_array

from triage.core.files import atomic_write
from triage.nlp.encoders import Encoder, Quantised, open_encoder, unit
from triage.nlp.fast.features import Vocabulary, count_words, words_in
from triage.nlp.interface import EmbeddingCache, Matrix
from triage.nlp.screening import lessons
from triage.nlp.screening.flags import KINDS
from triage.nlp.stories import read_stories

SHIPPED = Path(__file__).with_name("vectors")
# After a column for each kind, a story has these: any danger, needed today, and urgency out of 1.
ANY_DANGER, TODAY, URGENCY = range(len(KINDS), len(KINDS) + 3)
# The sharper the kernel, the nearer to zero a text scores when it is unlike every lesson.
_GAMMA = 3
_EXAMPLES_PENALTY, _PENALTY, _BRIDGE_PENALTY = 0.3, 1.0, 0.05


@dataclass(frozen=True)
class KernelRidge:
    """With an RBF kernel. A score is about 1 for a text like those with that label, and else 0."""

    rows: Quantised
    weights: Matrix

    @classmethod
    def fit(
        cls, rows: Quantised, targets: Matrix, penalty: float, words: csr_array | None = None
    ) -> "KernelRidge":
        """`words` adds a linear kernel, whose share of each score is then the caller's to add."""
        vectors = unit(rows.astype("f4"))
        kernel = _kernel(vectors, vectors) + penalty * np.eye(len(rows), dtype="f4")
        if words is not None:
            kernel += (words @ words.T).toarray()
        return cls(rows, np.linalg.solve(kernel, targets).astype("f4"))

    @cached_property
    def vectors(self) -> Matrix:
        return unit(self.rows.astype("f4"))

    def scores(self, vectors: Matrix) -> Matrix:
        return np.asarray(_kernel(vectors, self.vectors) @ self.weights)


@dataclass(frozen=True)
class Readers:
    """`examples` finds any mention of a danger in a sentence, and `passages` a present one.

    `stories` judges a whole text, with its words as well unless the encoder is multilingual.
    """

    encoder: Encoder
    examples: KernelRidge
    passages: KernelRidge
    stories: KernelRidge
    vocabulary: Vocabulary
    word_weights: Matrix

    def as_stories(self, texts: Sequence[str], vectors: Matrix) -> Matrix:
        words = self.vocabulary.transform(count_words(texts, _words_and_pairs))
        return np.asarray(self.stories.scores(vectors) + words @ self.word_weights)

    def save(self, file: IO[bytes]) -> None:
        ridges = (self.examples, self.passages, self.stories)
        arrays = [array for ridge in ridges for array in (ridge.rows, ridge.weights)]
        np.savez(file, *arrays, self.vocabulary.buckets, self.vocabulary.idf, self.word_weights)

    @classmethod
    def load(cls, encoder: Encoder, path: Path) -> "Readers":
        with np.load(path) as saved:
            *arrays, buckets, idf, word_weights = saved.values()
        examples, passages, stories = map(KernelRidge, arrays[::2], arrays[1::2])
        return cls(encoder, examples, passages, stories, Vocabulary(buckets, idf), word_weights)

    @classmethod
    def fit(cls, encoder: Encoder, cache: EmbeddingCache | None = None) -> "Readers":
        stories = read_stories()
        texts = [story.text for story in stories]
        targets = [
            [*(kind in it.dangers for kind in KINDS), bool(it.dangers), it.urgency == 2]
            for it in stories
        ]
        counts = count_words([""] * len(texts) if encoder.multilingual else texts, _words_and_pairs)
        vocabulary = Vocabulary.fit(counts)
        words = vocabulary.transform(counts)
        whole = KernelRidge.fit(
            _embed(encoder, texts, cache),
            np.c_[targets, [story.urgency / 2 for story in stories]].astype("f4"),
            _PENALTY,
            words,
        )
        return cls(
            encoder,
            fit_sentences(encoder, lessons.read_examples(), cache, _EXAMPLES_PENALTY),
            fit_sentences(encoder, lessons.read_passages(), cache),
            whole,
            vocabulary,
            (words.T @ whole.weights).astype("f4"),
        )


def fit_sentences(
    encoder: Encoder,
    kinds: Mapping[str, set[str]],
    cache: EmbeddingCache | None,
    penalty: float = _PENALTY,
) -> KernelRidge:
    targets = np.array([[kind in own for kind in KINDS] for own in kinds.values()], "f4")
    return KernelRidge.fit(_embed(encoder, list(kinds), cache), targets, penalty)


def file_name(encoder: Encoder) -> str:
    """Named for both the weights and the lessons, so that a stale file is never read."""
    return f"{encoder.fingerprint}-{lessons.digest()}.npz"


@lru_cache(maxsize=4)
def open_readers(encoder_name: str) -> Readers:
    """Those of the default encoders are shipped. Any other learns once, which takes minutes."""
    encoder = open_encoder(encoder_name)
    path = SHIPPED / file_name(encoder)
    if not path.is_file():
        path = user_cache_path("legal-triage", ensure_exists=True) / path.name
    if not path.is_file():
        readers = Readers.fit(encoder)
        with atomic_write(path) as file:
            readers.save(file)
    return Readers.load(encoder, path)


@lru_cache(maxsize=2)
def bridge(source_name: str, target_name: str) -> Matrix:
    """The linear map from one encoder's vector of a story to another's, fitted on our stories."""
    source, target = (open_readers(name).stories.vectors for name in (source_name, target_name))
    penalty = _BRIDGE_PENALTY * np.eye(source.shape[1], dtype="f4")
    return np.asarray(np.linalg.solve(source.T @ source + penalty, source.T @ target))


def _words_and_pairs(text: str) -> list[str]:
    words = words_in(text)
    return [*words, *map(" ".join, pairwise(words))]


def _kernel(vectors: Matrix, others: Matrix) -> Matrix:
    return np.asarray(np.exp(_GAMMA * (vectors @ others.T - 1)))


def _embed(encoder: Encoder, texts: Sequence[str], cache: EmbeddingCache | None) -> Quantised:
    return np.stack([rows[0] for rows in encoder.embed_quantised(texts, cache)])
