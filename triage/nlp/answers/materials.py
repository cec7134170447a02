"""What the methods work from: summaries, embeddings and measures, each made once if needed."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from triage.core.progress import Progress, silent
from triage.nlp.answers import word_vectors
from triage.nlp.answers.candidates import Candidates
from triage.nlp.answers.library import DEFAULT_ENCODER
from triage.nlp.answers.matching import Matcher
from triage.nlp.encoders import open_encoder
from triage.nlp.fast.features import meanings_of
from triage.nlp.interface import Matrix, MemoryCache
from triage.nlp.summaries import PAPER_MODEL, Summariser


class Materials:
    """`files` are all the candidates in a run. Word vectors learn from their texts, not labels."""

    def __init__(
        self,
        files: Sequence[Candidates],
        encoder: str = "",
        summariser: str = "",
        progress: Progress = silent,
    ) -> None:
        self.files, self.progress = files, progress
        self.encoder = encoder or DEFAULT_ENCODER
        self.summariser = Summariser(summariser or PAPER_MODEL)
        self.cache = MemoryCache()
        self.measures = cache(self._measures)
        self.embeddings = cache(self._embeddings)
        self._word_vectors = cache(self._learn_word_vectors)

    def _measures(self, candidates: Candidates) -> Matrix:
        return Matcher(open_encoder(self.encoder)).measures(candidates, self.progress)

    def _embeddings(self, candidates: Candidates, kind: str) -> Matrix:
        """Shaped (rows, 3, width): question, answer and summary. An empty text is all zeros."""
        if kind == "transformer":
            vectors = self._encoded(self._texts(candidates))
        else:
            vectors = word_vectors.averaged(self._word_vectors(kind), self._texts(candidates))
        return vectors.reshape(3, len(candidates), -1).swapaxes(0, 1)

    def _texts(self, candidates: Candidates) -> list[str]:
        summaries = self.summariser.segmentwise(candidates.explanations, self.cache, self.progress)
        return [*candidates.questions, *candidates.answers, *summaries]

    def _encoded(self, texts: Sequence[str]) -> Matrix:
        encoder = open_encoder(self.encoder)
        rows = meanings_of(encoder.embed_compactly(texts, self.cache, self.progress), encoder.width)
        # The paper's margin of 0.8 is for raw hidden states, which are about this long.
        length = np.float32(encoder.width**0.5)
        return np.asarray(rows * length * np.array([[bool(text)] for text in texts]))

    def _learn_word_vectors(self, kind: str) -> dict[str, Matrix]:
        learn = word_vectors.word2vec() if kind == "word2vec" else word_vectors.glove
        texts = sorted({text for file in self.files for text in self._texts(file)})
        sentences = [words for words in map(word_vectors.words, texts) if words]
        self.progress(f"Learning {kind} vectors", 0, 0)
        return learn(sentences) if sentences else {}
