import numpy as np
import pytest

from triage.nlp.evaluation.crossvalidation import guess


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("areas", "most"), [(33, 7), (3, 3)])
def test_random_gives_every_count_and_every_area_an_even_chance(random, areas, most):
    truth = np.zeros((8000, areas))
    chosen = guess("random", truth, truth, random)
    counts = np.bincount(chosen.sum(axis=1)) / len(truth)
    assert counts == pytest.approx([1 / (most + 1)] * (most + 1), abs=0.02)
    assert chosen.mean(axis=0) == pytest.approx([most / 2 / areas] * areas, abs=0.02)


def test_shuffle_knows_how_many_areas_a_text_has_but_not_which(random):
    truth = np.tile([[1, 1, 0, np.nan], [0, 0, np.nan, 0]], (2000, 1))
    chosen = guess("shuffle", truth, truth, random)
    assert chosen.sum(axis=1).tolist() == [2, 0] * 2000
    assert chosen[::2].mean(axis=0) == pytest.approx([0.5] * 4, abs=0.04)


def test_the_most_frequent_areas_come_from_the_training_texts_alone(random):
    training = np.array([[0, 1, 1], [np.nan, 0, 1], [np.nan, 1, 1]])
    truth = np.array([[1, 0, 0]] * 9)
    assert guess("most frequent one", training, truth, random).tolist() == [[0, 0, 1]] * 9
    assert guess("most frequent two", training, truth, random).tolist() == [[0, 1, 1]] * 9
