import json
import os
import shutil

import numpy as np
import pytest
import torch

from triage.core.errors import ModelError
from triage.nlp import recipes
from triage.nlp.bert import checkpoints, training
from triage.nlp.bert.model import Network
from triage.nlp.bert.settings import Settings
from triage.nlp.bert.training import split
from triage.nlp.interface import AreaSpec, TrainingData, Workspace

QUICK = {"epochs": 3, "batch_size": 16, "max_length": 32, "head_learning_rate": 0.01}
NEW_STORIES = ["The landlord wants more rent", "I was fired by my employer"]


class Cancelled(Exception):
    pass


def cancel_at(batch):
    def progress(stage, done, total, **detail):
        if done >= batch:
            raise Cancelled

    return progress


@pytest.fixture(scope="module")
def train(encoder, make_data):
    def run(data=None, workspace=None, evaluate=True, **settings):
        settings = {**QUICK, "encoder": str(encoder), "dropout": 0.1, **settings}
        return recipes.train("bert", data or make_data(), settings, workspace, evaluate=evaluate)

    return run


@pytest.fixture(scope="module")
def reports():
    return []


@pytest.fixture(scope="module")
def trained(train, reports):
    return train(workspace=Workspace(progress=lambda *at, **detail: reports.append((at, detail))))


def test_it_learns_to_tell_new_stories_apart(trained):
    assert (trained.model.predict(NEW_STORIES) >= 0.5).tolist() == [[True, False], [False, True]]
    assert trained.model.predict([]).shape == (0, 2)


def test_only_rows_that_it_did_not_train_on_are_held_out(trained, make_data):
    data = make_data()
    sides = split(data, Settings())
    assert np.isnan(trained.held_out[sides.training]).all()
    expected = trained.model.predict([data.texts[row] for row in sides.validation])
    np.testing.assert_array_equal(trained.held_out[sides.validation], expected)


def test_progress_names_the_device_with_the_losses_and_time_left(trained, reports):
    json.dumps([reports, trained.record], allow_nan=False)
    assert {detail["device"] for _, detail in reports} == {trained.record["device"]}
    (_, done, total), last = reports[-1]
    assert done == total == 9
    assert [entry["epoch"] for entry in last["losses"]] == [1, 2, 3]
    assert last["losses"][2]["train"] < last["losses"][0]["train"]
    assert last["seconds_left"] == 0


def test_the_end_of_a_long_story_is_read_whatever_else_is_in_the_batch(trained):
    stories = ["It has been a long year for us. " * 10 + f"{end}. " * 20 for end in NEW_STORIES]
    together = trained.model.predict([*stories, ""])
    assert together[:2].argmax(axis=1).tolist() == [0, 1]
    np.testing.assert_array_equal(together[1], trained.model.predict(stories[1:])[0])


def test_a_saved_model_predicts_the_same_and_holds_no_story_or_pickle(trained, tmp_path):
    recipes.save("bert", trained.model, tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors"}
    assert not any(b"quokka" in path.read_bytes() for path in files)
    loaded = recipes.load(tmp_path)
    shutil.rmtree(tmp_path)
    assert loaded.area_names == ["Housing", "Work"]
    np.testing.assert_array_equal(loaded.predict(NEW_STORIES), trained.model.predict(NEW_STORIES))


def test_it_stops_when_validation_worsens_and_keeps_the_best_epoch(train, make_data):
    data = make_data()
    data.validation_targets = 1 - data.targets
    stopped, first_epoch = train(data, epochs=50, patience=2), train(data, epochs=1)
    assert (len(stopped.record["losses"]), stopped.record["best_epoch"]) == (3, 1)
    np.testing.assert_array_equal(stopped.held_out, first_epoch.held_out)


def test_an_area_with_no_yes_or_no_no_is_never_suggested(train, make_data):
    data = make_data()
    data.areas = [*data.areas, AreaSpec("New"), AreaSpec("Only yes")]
    data.targets = np.hstack([data.targets, np.tile([np.nan, 1], (48, 1))])
    result = train(data, epochs=1, evaluate=False)
    assert result.record["areas_not_learned"] == ["New", "Only yes"]
    assert result.model.predict(NEW_STORIES)[:, 2:].max() < 0.02
    assert np.isnan(result.held_out).all()


@pytest.mark.parametrize(("every", "resumed_at"), [(180, 3), (0, 4)])
def test_resuming_equals_an_uninterrupted_run(
    train, trained, tmp_path, monkeypatch, every, resumed_at
):
    with monkeypatch.context() as patch, pytest.raises(Cancelled):
        patch.setattr(training, "REPORT_SECONDS", 0)
        patch.setattr(checkpoints, "WITHIN_EPOCH_SECONDS", every)
        train(workspace=Workspace(progress=cancel_at(4), checkpoints=tmp_path))
    resumed = train(workspace=Workspace(checkpoints=tmp_path))
    assert resumed.record["resumed_at_batch"] == resumed_at
    assert resumed.record["losses"] == trained.record["losses"]
    np.testing.assert_array_equal(resumed.held_out, trained.held_out)


def test_only_a_sound_checkpoint_of_the_same_data_and_settings_is_used(train, make_data, tmp_path):
    data = make_data()

    def resumed_at(**settings):
        result = train(data, Workspace(checkpoints=tmp_path), epochs=1, batch_size=64, **settings)
        return result.record["resumed_at_batch"]

    (tmp_path / checkpoints.FILE).write_bytes(b"cut short")
    assert [resumed_at(), resumed_at()] == [0, 1]
    data.targets[0, 0] = 0.5
    assert resumed_at() == 0
    data.texts[0] = "A corrected story"
    assert resumed_at() == 0
    assert resumed_at(dropout=0) == 0


def test_a_checkpoint_is_synced_and_replaces_what_a_killed_run_left(train, tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_ino))
    (tmp_path / "tmpkilled.partial").write_bytes(b"cut short")
    train(workspace=Workspace(checkpoints=tmp_path), epochs=1, batch_size=64)
    (checkpoint,) = tmp_path.iterdir()
    assert checkpoint.name == checkpoints.FILE
    assert checkpoint.stat().st_ino in synced


def test_too_little_memory_for_one_text_is_a_clear_error(train, monkeypatch):
    def no_room(self, windows):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Network, "forward", no_room)
    with pytest.raises(ModelError, match="even one text at a time"):
        train(batch_size=2)


@pytest.mark.parametrize(
    ("file", "message"), [("config.json", "could not be opened"), ("tokenizer.json", "tokenizer")]
)
def test_a_broken_encoder_folder_is_a_clear_error(train, encoder, tmp_path, file, message):
    shutil.copytree(encoder, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).unlink()
    (tmp_path / "config.json").touch()
    with pytest.raises(ModelError, match=message):
        train(encoder=str(tmp_path))


@pytest.mark.parametrize("seed", range(5))
def test_a_tenth_is_set_aside_with_its_duplicates(make_data, seed):
    data = make_data()
    data.texts = data.texts + [text.upper() + "!" for text in data.texts]
    data.targets = np.vstack([data.targets, data.targets])
    sides = split(data, Settings(seed=seed))
    assert (len(sides.training), len(sides.validation)) == (86, 10)
    assert not set(sides.training % 48) & set(sides.validation % 48)


def test_validation_targets_replace_only_the_validation_rows(make_data):
    data = make_data()
    data.validation_targets, data.targets = data.targets, data.targets / 2
    sides = split(data, Settings())
    assert set(sides.targets[sides.training].ravel()) == {0, 0.5}
    assert set(sides.targets[sides.validation].ravel()) == {0, 1}
    assert data.targets.max() == 0.5


def test_texts_that_nobody_judged_are_on_neither_side(make_data):
    data = make_data()
    data.targets[::2] = np.nan
    sides = split(data, Settings())
    assert sorted([*sides.training, *sides.validation]) == list(range(1, 48, 2))


@pytest.mark.parametrize("texts", [0, 19])
def test_too_few_labels_points_to_the_fast_recipe(make_data, texts):
    data = make_data()
    few = TrainingData(data.areas, data.texts[:texts], data.targets[:texts])
    with pytest.raises(ModelError, match=f"there are {texts}. The fast recipe"):
        split(few, Settings())


def test_labels_that_never_say_no_are_refused(make_data):
    data = make_data()
    data.targets[data.targets == 0] = np.nan
    with pytest.raises(ModelError, match="both yes and no"):
        split(data, Settings())
