"""The passages of a story that support a suggestion, for a model of any recipe."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from triage.nlp.interface import Matrix
from triage.nlp.sentences import Span, sentences, windows

# The evidence for an area is at most this share of the text, or else one passage.
_MAX_SHARE = 1 / 3
_MAX_PASSAGES = 5
# A further passage is shown only if it scores at least this share of the best one.
_MIN_RELATIVE_SCORE = 0.5
_WINDOW_WORDS = 30
# A longer text is read in larger passages, so that the number of model calls stays bounded.
_MAX_PIECES = 60


def passages(
    predict: Callable[[list[str]], Matrix], text: str, columns: Sequence[int]
) -> dict[int, list[Span]]:
    """For each column of a model's `predict`, its supporting spans of `text`, in order.

    Each sentence is read alone, and those that most suggest the area are kept. This costs about
    one more reading of the text, however many columns there are.
    """
    pieces = _pieces(text)
    if len(pieces) < 2 or not columns:
        return {column: list(pieces) for column in columns}
    alone = predict([text[start:end] for start, end in pieces])
    return {column: _best(pieces, alone[:, column], _MAX_SHARE * len(text)) for column in columns}


def overlap(passages: Iterable[Span], spans: Iterable[Span]) -> float:
    """The share of the code points in `passages` that lie within `spans`; 0 with no passages."""
    shown, marked = _covered(passages), _covered(spans)
    return len(shown & marked) / len(shown) if shown else 0.0


def _pieces(text: str) -> list[Span]:
    spans = [window for span in sentences(text) for window in windows(text, span, _WINDOW_WORDS)]
    step = -(-len(spans) // _MAX_PIECES) or 1
    return [(spans[n][0], spans[n : n + step][-1][1]) for n in range(0, len(spans), step)]


def _best(pieces: Sequence[Span], scores: Matrix, room: float) -> list[Span]:
    chosen: list[Span] = []
    for index in np.argsort(-scores, kind="stable")[:_MAX_PASSAGES]:
        start, end = pieces[index]
        if not chosen or (
            end - start <= room and scores[index] >= _MIN_RELATIVE_SCORE * scores.max()
        ):
            chosen.append((start, end))
            room -= end - start
    return sorted(chosen)


def _covered(spans: Iterable[Span]) -> set[int]:
    return {position for start, end in spans for position in range(start, end)}
