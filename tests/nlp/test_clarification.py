import random

from triage.nlp.clarification import OPTIONS, options, ranked

UNSURE = {
    "rent": 0.8,
    "debt": 0.6,
    "work": 0.3,
    "fines": 0.02,
    "tax": 0.01,
    "wills": 0.009,
    "IT": 0,
}


def test_the_likeliest_areas_are_offered_only_when_the_model_is_unsure():
    assert options(UNSURE) == ["rent", "debt", "work", "fines", "tax", "wills"]
    assert options({"rent": 0.99, "debt": 0.6}) == []
    assert options({"rent": 0.4, "debt": 0.001}) == ["rent", "debt"]
    assert options({"rent": 0, "debt": 0}) == options({"rent": 0.3}) == []


def test_a_choice_comes_first_unless_a_slip_is_likelier():
    offered = options(UNSURE)
    assert ranked(UNSURE, offered, "work")[:3] == ["work", "rent", "debt"]
    # Odds of 1 to 49, times 50, pass those of 3 to 7 but not those of 3 to 2.
    assert ranked(UNSURE, offered, "fines")[:4] == ["rent", "debt", "fines", "work"]


def test_none_of_these_lets_an_area_that_was_not_offered_come_first():
    flat = dict(zip("abcdefg", (0.3, 0.29, 0.28, 0.27, 0.26, 0.25, 0.1), strict=True))
    assert ranked(flat, options(flat), None)[0] == "g"


def test_a_choice_never_moves_its_area_down_nor_reorders_the_others():
    draw = random.Random(0)
    for _ in range(200):
        model = {area: draw.random() ** 4 for area in range(OPTIONS + 3)}
        chosen, before = draw.choice([*model]), ranked(model)
        after = ranked(model, options(model), chosen)
        assert after.index(chosen) <= before.index(chosen)
        assert [it for it in after if it != chosen] == [it for it in before if it != chosen]
