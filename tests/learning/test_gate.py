import numpy as np
import pytest
from django.utils import timezone

from tests.factories import HOUSING, WORK, area, keep_areas, make_labelled
from triage.core.errors import Refused
from triage.intake.models import Group, Labels
from triage.learning import gate
from triage.learning.evaluation import store_predictions
from triage.learning.models import ModelVersion


@pytest.fixture
def requests(db):
    keep_areas(HOUSING, WORK)
    return [make_labelled(f"Story {n}", [HOUSING, WORK][n % 2]) for n in range(200)]


@pytest.fixture
def version(requests):
    """A version whose held-out predictions are right, except on the given rows."""

    def version(wrong=(), unknown=(), order=(HOUSING, WORK), **fields):
        predicted = np.eye(2)[np.arange(len(requests)) % 2]
        predicted[list(wrong)] = 1 - predicted[list(wrong)]
        predicted[list(unknown)] = np.nan
        made = ModelVersion.objects.create(
            trained_at=timezone.now(),
            area_ids=[area(name).pk for name in order],
            **{"labelled": len(requests), **fields},
        )
        columns = predicted if order[0] == HOUSING else predicted[:, ::-1]
        store_predictions(made, [request.pk for request in requests], columns, learned=True)
        return made

    return version


def test_a_worse_candidate_is_refused(version):
    active = version(active=True)
    verdict = gate.activate_if_good(version(wrong=range(30)), None)
    assert not verdict.passed
    assert "0.850 against 1.000" in verdict.explanation
    assert ModelVersion.objects.active() == active


def test_a_loss_too_small_to_prove_is_still_refused(version):
    version(wrong=range(10), active=True)
    assert not gate.judge(version(wrong=range(10, 25))).passed


def test_an_equal_candidate_passes_whatever_the_order_of_its_areas(version, admin):
    version(wrong=range(10), active=True)
    candidate = version(wrong=range(10), order=(WORK, HOUSING))
    assert gate.activate_if_good(candidate, admin).passed
    assert ModelVersion.objects.active() == candidate
    assert candidate.activations.get().by == admin


def test_a_candidate_that_is_better_overall_but_worse_for_a_group_is_refused(version, requests):
    Group.objects.get(name="Seniors").requests.add(*requests[:40])
    version(wrong=range(100, 160), active=True)
    verdict = gate.judge(version(wrong=range(25)))
    assert not verdict.passed and "Seniors" in verdict.explanation


def test_a_candidate_passes_when_the_active_model_had_no_labels(version):
    version(active=True, labelled=0)
    assert gate.judge(version(wrong=range(150))).passed


def test_a_candidate_passes_when_the_active_model_has_other_areas(version):
    ModelVersion.objects.filter(pk=version(active=True).pk).update(area_ids=[area(WORK).pk])
    assert gate.judge(version(wrong=range(150))).passed


def test_a_candidate_with_no_fair_test_is_refused(version):
    version(unknown=range(100), active=True)
    verdict = gate.judge(version(unknown=range(100, 200)))
    assert not verdict.passed and "fair test" in verdict.explanation


def test_a_request_with_none_of_the_areas_judged_is_not_counted_as_a_test(version, requests):
    Labels.objects.filter(request__in=requests[:50]).update(majority={})
    version(active=True)
    candidate = version()
    assert "on 150 requests" in gate.judge(candidate).explanation
    assert candidate.evaluation["requests"] == 150


def test_overriding_takes_a_reason_and_records_it(version, admin):
    version(active=True)
    candidate = version(wrong=range(30))
    gate.judge(candidate)
    with pytest.raises(Refused, match="reason"):
        gate.override(candidate, admin, "  ")
    gate.override(candidate, admin, "Old labels were wrong.")
    activation = ModelVersion.objects.active().activations.get()
    assert (activation.version, activation.reason) == (candidate, "Old labels were wrong.")
    assert activation.verdict.startswith("It is worse.")


def test_a_real_model_trained_on_swapped_labels_is_refused(labelled, train):
    good = train()
    gate.activate_if_good(good, None)
    copy = make_labelled(labelled[0].text.upper(), HOUSING)
    fresh = make_labelled("The roof leaks and the agent ignores me.", HOUSING)
    housing, work = str(area(HOUSING).pk), str(area(WORK).pk)
    for labels in Labels.objects.all():
        labels.confidence |= {housing: labels.majority[work], work: labels.majority[housing]}
        labels.save()
    assert not gate.activate_if_good(train(scheme="confidence"), None).passed
    assert good.predictions.filter(request=fresh, learned=False).exists()
    assert not good.predictions.filter(request=copy).exists()
