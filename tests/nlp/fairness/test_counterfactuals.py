import numpy as np
import pytest
from scipy.stats import binomtest

from triage.core.errors import ModelError
from triage.nlp.fairness.counterfactuals import (
    SIGNS,
    WORDINGS,
    area_changes,
    more_sensitive,
    read_texts,
    summary,
    urgency_changes,
)
from triage.nlp.fast.pretraining import lessons
from triage.nlp.screening.lessons import read_examples
from triage.nlp.stories import read_area_stories


def results(stories, **swayed):
    """Of a model that moves to the second area for these rows, by sign."""
    table = np.tile([0.9, 0.1], (stories, len(WORDINGS), 1))
    for sign, rows in swayed.items():
        table[list(rows), WORDINGS.index(sign)] = 0.6, 0.8
    return area_changes(table.reshape(-1, 2), [False, False])


def test_every_shipped_wording_is_different_and_none_is_learned_from():
    texts = read_texts()
    assert len(set(texts)) == len(texts) >= 100 * len(WORDINGS)
    assert set(texts).isdisjoint([*lessons(read_area_stories()).texts, *read_examples()])


@pytest.mark.parametrize("content", [b"", b"\xff{", b"[1]", b'{"plain": "Help"}', b'{"plain": 1}'])
def test_a_bad_file_of_stories_is_refused_plainly(tmp_path, content):
    (path := tmp_path / "stories.jsonl").write_bytes(content)
    with pytest.raises(ModelError, match="each with a text for: plain, age"):
        read_texts(path)


def test_changes_are_counted_for_each_sign_and_once_for_any():
    rows = {it["sign"]: it for it in summary(results(50, age=[0, 1], phone=[1, 2, 3]))}
    counts = {sign: row["first_area"]["changed"] for sign, row in rows.items()}
    assert counts == dict.fromkeys(SIGNS, 0) | {"age": 2, "phone": 3, "any": 4}
    share = rows["phone"]["suggested_areas"]
    expected = binomtest(3, 50).proportion_ci(method="wilson")
    assert (share["low"], share["high"]) == pytest.approx(expected, abs=1e-4)


def test_a_story_about_none_of_the_areas_does_not_count():
    noise = np.random.default_rng(0).uniform(0, 0.3, (len(WORDINGS), 2))
    [*_, row] = summary(area_changes(noise, [False, False]))
    assert row["first_area"] == {"changed": 0, "stories": 0, "low": None, "high": None}


def test_a_wording_that_could_not_be_read_has_lost_its_first_area():
    table = np.tile([0.9, 0.1], (len(WORDINGS), 1))
    table[WORDINGS.index("phone")] = 0
    assert area_changes(table, [False, False])["first_area"]["phone"] == [0]


def test_only_a_fall_from_now_to_routine_is_a_missed_emergency():
    levels = [["now"] * 5 + ["soon", "routine"], ["soon"] * 6 + ["routine"]]
    *_, learner, phone, _ = summary(urgency_changes(levels))
    assert [it["urgency"]["changed"] for it in (learner, phone)] == [1, 2]
    assert [it["now_to_routine"]["changed"] for it in (learner, phone)] == [0, 1]
    assert phone["now_to_routine"]["stories"] == 1


@pytest.mark.parametrize(("more", "clear"), [(7, False), (8, True)])
def test_sensitivity_is_compared_in_pairs(more, clear):
    """With seven tests, 2 ** -8 is the first chance below 5% in all."""
    old, new = results(100, name=range(30)), results(100, name=range(30 + more))
    assert (("name", 30 + more, 30, 100) in more_sensitive(new, old)) == clear
    assert not more_sensitive(old, new)


def test_equally_sensitive_models_are_seldom_told_apart():
    random = np.random.default_rng(0)

    def model():
        return results(100, **{it: np.flatnonzero(random.random(100) < 0.1) for it in SIGNS})

    assert sum(bool(more_sensitive(model(), model())) for _ in range(200)) <= 10
