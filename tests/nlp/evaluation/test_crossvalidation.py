import numpy as np
import pytest
from django.conf import settings
from sklearn.metrics import f1_score

from triage.nlp import recipes
from triage.nlp.evaluation import crossvalidation
from triage.nlp.evaluation.crossvalidation import (
    Arm,
    Corpus,
    Level,
    learn_thresholds,
    plan,
    reference,
    score_fold,
)
from triage.nlp.interface import AreaSpec, Workspace

AREAS = [AreaSpec("Housing", "Renting a home."), AreaSpec("Work", "Jobs and pay.")]
TEXTS = [
    f"{problem} {days} days ago."
    for days in range(2, 14)
    for problem in ("My landlord evicted me", "My boss sacked me")
]
MAJORITY = np.tile(np.eye(2, dtype=np.float32), (12, 1))
TEST = np.arange(24) < 6
WORKSPACE = Workspace()


def corpus(**targets):
    return Corpus(TEXTS, {"areas": Level(AREAS, {"majority": MAJORITY} | targets)})


def outcomes(corpus, arms, test=TEST):
    chosen = {"encoder": settings.ENCODER, "seed": 0}
    scored = score_fold(corpus, arms, test, "fast", chosen, WORKSPACE)
    return dict(zip(arms, np.swapaxes(scored, 0, 1), strict=True))


def test_each_arm_is_compared_with_its_nearest_plain_one():
    arms = plan(["majority", "annotator"], ["validation", "theme"])
    assert {arm: reference(arm, arms) for arm in arms if arm.variation} == {
        Arm("annotator", "validation"): Arm("annotator"),
        Arm("majority", "theme"): None,
        Arm("annotator", "theme"): Arm("majority", "theme"),
    }
    assert reference(Arm("shuffle"), arms) == reference(Arm("annotator"), arms) == Arm("majority")


def test_every_label_set_is_scored_against_majority_on_all_test_texts():
    opposite = 1 - MAJORITY
    opposite[:2] = np.nan
    scored = outcomes(corpus(annotator=opposite), plan(["majority", "annotator"], []))
    assert scored[Arm("majority")].tolist() == [[1, 0, 0, 1]] * 6
    assert scored[Arm("annotator")].tolist() == [[0, 1, 1, 1]] * 6


def test_a_cell_that_was_not_judged_is_not_scored():
    partial = MAJORITY.copy()
    partial[0, 0] = np.nan
    scored = outcomes(corpus(majority=partial), [Arm("majority")])
    assert scored[Arm("majority")][0].tolist() == [0, 0, 0, 1]


def test_no_fit_or_threshold_sees_a_test_text_and_equal_labels_share_a_fit(monkeypatch):
    fits, tunings = [], []
    train, learn = recipes.train, crossvalidation.learn_thresholds
    monkeypatch.setattr(recipes, "train", lambda *a, **k: fits.append(a[1]) or train(*a, **k))
    monkeypatch.setattr(
        crossvalidation, "learn_thresholds", lambda *a: tunings.append(a[0]) or learn(*a)
    )
    arms = plan(["majority", "confidence", "annotator"], ["thresholds"])
    outcomes(corpus(confidence=MAJORITY.copy(), annotator=MAJORITY * 0.7), arms)
    assert [[*data.texts, *data.unlabelled] for data in fits] == [TEXTS[6:]] * 2
    assert [truth.tolist() for truth in tunings] == [MAJORITY[6:].tolist()] * 2


def test_learned_thresholds_reach_the_suggestions(monkeypatch):
    monkeypatch.setattr(crossvalidation, "learn_thresholds", lambda *_: np.zeros(2))
    scored = outcomes(corpus(), plan(["majority"], ["thresholds"]))
    assert scored[Arm("majority")][:, 3].tolist() == [1] * 6
    assert scored[Arm("majority", "thresholds")][:, 3].tolist() == [2] * 6


def test_a_fold_whose_texts_have_all_dropped_out_scores_nothing():
    scored = outcomes(corpus(), plan(["majority"], []), np.zeros(24, bool))
    assert scored[Arm("random")].shape == (0, 4)


@pytest.mark.parametrize("seed", range(5))
def test_no_other_threshold_has_a_better_f1_on_the_cells_that_count(seed):
    random = np.random.default_rng(seed)
    truth = (random.random((200, 2)) < 0.3).astype(float)
    probabilities = (truth * 0.2 + random.normal([0.15, 0.6], 0.1, truth.shape)).clip(0, 1)
    truth[random.random(truth.shape) < 0.2] = np.nan
    probabilities[:30] = np.nan
    learned = learn_thresholds(truth, probabilities)
    assert learned[0] < 0.5 < learned[1]
    for yes, said, threshold in zip(truth.T, probabilities.T, learned, strict=True):
        known = ~np.isnan(yes + said)
        scores = [f1_score(yes[known], said[known] >= step / 20) for step in range(1, 20)]
        assert f1_score(yes[known], said[known] >= threshold) == max(scores)


def test_the_usual_threshold_stays_on_a_tie_or_with_few_cases():
    truth = np.array([[1, 1]] * 4 + [[1, 0]] * 4 + [[0, 0]] * 8)
    assert learn_thresholds(truth, truth * [0.9, 0.2]).tolist() == [0.5, 0.5]
