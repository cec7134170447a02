import random
import re

from django.template.loader import render_to_string

from triage.learning.evaluation import Standing, TrackRecord, track_records
from triage.learning.models import ModelVersion, TierSettings
from triage.nlp.evaluation.metrics import Counts
from triage.nlp.evaluation.tiers import TierRules


def test_a_track_record_follows_the_stored_counts_and_the_settings(db, django_assert_num_queries):
    counts = {
        "1": {"tp": 41, "fp": 6, "fn": 9, "tn": 90},
        "2": {"tp": 5, "fp": 0, "fn": 0, "tn": 9},
    }
    version = ModelVersion(area_ids=[1, 2, 3], evaluation={"areas": counts})
    with django_assert_num_queries(1):
        records = track_records(version)
    assert records == {
        1: TrackRecord("I", 41, 47, 9, Standing.USUALLY_RIGHT),
        2: TrackRecord("III", 5, 5, 0, Standing.TOO_FEW),
        3: TrackRecord(),
    }
    assert [record.weak for record in records.values()] == [False, True, False]

    TierSettings(first=0.9, minimum=5).save()
    assert [record.tier for record in track_records(version).values()] == ["II", "I", None]


def test_a_model_without_labels_has_no_tiers():
    assert track_records(ModelVersion(area_ids=[7])) == {7: TrackRecord(None, 0, 0)}


def in_words(counts, rules):
    html = render_to_string("learning/track_record.html", {"record": TrackRecord.of(counts, rules)})
    return " ".join(re.sub("<[^>]+>", "", html).split()), "--green" in html


def test_a_perfect_record_in_a_low_tier_says_why():
    rules = TierRules(0.75, 0.55, 0.25, 20)
    assert in_words(Counts(6), rules)[0] == "Tier III: too few tests right 6 of 6 times"
    missing = "Tier III: often missed right 6 of 6 times, and missed 40 times"
    assert in_words(Counts(6, 0, 40), rules)[0] == missing


def test_the_words_never_contradict_the_counts_beside_them():
    draw, seen = random.Random(0), set()
    for _ in range(1500):
        right, wrong, missed = (draw.randrange(draw.choice([1, 4, 30, 300])) for _ in range(3))
        cut_offs = sorted((draw.random() for _ in range(3)), reverse=True)
        rules = TierRules(*cut_offs, draw.choice([1, 5, 20, 100]))
        words, green = in_words(Counts(right, wrong, missed), rules)
        truths = {
            "Not tested yet": right + wrong + missed == 0,
            "too few tests": right + missed < rules.minimum,
            "often wrong": wrong > right / 2,
            "Weak": wrong > right / 2,
            "often missed": missed > right / 2,
            "usually right": right >= max(2 * wrong, 1),
            "never suggested": right + wrong == 0,
        }
        said = {phrase for phrase in truths if phrase in words}
        assert said and all(truths[phrase] for phrase in said), words
        assert not green or said == {"usually right"}, words
        assert not right + wrong or f"right {right} of {right + wrong} time" in words
        seen |= said
    assert seen == set(truths)
