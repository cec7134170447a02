import random

import pytest

from tests.factories import FAMILY, HOUSING, NOT_LEGAL, STORY, WORK, area, keep_areas
from triage.areas.models import Area
from triage.intake.models import Request
from triage.learning.models import Embedding, ModelVersion
from triage.learning.spot import bounds
from triage.nlp.evaluation.metrics import Counts

NESTED, TERMINAL = "/v0/entities-nested/", "/v0/entities-terminal/"
# What docassemble-spot sends. It reads the first label's name and id.
QUERY = {
    "text": STORY,
    "save-text": 0,
    "cutoff-lower": 0.25,
    "cutoff-pred": 0.5,
    "cutoff-upper": 0.5,
}


def test_a_spot_client_gets_an_answer_from_the_first_day(intake, admin, api_for):
    keep_areas(HOUSING, WORK, FAMILY, NOT_LEGAL)
    Area.objects.filter(name=HOUSING).update(code="HO-00-00-00-00")
    api = api_for(intake)
    answer = api.post(NESTED, QUERY).json()
    assert answer["build"] == ModelVersion.objects.active().pk
    first = answer["labels"][0]
    assert (first["id"], first["name"], first["measured"]) == ("HO-00-00-00-00", HOUSING, False)
    assert api.post(TERMINAL, {"text": STORY}).json()["labels"] == answer["labels"]
    everything = api.post(TERMINAL, {"text": STORY, "cutoff-pred": 0}).json()["labels"]
    assert f"area-{area(WORK).pk}" in [label["id"] for label in everything]
    preds = [label["pred"] for label in everything]
    assert preds == sorted(preds, reverse=True)
    embeddings = Embedding.objects.count()
    api.post(NESTED, QUERY | {"text": "I was sacked."})
    assert (Request.objects.count(), Embedding.objects.count()) == (0, embeddings)

    poor = {str(area(HOUSING).pk): {"tp": 10, "fp": 90, "fn": 0, "tn": 50}}
    ModelVersion.objects.update(evaluation={"areas": poor})
    assert api.post(NESTED, QUERY).json()["labels"] == []

    assert api_for(admin).post(NESTED, QUERY | {"save-text": 1}).status_code == 403
    saved = api.post(NESTED, QUERY | {"save-text": 1, "test-train": 1}).json()
    request = Request.objects.get()
    assert (request.reference, request.consent) == (saved["query-id"], False)


@pytest.mark.parametrize(
    "wrong", [{"text": " "}, {"save-text": 2}, {"cutoff-pred": 50}, {"cutoff-lower": "nan"}]
)
def test_a_bad_field_is_named(intake, api_for, wrong):
    response = api_for(intake).post(NESTED, QUERY | wrong)
    assert (response.status_code, list(response.json())) == (400, list(wrong))


def test_bounds_come_from_the_track_record():
    record = Counts(tp=80, fp=20, fn=5, tn=95)
    # Wilson's 95% intervals for 80 and for 5 of 100.
    suggested, passed_over = bounds(0.8, record), bounds(0.05, record)
    assert (suggested["lower"], suggested["upper"]) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert (passed_over["lower"], passed_over["upper"]) == pytest.approx((0.0215, 0.1118), abs=1e-4)
    assert bounds(0.9, Counts(fp=4))["lower"] == 0


def test_bounds_hold_the_prediction_and_are_wide_when_unmeasured():
    draw = random.Random(0)
    for _ in range(500):
        pred = round(draw.random(), 4)
        found = bounds(pred, Counts(*(draw.choice([0, 1, 3, 40]) for _ in range(4))))
        assert 0 <= found["lower"] <= pred <= found["upper"] <= 1
        assert found["measured"] or found["upper"] - found["lower"] > 0.499
