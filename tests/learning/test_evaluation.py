from triage.learning.evaluation import TrackRecord, track_records
from triage.learning.models import ModelVersion, TierSettings


def test_a_track_record_follows_the_stored_counts_and_the_settings(db, django_assert_num_queries):
    counts = {
        "1": {"tp": 41, "fp": 6, "fn": 9, "tn": 90},
        "2": {"tp": 5, "fp": 0, "fn": 0, "tn": 9},
    }
    version = ModelVersion(area_ids=[1, 2, 3], evaluation={"areas": counts})
    with django_assert_num_queries(1):
        records = track_records(version)
    assert records == {1: TrackRecord("I", 41, 47), 2: TrackRecord("III", 5, 5), 3: TrackRecord()}
    assert [record.weak for record in records.values()] == [False, True, False]

    TierSettings(first=0.9, minimum=5).save()
    assert [record.tier for record in track_records(version).values()] == ["II", "I", None]


def test_a_model_without_labels_has_no_tiers():
    assert track_records(ModelVersion(area_ids=[7])) == {7: TrackRecord(None, 0, 0)}
