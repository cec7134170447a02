import numpy as np
import pytest
from nltk.metrics.agreement import AnnotationTask

from triage.nlp.evaluation.agreement import alpha, with_others


def random_annotations(seed):
    draw = np.random.default_rng(seed)
    texts = np.repeat(np.arange(40) * 3, draw.integers(1, 8, 40))
    people = np.concatenate([draw.permutation(7)[:n] for n in np.bincount(texts)])
    truth = draw.random((120, 4)) < 0.3
    return texts, people, truth[texts] ^ (draw.random((len(texts), 4)) < 0.15), draw


def test_krippendorffs_example_of_two_observers_and_binary_data():
    meg, owen = [0, 1, 0, 0, 0, 0, 0, 0, 1, 0], [1, 1, 1, 0, 0, 1, 0, 0, 0, 0]
    chosen = np.array([meg, owen], bool).T.reshape(20, 1)
    found = alpha(np.repeat(np.arange(10), 2), chosen, np.ones_like(chosen))
    assert found.overall == pytest.approx(0.095, abs=5e-4)


@pytest.mark.parametrize("seed", range(3))
def test_alpha_matches_nltk(seed):
    texts, people, chosen, draw = random_annotations(seed)
    sets = [frozenset(np.flatnonzero(row)) for row in chosen]
    task = AnnotationTask(zip(people, texts, sets, strict=True), lambda a, b: len(a ^ b))
    assert alpha(texts, chosen, np.ones_like(chosen)).overall == pytest.approx(task.alpha())

    judged = draw.random(chosen.shape) < 0.8
    per_area = alpha(texts, chosen & judged, judged).per_area
    for area, seen in enumerate(judged.T):
        task = AnnotationTask(zip(people[seen], texts[seen], chosen[seen, area], strict=True))
        assert per_area[area] == pytest.approx(task.alpha())


def test_agreement_with_others_is_f1_over_all_pairs():
    texts, people, chosen, draw = random_annotations(0)
    judged = draw.random(chosen.shape) < 0.8
    chosen &= judged
    both, either = np.zeros(7), np.zeros(7)
    for mine, theirs in np.argwhere((texts[:, None] == texts) & (people[:, None] != people)):
        a, b = chosen[[mine, theirs]] & judged[mine] & judged[theirs]
        both[people[mine]] += (a & b).sum()
        either[people[mine]] += a.sum() + b.sum()
    assert with_others(texts, chosen, judged, people) == pytest.approx(2 * both / either)


@pytest.mark.parametrize("rows", [0, 1])
def test_there_is_no_figure_without_two_annotations_of_a_text(rows):
    texts, flags = np.zeros(rows, int), np.ones((rows, 3), bool)
    assert np.isnan(alpha(texts, flags, flags).overall)
    assert np.isnan(with_others(texts, flags, flags, texts)).all()
