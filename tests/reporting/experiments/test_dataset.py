from collections import Counter

import numpy as np
import pytest
from django.core import serializers

from annotation.importing import import_annotations
from reporting.experiments import dataset
from reporting.experiments.dataset import freeze
from reporting.experiments.models import DatasetEntry, Experiment
from tests.factories import FAMILY, HOUSING, WORK, make_labelled, make_released
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.intake.models import Labels, Release, Request


def freshly_frozen(experiment):
    freeze(experiment)
    return dataset.load(experiment)


def test_folds_are_even_differ_by_run_and_keep_duplicates_together(labelled, new_experiment):
    make_labelled(labelled[0].text.upper() + "!", HOUSING)
    folds = freshly_frozen(new_experiment(folds=4, runs=5)).folds
    assert folds[0].tolist() == folds[-1].tolist()
    assert all(set(Counter(run).values()) == {9} for run in folds[:-1].T)
    assert len({tuple(run) for run in folds.T}) == 5


def test_no_story_is_copied(labelled, new_experiment):
    freeze(new_experiment())
    stored = serializers.serialize("json", [*Experiment.objects.all(), *DatasetEntry.objects.all()])
    assert DatasetEntry.objects.count() == 36
    assert not any(request.text in stored for request in labelled)


def test_later_labels_texts_and_areas_change_nothing(labelled, new_experiment):
    experiment = new_experiment()
    before = freshly_frozen(experiment).corpus
    Labels.objects.update(majority={})
    make_labelled("My landlord changed the locks.", HOUSING)
    Area.objects.update(description="Changed.")
    dataset.clear_cache()
    after = dataset.load(Experiment.objects.get()).corpus
    assert after.texts == before.texts
    assert after.levels["areas"].areas == before.levels["areas"].areas
    assert after.levels["areas"].targets["majority"].sum() == 36


def test_a_second_attempt_to_freeze_stores_nothing(labelled, new_experiment):
    first = new_experiment()
    second = Experiment.objects.get()
    freeze(first)
    freeze(second)
    assert DatasetEntry.objects.count() == second.texts == 36


def test_withdrawn_requests_drop_out_and_the_rest_keep_their_folds(labelled, new_experiment):
    experiment = new_experiment()
    before = freshly_frozen(experiment)
    labelled[0].delete()
    Request.objects.filter(pk=labelled[1].pk).update(consent=False)
    Release.objects.filter(pk=labelled[2].pk).update(state=Release.State.FLAGGED)
    after = dataset.load(experiment)
    assert after.corpus.texts == before.corpus.texts[3:]
    assert after.folds.tolist() == before.folds[3:].tolist()


def test_a_corrected_text_is_read_as_corrected(labelled, new_experiment):
    experiment = new_experiment()
    freshly_frozen(experiment)
    Release.objects.filter(pk=labelled[0].pk).update(text="[NAME] kept my bond.", revision=1)
    assert dataset.load(experiment).corpus.texts[0] == "[NAME] kept my bond."


def test_a_process_reads_unchanged_data_once(labelled, new_experiment, django_assert_num_queries):
    experiment = new_experiment()
    first = freshly_frozen(experiment)
    with django_assert_num_queries(1):
        assert dataset.load(experiment) is first


def test_duplicates_do_not_count_towards_enough_texts(labelled, new_experiment):
    Release.objects.filter(request__in=labelled[:10]).update(text="The same story.")
    with pytest.raises(Refused, match=r"at least 30 different texts.* has 27"):
        freeze(new_experiment())


def test_what_the_data_cannot_test_is_left_out_with_a_reason(labelled, new_experiment):
    Labels.objects.update(annotator={})
    Area.objects.update(theme="")
    experiment = new_experiment(variations=["validation", "theme", "thresholds"])
    freeze(experiment)
    assert experiment.schemes == ["majority", "confidence"]
    assert experiment.variations == ["thresholds"]
    reasons = ["3 or more annotators", "confidence-weighted labels are identical", "BERT", "theme"]
    assert all(why in note for why, note in zip(reasons, experiment.notes, strict=True))
    with pytest.raises(Refused, match="3 or more annotators"):
        freeze(new_experiment(schemes=["annotator"]))


def test_groups_are_counted_from_votes(labelled, new_experiment, tmp_path):
    Area.objects.update(theme="")
    Area.objects.filter(name__in=[HOUSING, FAMILY]).update(theme="Home")
    make_released("My ex will not move out of our flat.", reference="split")
    votes = [f"split,Simulated {n},{name},80" for n, name in enumerate([HOUSING, FAMILY, WORK])]
    path = tmp_path / "votes.csv"
    path.write_text("\n".join(["request_id,annotator,area,confidence", *votes]))
    import_annotations(path)
    levels = freshly_frozen(new_experiment(variations=["theme"])).corpus.levels
    groups = np.array([group.name for group in levels["theme"].areas])
    assert not levels["areas"].targets["majority"][-1].any()
    assert groups[levels["theme"].targets["majority"][-1] == 1].tolist() == ["Home"]
    assert levels["theme"].targets["annotator"][-1].max() == pytest.approx(2 / 3)


def test_only_the_fast_recipe_takes_the_services_encoder(new_experiment, settings):
    assert new_experiment().settings == {"encoder": settings.ENCODER}
    assert new_experiment({"encoder": "other"}).settings == {"encoder": "other"}
    assert new_experiment(recipe="bert").settings == {}
