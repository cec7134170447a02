"""Comparing candidates with their question token by token, and with one another.

Wrong answers are usually about the same subject as the right one, so whole texts look alike.
What tells them apart is the part of the question that a candidate matches and most others do not.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from triage.core.progress import Progress, silent
from triage.nlp.answers.candidates import Candidates
from triage.nlp.encoders import Encoder, encodable, unit
from triage.nlp.interface import Matrix

# Five measures under each of five weightings of tokens, and three that use no weights.
MEASURES = 28
_SHORT = 1000
_BLOCK = 512


@dataclass(frozen=True)
class Tokens:
    """A text's token ids, their vectors in context, and an IDF for each, estimated from its id."""

    ids: NDArray[np.int_]
    states: Matrix
    idf: Matrix


class Matcher:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        # The same answers are often offered for many questions.
        self._read_short = lru_cache(maxsize=2000)(self.read)

    def measures(self, candidates: Candidates, progress: Progress = silent) -> Matrix:
        """Shaped (rows, 2, `MEASURES`): against the question, then against its explanation.

        The first measure is distinctiveness. A row's measures depend only on its own question.
        """
        result = np.zeros((len(candidates), 2, MEASURES))
        for done, rows in enumerate(candidates.groups):
            progress("Matching answers", done, len(candidates.groups))
            contexts, texts = _texts(candidates, rows)
            # A repeated answer must not be its own rival.
            distinct, place = np.unique(np.array(texts, dtype=object), return_inverse=True)
            answers = [self._read_short(t) if len(t) < _SHORT else self.read(t) for t in distinct]
            for view, context in enumerate(contexts):
                result[rows, view] = compare(self.read(context), answers)[place]
        return result

    def read(self, text: str) -> Tokens:
        tokenizer = self.encoder.tokenizer
        first, *ids, last = tokenizer.encode(encodable(text)).ids
        ids = ids or [last]
        chunks = self.encoder.runner(self.encoder.chunks([first, *ids, last]))
        # A vocabulary lists its symbols and then its words, commonest first.
        rank = np.maximum(np.array(ids) - (tokenizer.token_to_id("the") or 0), 0)
        states = np.concatenate([chunk[1:-1] for chunk in chunks])
        return Tokens(np.array(ids), states, np.log1p((rank + 1) / 30))


def distinctiveness(measures: Matrix) -> Matrix:
    """The default score: against the question, plus against the explanation if there is one."""
    return np.asarray(measures[:, :, 0].sum(axis=1))


def compare(context: Tokens, answers: Sequence[Tokens]) -> Matrix:
    """A row of `MEASURES` for each answer."""
    directions = unit(context.states)
    covered, supported = zip(*(_best_matches(directions, a) for a in answers), strict=True)
    coverage = np.array(covered)
    margins = _margins(coverage)
    frequencies = Counter(token for answer in answers for token in set(answer.ids.tolist()))
    means = np.array([answer.states.mean(axis=0) for answer in answers])
    centroid = means.mean(axis=0)
    context_weights = _weightings(context, frequencies, towards_end=True)
    context_means = context_weights @ context.states
    rows = []
    for at, answer in enumerate(answers):
        answer_weights = _weightings(answer, frequencies, towards_end=False)
        answer_means = answer_weights @ answer.states
        weighted = [
            context_weights @ margins[at],
            context_weights @ coverage[at],
            answer_weights @ supported[at],
            cosines(context_means, answer_means),
            cosines(context_means - centroid / 2, answer_means - centroid / 2),
        ]
        plain = [np.log(len(answer.ids)), np.isin(answer.ids, context.ids).mean()]
        rows.append(np.concatenate([*weighted, plain, cosines(means[at][None], centroid[None])]))
    return np.array(rows)


def cosines(left: Matrix, right: Matrix) -> Matrix:
    """Of each pair of rows. A row of zeros gives 0, where scikit-learn's paired form gives 0.5."""
    return np.asarray((unit(left) * unit(right)).sum(axis=1))


def _texts(candidates: Candidates, rows: NDArray[np.intp]) -> tuple[list[str], list[str]]:
    """One explanation is background to the question. Several belong to their own answers."""
    question = candidates.questions[rows[0]]
    explanations = {candidates.explanations[row] for row in rows} - {""}
    if len(explanations) <= 1:
        return [question, *explanations], [candidates.answers[row] for row in rows]
    return [question], [f"{candidates.answers[r]} {candidates.explanations[r]}" for r in rows]


def _best_matches(directions: Matrix, answer: Tokens) -> tuple[Matrix, Matrix]:
    """The best cosine for each token of the context, and for each token of the answer."""
    covered, supported = np.zeros(len(directions)), []
    for start in range(0, len(answer.ids), _BLOCK):
        similarities = directions @ unit(answer.states[start : start + _BLOCK]).T
        covered = np.maximum(covered, similarities.max(axis=1))
        supported.append(similarities.max(axis=0))
    return covered, np.concatenate(supported)


def _margins(coverage: Matrix) -> Matrix:
    """By how much each answer matches each token better than the third-best answer does.

    Measured from the second-best, two wordings of the right answer would cancel each other out.
    """
    rival = np.sort(coverage, axis=0)[-3:][0] if len(coverage) > 1 else 0
    return np.asarray(np.maximum(coverage - rival, 0))


def _weightings(tokens: Tokens, frequencies: Counter[int], towards_end: bool) -> Matrix:
    """Rows that sum to 1. Tokens count more if rare, in few answers, or where a question ends."""
    count = len(tokens.ids)
    local_idf = 1 / np.array([frequencies[token] or 1 for token in tokens.ids.tolist()])
    position = np.linspace(0.25, 1, count) if towards_end else 1
    combined = tokens.idf * local_idf
    weights = np.array([combined * position, combined, tokens.idf, local_idf, np.ones(count)])
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), dtype=np.float32)
