import numpy as np
import pytest

from triage.core.errors import ModelError
from triage.nlp.bert.settings import Settings
from triage.nlp.bert.split import split
from triage.nlp.interface import TrainingData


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
