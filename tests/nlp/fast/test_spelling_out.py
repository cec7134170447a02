import json

import numpy as np
import pytest

from triage.nlp import recipes
from triage.nlp.interface import AreaSpec, MemoryCache, TrainingData, Workspace

SMALL = {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
AREAS = [AreaSpec("Renting", "Landlords and repairs"), AreaSpec("Work", "Wages and dismissal")]
TYPED = "my landlrd wnt fix the showr pls hlp"
MEANT = "my landlord won't fix the shower please help"


@pytest.fixture(scope="module")
def model():
    texts = [TYPED, "My boss has not paid my wages."]
    data = TrainingData(AREAS, texts, np.eye(2), passages=[[(0, 3, len(TYPED))], []])
    return recipes.train("fast", data, SMALL, Workspace()).model


def test_phone_spelling_gets_the_probabilities_of_what_was_meant(model):
    typed, meant = model.predict([TYPED, MEANT])
    assert typed == pytest.approx(meant)


def test_the_vector_is_cached_under_the_story_as_typed_so_that_erasure_finds_it(model):
    cache = MemoryCache()
    first = model.predict([TYPED], cache)
    assert {text for _, text in cache.values} == {TYPED}
    assert model.predict([TYPED], cache) == pytest.approx(first)


def test_a_model_from_before_spelling_out_reads_as_it_did_and_shares_no_vector(model, tmp_path):
    recipes.save("fast", model, tmp_path)
    assert recipes.load(tmp_path).spells_out
    details = json.loads((tmp_path / "fast.json").read_text())
    del details["spells_out"]
    (tmp_path / "fast.json").write_text(json.dumps(details))
    older, cache = recipes.load(tmp_path), MemoryCache()
    newer = model.predict([TYPED], cache)
    assert older.predict([TYPED], cache) == pytest.approx(older.predict([TYPED]))
    assert older.predict([TYPED], cache) != pytest.approx(newer)
