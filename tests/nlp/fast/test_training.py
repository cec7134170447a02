"""The fast recipe with a real, small encoder. All stories here are model-written."""

import json
import shutil
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest
from safetensors.numpy import load_file

from triage.core.errors import ModelError
from triage.nlp import recipes
from triage.nlp.evaluation.metrics import count
from triage.nlp.interface import AreaSpec, MemoryCache, TrainingData, Workspace

SETTINGS = {"encoder": "sentence-transformers/all-MiniLM-L6-v2"}
CACHE = MemoryCache()
AREAS = [
    AreaSpec("Housing", "Renting a home: landlords, leases, deposits, repairs and eviction."),
    AreaSpec("Employment", "Problems at work: unpaid wages, being fired and bullying."),
    AreaSpec("Immigration", "Visas, citizenship, asylum and deportation."),
]
STORIES = [
    "Yesterday my landlord gave me an eviction notice and he is keeping my deposit.",
    "My boss fired me last week and still has not paid my wages for the month.",
    "My visa expires next month and I am very afraid that I will be deported.",
]
CHATTER = "On weekends I walk the dog along the beach, and then we sit in the garden with tea. "
DEFAULTS = [
    json.loads(line)
    for line in files("triage").joinpath("areas/default_areas.jsonl").read_bytes().splitlines()
]
BACKGROUND = [story for area in DEFAULTS for story in area["examples"][:4]]


def train(areas=AREAS, texts=(), targets=(), unlabelled=BACKGROUND, evaluate=True, **workspace):
    targets = np.array(targets, dtype=float).reshape(len(texts), len(areas))
    data = TrainingData(areas, list(texts), targets, unlabelled)
    return recipes.train("fast", data, SETTINGS, Workspace(CACHE, **workspace), evaluate=evaluate)


@pytest.fixture(scope="module")
def corpus():
    """Twelve default areas by description alone, and their examples as labelled texts."""
    chosen = DEFAULTS[:12]
    rows = [(story, j) for j, area in enumerate(chosen) for story in area["examples"]]
    texts, columns = zip(*np.random.default_rng(0).permutation(np.array(rows, object)), strict=True)
    areas = [AreaSpec(area["name"], area["description"]) for area in chosen]
    return areas, texts, np.eye(len(areas))[list(columns)]


def f1(truth, probabilities):
    return count(truth, probabilities >= 0.5).sum().f1


def brier(truth, probabilities):
    return ((truth - probabilities) ** 2).mean()


@pytest.mark.parametrize("unlabelled", [BACKGROUND, []])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_descriptions_are_enough_on_day_one(size, unlabelled):
    model = train(AREAS[:size], unlabelled=unlabelled).model
    assert np.array_equal(model.predict(STORIES) >= 0.5, np.eye(3)[:, :size])


def test_soft_labels_are_calibrated_to_whether_an_area_applies(corpus):
    areas, texts, truth = corpus
    # A bare majority chose each true area.
    soft, hard = (train(areas, texts, weight * truth).held_out for weight in (0.55, 1))
    assert (soft >= 0.5).sum() > 0.85 * (hard >= 0.5).sum()
    assert f1(truth, soft) > f1(truth, hard) - 0.05


def test_two_hundred_areas_do_not_flood_a_story_with_suggestions():
    others = [AreaSpec(story) for area in DEFAULTS for story in area["examples"][-6:]][:197]
    probabilities = train([*AREAS, *others]).model.predict(STORIES)
    assert (probabilities.diagonal() >= 0.5).all()
    # Six of these areas share each subject, so several may fairly apply.
    assert (probabilities >= 0.5).sum(axis=1).max() <= 8


def test_examples_teach_what_a_description_does_not_say():
    examples = ("The vet let my cat die.", "The ranger took my dog.", "My horse was mistreated.")
    plain, shown = (
        train([*AREAS, AreaSpec("List C", examples=given)]).model.predict(["They seized my puppy."])
        for given in ((), examples)
    )
    assert plain[0, 3] < 0.5 <= shown[0, 3]


@pytest.mark.parametrize("labelled", [0, 150])
def test_nothing_is_suggested_for_what_is_not_a_problem(corpus, labelled):
    areas, texts, targets = corpus
    model = train(areas, texts[:labelled], targets[:labelled]).model
    noise = ["", " \n", "12345 !!", "qwrt zxcv plmk", "What is a good recipe for banana bread?"]
    assert model.predict(noise).max() < 0.5
    assert model.predict([]).shape == (0, len(areas))


def test_a_story_in_a_script_that_the_encoder_lacks_gets_no_suggestion():
    evicted = "เจ้าของบ้านไล่ฉันออกจากบ้านและไม่คืนเงินมัดจำ"
    unread, mixed = train().model.predict([evicted, f"{STORIES[0]} {evicted}"])
    assert not unread.any()
    assert mixed[0] >= 0.5


def test_a_problem_at_the_end_of_a_very_long_story_counts():
    story = (CHATTER * 600)[: 50_000 - 100] + ". " + STORIES[0]
    assert (train().model.predict([story]) >= 0.5).tolist() == [[True, False, False]]


def test_more_labels_give_better_probabilities(corpus):
    areas, texts, targets = corpus
    errors = [
        brier(
            targets[120:],
            train(areas, texts[:n], targets[:n], []).model.predict(texts[120:], CACHE),
        )
        for n in (0, 10, 30, 120)
    ]
    assert errors[1] < 1.02 * errors[0]
    assert errors[3] < errors[2] < errors[0]


def test_labels_overrule_a_description():
    texts = [f"{story} It is day {day}." for day in range(25) for story in STORIES]
    model = train(AREAS, texts, np.tile(np.eye(3)[[1, 0, 2]], (25, 1))).model
    assert np.array_equal(model.predict(STORIES) >= 0.5, np.eye(3)[[1, 0, 2]])


def test_soft_targets_keep_their_order_and_their_side_of_a_half():
    texts = [f"{story} It is day {day}." for day in range(25) for story in STORIES]
    wanted = np.diag([0.3, 0.7, 1.0])
    model = train(AREAS, texts, np.tile(wanted, (25, 1))).model
    minority, majority, everyone = model.predict(texts[:3]).diagonal()
    assert minority < 0.3 and 0.7 < majority < everyone


def test_an_area_with_no_labels_keeps_its_day_one_probabilities(corpus):
    areas, texts, targets = corpus
    unjudged = np.where(np.arange(len(areas)) == 0, np.nan, targets)
    after = train(areas, texts, unjudged, []).model.predict(texts, CACHE)
    assert after[:, 0] == pytest.approx(
        train(areas, unlabelled=[]).model.predict(texts, CACHE)[:, 0]
    )


def test_yeses_alone_do_not_make_an_area_apply_to_everything(corpus):
    areas, texts, targets = corpus
    yeses = np.where(targets == 1, 1, np.nan)
    after = train(areas, texts[:120], yeses[:120], []).model.predict(texts[120:], CACHE)
    before = train(areas, unlabelled=[]).model.predict(texts[120:], CACHE)
    assert f1(targets[120:], after) >= f1(targets[120:], before) - 0.02


def test_held_out_predictions_do_not_know_their_own_label_or_a_duplicates(corpus):
    areas, texts, _ = corpus
    coins = np.random.default_rng(0).integers(2, size=(len(texts), len(areas)))
    trained = train(areas, texts * 2, np.vstack([coins, coins]))
    assert ((trained.held_out[: len(texts)] >= 0.5) == coins).mean() == pytest.approx(0.5, abs=0.04)


def test_evaluating_does_not_change_the_model(corpus):
    checked, quick = (train(*corpus, evaluate=evaluate) for evaluate in (True, False))
    assert f1(corpus[2], checked.held_out) > 0.7 and np.isnan(quick.held_out).all()
    assert np.array_equal(checked.model.predict(STORIES), quick.model.predict(STORIES))


def test_a_prediction_does_not_depend_on_its_batch(corpus):
    model = train(*corpus).model
    together = model.predict([CHATTER * 30, *STORIES])
    assert together[1:2] == pytest.approx(model.predict(STORIES[:1]), abs=1e-5)


@pytest.mark.parametrize("labelled", [0, 1, 60])
def test_a_saved_model_predicts_the_same_and_holds_no_words(tmp_path, corpus, labelled):
    areas, texts, targets = corpus
    trained = train(areas, [f"zorblatt {text}" for text in texts[:labelled]], targets[:labelled])
    recipes.save("fast", trained.model, tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert not any(b"zorblatt" in path.read_bytes() for path in tmp_path.iterdir())
    loaded = recipes.load(tmp_path)
    shutil.rmtree(tmp_path)
    assert list(loaded.area_names) == [area.name for area in areas]
    assert loaded.predict(STORIES) == pytest.approx(trained.model.predict(STORIES), abs=1e-6)
    assert json.loads(json.dumps(trained.record))["settings"] == SETTINGS | {
        "seed": 0,
        "debias": "none",
    }


def test_the_keys_of_the_weights_file_are_the_released_ones(tmp_path):
    recipes.save("fast", train().model, tmp_path)
    keys = """calibration prior.centre prior.directions prior.example_counts vocabulary.buckets
        vocabulary.rarity topics.origin topics.centres head.meanings head.words head.topics
        head.trust head.odds"""
    assert set(load_file(tmp_path / "fast.safetensors")) == set(keys.split())


def test_only_learning_from_labels_imports_scikit_learn(tmp_path, corpus):
    recipes.save("fast", train(*corpus).model, tmp_path)
    program = f"""
import os, pathlib, sys, numpy
os.environ["PATH"] = ""  # With no GPU driver in sight, transformers is not imported either.
from triage.nlp import interface, recipes
recipes.load(pathlib.Path({str(tmp_path)!r})).predict(["My bond"])
print(*{{"sklearn", "scipy.optimize", "scipy.linalg"}} & set(sys.modules))
no_labels = interface.TrainingData([interface.AreaSpec("Housing")], [], numpy.empty((0, 1)))
recipes.train("fast", no_labels, {SETTINGS!r})
print(*{{"sklearn", "scipy.optimize"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_a_model_refuses_an_encoder_that_has_changed(tmp_path):
    recipes.save("fast", train().model, tmp_path)
    details = json.loads((tmp_path / "fast.json").read_text())
    (tmp_path / "fast.json").write_text(json.dumps(details | {"encoder_fingerprint": "other"}))
    with pytest.raises(ModelError, match="has changed"):
        recipes.load(tmp_path)


@pytest.mark.parametrize("stage", ["Reading texts", "Learning from labels"])
def test_progress_can_stop_a_run(stage):
    def stop(reached, done, total, **detail):
        if reached == stage:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(AREAS, [f"A story that is new at {stage}."], [[1, 0, 0]], progress=stop)


@pytest.mark.parametrize(
    ("chosen", "areas", "targets", "cause"),
    [
        ({"epochs": 3}, AREAS, [[1, 0, 0]], "no setting 'epochs'"),
        ({"seed": "x"}, AREAS, [[1, 0, 0]], "'seed'"),
        ({"encoder": 3}, AREAS, [[1, 0, 0]], "'encoder'"),
        ({}, [], [[]], "no areas"),
        ({}, AREAS, [[1, 0]], "a column for each area"),
        ({}, AREAS, [[2, 0, 0]], "from 0 to 1"),
    ],
)
def test_bad_input_is_named(chosen, areas, targets, cause):
    with pytest.raises(ModelError, match=cause):
        recipes.train("fast", TrainingData(areas, STORIES[:1], np.array(targets)), chosen)
