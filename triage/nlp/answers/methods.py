"""Every method behind one call, and the paper's Table 2, which compares them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import isnan

import numpy as np

from triage.core.progress import Progress, silent
from triage.nlp import answers
from triage.nlp.answers import ensemble, word_vectors
from triage.nlp.answers.candidates import (
    Candidates,
    Ranking,
    best_threshold,
    choose,
    evaluate,
    f1_difference,
)
from triage.nlp.answers.library import DEFAULT_ENCODER
from triage.nlp.answers.matching import Matcher, cosines, distinctiveness
from triage.nlp.encoders import open_encoder
from triage.nlp.interface import Matrix, MemoryCache
from triage.nlp.summaries import PAPER_MODEL, Summariser

Ranker = Callable[[Candidates], Ranking]

_OURS = (answers.DEFAULT, answers.ENSEMBLE)


class FeatureStore:
    """What the methods work from: summaries, embeddings and measures, each made once if needed.

    `files` are all the candidates in a run. Word vectors learn from their texts, not labels.
    """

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
        rows = encoder.embed_whole(texts, self.cache, self.progress)
        # The paper's margin of 0.8 is for raw hidden states, which are about this long.
        length = np.float32(encoder.width**0.5)
        return np.asarray(rows * length * np.array([[bool(text)] for text in texts]))

    def _learn_word_vectors(self, kind: str) -> dict[str, Matrix]:
        learn = word_vectors.word2vec() if kind == "word2vec" else word_vectors.glove
        texts = sorted({text for file in self.files for text in self._texts(file)})
        sentences = [words for words in map(word_vectors.words, texts) if words]
        self.progress(f"Learning {kind} vectors", 0, 0)
        return learn(sentences) if sentences else {}


@dataclass(frozen=True)
class PickOne:
    """Picks one answer for each question, unless that answer scores under `floor`."""

    score: Callable[[Candidates], Matrix]
    margin: float | None = None
    floor: float = -np.inf

    def __call__(self, candidates: Candidates) -> Ranking:
        scores = self.score(candidates)
        return Ranking(scores, choose(candidates, scores, self.margin) & (scores >= self.floor))


def prepare(
    method: str, store: FeatureStore, train: Candidates | None = None, dev: Candidates | None = None
) -> Ranker:
    """A ranker for one of `answers.METHODS`. Those in `answers.TRAINED` need `train` and `dev`."""
    if method == answers.ALWAYS_NO:
        return lambda rows: Ranking(np.zeros(len(rows)), np.zeros(len(rows), dtype=bool))
    if method == answers.DEFAULT:
        return PickOne(lambda rows: distinctiveness(store.measures(rows)))
    if method in answers.SIMILARITIES:
        kind, measure, margin = answers.SIMILARITIES[method]
        return PickOne(lambda rows: similarity(store.embeddings(rows, kind), measure), margin)
    if train is None or dev is None:
        raise ValueError(f"The method '{method}' needs training and development data.")
    if method == answers.ENSEMBLE:
        model = ensemble.fit(train, store.measures(train), dev, store.measures(dev))
        return PickOne(lambda rows: model.probabilities(rows, store.measures(rows)))
    return _fusion(answers.FUSIONS[method], store, train, dev)


def allowing_none(ranker: Ranker, dev: Candidates) -> Ranker:
    """The ranker, answering "none of these" below the score that suits `dev` best."""
    if not isinstance(ranker, PickOne):
        return ranker
    picked = ranker(dev)
    floor = best_threshold(picked.scores, dev.truth, picked.predicted)
    return PickOne(ranker.score, ranker.margin, floor)


def compare(
    methods: Sequence[str],
    store: FeatureStore,
    train: Candidates,
    dev: Candidates,
    test: Candidates,
) -> Iterator[str]:
    """Lines of Markdown. If `test` has no labels, the intervals are for `dev`."""
    rankers = {method: prepare(method, store, train, dev) for method in methods}
    for method in _OURS:
        if method in rankers:
            rankers[f"{method} --allow-none"] = allowing_none(rankers[method], dev)
    scored = [dev] if test.labels is None else [dev, test]
    rows = [_row(method, ranker, train, scored) for method, ranker in rankers.items()]
    headings = ["Method", "Train F1"]
    for name in ("Dev", "Test")[: len(scored)]:
        headings += [f"{name} accuracy", f"{name} F1", f"{name} top-1"]
    for cells in (headings, ["---"] * len(headings), *rows):
        yield f"| {' | '.join(cells)} |"
    if answers.PAPERS_BEST in rankers:
        final, name = scored[-1], "Dev" if test.labels is None else "Test"
        theirs = rankers[answers.PAPERS_BEST](final)
        for method in (method for method in _OURS if method in rankers):
            gap = f1_difference(final, rankers[method](final), theirs)
            yield (
                f"\n{name} F1, {method} minus {answers.PAPERS_BEST}: {gap.value:+.3f} "
                f"(95% interval {gap.low:+.3f} to {gap.high:+.3f}, "
                f"resampling {len(final.groups):,} questions)."
            )


def similarity(embeddings: Matrix, measure: str) -> Matrix:
    """The mean of question-answer and answer-summary similarity, or the first with no summary.

    A distance is negated, so that higher is always better.
    """
    question, answer, summary = embeddings.swapaxes(0, 1)

    def to(other: Matrix) -> Matrix:
        if measure == "cosine":
            return cosines(answer, other)
        return -np.linalg.norm(answer - other, ord=1 if measure == "manhattan" else 2, axis=1)

    return np.where(summary.any(axis=1), (to(question) + to(summary)) / 2, to(question))


def _fusion(levels: int, store: FeatureStore, train: Candidates, dev: Candidates) -> Ranker:
    from triage.nlp.answers import fusion

    def inputs(candidates: Candidates) -> Matrix:
        return store.embeddings(candidates, "transformer")

    model = fusion.fit(inputs(train), train.truth, levels, store.progress)
    threshold = best_threshold(model.probabilities(inputs(dev)), dev.truth)

    def rank(candidates: Candidates) -> Ranking:
        scores = model.probabilities(inputs(candidates))
        return Ranking(scores, scores >= threshold)

    return rank


def _row(method: str, ranker: Ranker, train: Candidates, scored: list[Candidates]) -> list[str]:
    # A method's score on what it learned from would say nothing.
    learned = method.split()[0] in answers.TRAINED
    values = [float("nan") if learned else evaluate(train, ranker(train)).macro_f1]
    for figures in (evaluate(file, ranker(file)) for file in scored):
        values += [figures.accuracy, figures.macro_f1, figures.top1]
    return [method, *("" if isnan(value) else f"{value:.3f}" for value in values)]
