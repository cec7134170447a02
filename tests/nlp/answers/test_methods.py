import sys

import numpy as np
import pytest

from triage.core.errors import ModelError
from triage.nlp.answers import ensemble, fusion, word_vectors
from triage.nlp.answers.candidates import Candidates
from triage.nlp.answers.methods import FeatureStore, PickOne, allowing_none, prepare, similarity

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
QUESTION = "My landlord is keeping my deposit. How do I get it back?"
ANSWERS = [
    "A landlord must repair a broken heater.",
    "A landlord must give notice before an inspection.",
    "Apply to the bond authority for a refund of the deposit.",
    "A landlord may raise the rent once a year.",
]


def rank(questions, answers, explanations=None):
    rows = Candidates(questions, answers, explanations or [""] * len(answers))
    return prepare("distinctive", FeatureStore([rows], ENCODER))(rows)


def test_the_default_picks_the_right_answer_whatever_else_is_in_the_file():
    alone = rank([QUESTION] * 4, ANSWERS)
    mixed = rank(["Who pays?", *[QUESTION] * 4], ["\u200b", *ANSWERS[::-1]])
    assert alone.predicted.tolist() == [0, 0, 1, 0]
    assert mixed.scores[:0:-1] == pytest.approx(alone.scores)
    assert mixed.predicted[0] and np.isfinite(mixed.scores[0])


def test_repeating_the_right_answer_does_not_sink_it():
    ranking = rank([QUESTION] * 7, [*ANSWERS, ANSWERS[2], ANSWERS[2], ANSWERS[2].upper()])
    assert ranking.predicted.sum() == 1 and ranking.predicted.argmax() in (2, 4, 5, 6)


def test_the_default_reads_a_shared_explanation_or_each_answers_own():
    assert rank(["Which applies?"] * 4, ANSWERS, [QUESTION] * 4).predicted[2]
    assert rank([QUESTION] * 4, [f"Sheet {n}" for n in range(4)], ANSWERS).predicted[2]


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("cosine", [0.7, 0.6]), ("euclidean", [-(5 + 18**0.5) / 2, -5]), ("manhattan", [-6.5, -7])],
)
def test_similarity_is_the_mean_of_two_or_the_questions_alone(measure, expected):
    embeddings = np.array([[[6, 0], [3, 4], [0, 1]], [[6, 0], [3, 4], [0, 0]]], dtype=float)
    assert similarity(embeddings, measure) == pytest.approx(expected)


def test_cooccurrence_counts_by_distance_and_stays_within_a_text():
    counts = word_vectors.cooccurrences([list("abc"), list("ba")], "abc")
    assert counts.toarray().tolist() == [[0, 2, 0.5], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize("kind", ["word2vec", "glove"])
def test_word_vectors_put_words_of_one_subject_together(kind):
    random = np.random.default_rng(0)
    sentences = [[f"{s}{n}" for n in random.integers(30, size=20)] for s in "ab" * 300]
    vectors = (word_vectors.word2vec() if kind == "word2vec" else word_vectors.glove)(sentences)
    a, b = (np.array([vectors[f"{subject}{n}"] for n in range(30)]) for subject in "ab")
    assert a.shape == (30, 5)
    assert (a @ a.T).mean() > (a @ b.T).mean() + 0.1


def test_word2vec_without_gensim_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(ModelError, match="pip install gensim"):
        word_vectors.word2vec()


@pytest.mark.parametrize(("levels", "features"), [(3, 1500), (1, 900)])
def test_a_fusion_learns_and_predicts_the_same_alone_as_in_a_batch(levels, features):
    random = np.random.default_rng(0)
    truth = random.random(80) < 0.3
    inputs = random.normal(size=(80, 3, 16))
    inputs[:, 1] += 2 * truth[:, None]
    model = fusion.fit(inputs[:32], truth[:32], levels)
    scores = model.probabilities(inputs)
    assert model.fusion.size == features
    assert model.logits(inputs[:32]).mean().item() == pytest.approx(0, abs=1e-3)
    assert model.probabilities(inputs[40:41]) == pytest.approx(scores[40], abs=1e-4)
    assert scores[32:][truth[32:]].mean() > scores[32:][~truth[32:]].mean() + 0.3


def simulated(seed):
    """Four candidates a question. One measure marks the right one, which a third lack."""
    truth = np.array([row % 4 == 0 and row % 3 > 0 for row in range(360)])
    measures = np.random.default_rng(seed).normal(size=(360, 2, 5))
    measures[:, 0, 3] -= 5 * truth
    measures[:, 1] = 0
    return Candidates([row // 4 for row in range(360)], [""] * 360, [""] * 360, truth), measures


def test_the_ensemble_learns_which_measure_matters_and_when_no_answer_is_right():
    train, dev, test = (measures := dict(map(simulated, range(3))))
    model = ensemble.fit(train, measures[train], dev, measures[dev])
    ranker = PickOne(lambda rows: model.probabilities(rows, measures[rows]))
    assert ranker(test).predicted.sum() == 90 and ranker(test).predicted[test.truth].all()
    assert (allowing_none(ranker, dev)(test).predicted != test.truth).sum() <= 4
