"""The paper's Word2Vec and GloVe vectors, of five numbers, learned from the texts in hand."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array

from triage.core.errors import ModelError
from triage.nlp.interface import Matrix

DIMENSIONS = 5
_WORD2VEC_WINDOW = 7
_GLOVE_WINDOW, _GLOVE_EPOCHS, _GLOVE_LEARNING_RATE = 10, 30, 0.05
_GLOVE_BATCH = 4096


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def averaged(vectors: Mapping[str, Matrix], texts: Sequence[str]) -> Matrix:
    """The mean vector of each text's words, and zeros for a text with none."""
    means = {
        text: np.mean([vectors[word] for word in words(text)] or [np.zeros(DIMENSIONS)], axis=0)
        for text in set(texts)
    }
    return np.array([means[text] for text in texts])


def word2vec() -> Callable[[Sequence[list[str]]], dict[str, Matrix]]:
    """A learner like `glove`. Asking for it first reports a missing library before any work."""
    try:
        from gensim.models import Word2Vec
    except ImportError:
        raise ModelError(
            "The Word2Vec methods need gensim, from the `paper` extra. Run: pip install gensim"
        ) from None

    def learn(sentences: Sequence[list[str]]) -> dict[str, Matrix]:
        # With several workers, the same seed would give different vectors.
        model = Word2Vec(
            sentences,
            vector_size=DIMENSIONS,
            window=_WORD2VEC_WINDOW,
            min_count=1,
            workers=1,
            seed=0,
        )
        return dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))

    return learn


def glove(sentences: Sequence[list[str]]) -> dict[str, Matrix]:
    """Weighted least squares on the logarithms of co-occurrence counts, by AdaGrad."""
    vocabulary = list(Counter(word for sentence in sentences for word in sentence))
    pairs = cooccurrences(sentences, vocabulary)
    targets = np.log(pairs.data).astype(np.float32)
    weights = np.minimum(1, (pairs.data / 100) ** 0.75).astype(np.float32)
    random = np.random.default_rng(0)
    # A column for each word. The last row holds the biases.
    table = (random.random((DIMENSIONS + 1, len(vocabulary)), dtype=np.float32) - 0.5) / DIMENSIONS
    squares = np.ones_like(table)
    for _ in range(_GLOVE_EPOCHS):
        for batch in np.array_split(random.permutation(pairs.nnz), pairs.nnz // _GLOVE_BATCH + 1):
            ids = np.stack([pairs.row[batch], pairs.col[batch]])
            both = table.take(ids, axis=1)
            fitted = both[:DIMENSIONS].prod(axis=1).sum(axis=0) + both[DIMENSIONS].sum(axis=0)
            both[DIMENSIONS] = 1
            gradients = both[:, ::-1] * (weights[batch] * (fitted - targets[batch]))
            step = np.array(
                [np.bincount(ids.ravel(), s.ravel(), len(vocabulary)) for s in gradients]
            )
            squares += step**2
            table -= _GLOVE_LEARNING_RATE * step / np.sqrt(squares)
    return dict(zip(vocabulary, table[:DIMENSIONS].T, strict=True))


def cooccurrences(sentences: Sequence[list[str]], vocabulary: Sequence[str]) -> coo_array:
    """Each pair of different words once. A meeting within the window counts 1 / distance."""
    number = {word: at for at, word in enumerate(vocabulary)}
    ids = np.array([number[word] for sentence in sentences for word in sentence])
    owner = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    shape = (len(vocabulary),) * 2
    total = coo_array(shape).tocsr()
    for distance in range(1, _GLOVE_WINDOW + 1):
        left, right = ids[:-distance], ids[distance:]
        met = (owner[:-distance] == owner[distance:]) & (left != right)
        where = np.minimum(left, right)[met], np.maximum(left, right)[met]
        total += coo_array((np.full(met.sum(), 1 / distance), where), shape=shape)
    return total.tocoo()
