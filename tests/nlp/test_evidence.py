import numpy as np
import pytest

from triage.nlp import recipes
from triage.nlp.evidence import overlap, passages
from triage.nlp.interface import AreaSpec, TrainingData

AREAS = [
    AreaSpec("Housing", "Renting a home: landlords, leases, repairs, bonds and eviction."),
    AreaSpec("Employment", "Work: dismissal, unpaid wages, and treatment by an employer."),
    AreaSpec("Traffic", "Driving: speeding fines, licences and car accidents."),
]
HOUSING = "My landlord will not repair the leaking roof of the flat that I rent."
WORK = "My employer sacked me and has not paid my wages."
FILLER = "Thank you for reading this 😀. It has been a long year. I hope that you can help. "
STORY = f"{FILLER}{HOUSING} {FILLER}{WORK} {FILLER}"


@pytest.fixture(scope="module")
def model():
    data = TrainingData(AREAS, [], np.empty((0, len(AREAS))))
    settings = {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
    return recipes.train("fast", data, settings, evaluate=False).model


class Watched:
    def __init__(self, model):
        self.model, self.read = model, []

    def predict(self, texts):
        self.read += texts
        return self.model.predict(texts)


def test_each_area_gets_the_sentence_that_is_about_it(model):
    found = passages(model.predict, STORY, [0, 1])
    quoted = {column: [STORY[a:b] for a, b in spans] for column, spans in found.items()}
    assert quoted == {0: [HOUSING], 1: [WORK]}


def test_evidence_is_at_most_a_third_of_a_story_that_is_all_on_one_subject(model):
    story = f"{HOUSING} " * 9
    spans = passages(model.predict, story, [0])[0]
    assert spans == sorted(spans)
    assert 0 < sum(end - start for start, end in spans) <= len(story) / 3


def test_a_long_story_is_read_once_more_in_a_bounded_number_of_pieces(model):
    story, watched = FILLER * 40 + WORK, Watched(model)
    spans = passages(watched.predict, story, [0, 1, 2])[1]
    assert any(WORK in story[start:end] for start, end in spans)
    assert len(watched.read) <= 60
    assert sum(map(len, watched.read)) <= len(story)


def test_the_model_is_not_asked_when_there_is_nothing_to_choose(model):
    watched = Watched(model)
    assert passages(watched.predict, WORK, [1]) == {1: [(0, len(WORK))]}
    assert passages(watched.predict, " ", [1]) == {1: []}
    assert passages(watched.predict, STORY, []) == {}
    assert watched.read == []


def test_overlap_is_the_share_of_the_passages_that_lawyers_marked():
    assert overlap([(0, 10), (20, 30)], [(5, 25), (8, 9)]) == 0.5
    assert overlap([(0, 10)], []) == 0
    assert overlap([], [(0, 10)]) == 0
