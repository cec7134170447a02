from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.nlp.screening import KINDS
from triage.nlp.urgency import A_DAY, LEVELS, Signs, grade

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
TODAY = date(2027, 1, 13)
days = st.dates(TODAY - timedelta(200), TODAY + timedelta(400))
signs = st.builds(
    Signs,
    flags=st.sets(st.sampled_from(list(KINDS))),
    imminence=st.none() | st.floats(0, 1),
    watch=st.booleans(),
    due=st.none() | days,
    received=st.dates(TODAY - timedelta(200), TODAY),
)


def due_in(days, waited=0):
    return Signs(due=TODAY + timedelta(days), received=TODAY - timedelta(waited))


@pytest.mark.parametrize(
    ("given_signs", "level"),
    [
        (Signs(), "routine"),
        (Signs(watch=True), "soon"),
        (Signs(flags=["violence"], imminence=0.05), "soon"),
        (Signs(flags=["violence"], imminence=0.9), "now"),
        (Signs(flags=["violence"]), "now"),
        (Signs(imminence=0.9), "soon"),
        (due_in(2), "now"),
        (due_in(3), "soon"),
        (due_in(14), "soon"),
        (due_in(15), "routine"),
        (due_in(-1), "soon"),
        (due_in(-14, waited=30), "now"),
        (due_in(-15, waited=30), "soon"),
        (Signs(flags=["violence"], imminence=0.9, level="routine"), "routine"),
    ],
)
def test_levels(given_signs, level):
    assert grade(given_signs, TODAY).level == level


@seeded
@given(signs, signs)
def test_a_more_urgent_level_has_the_higher_priority(one, other):
    first, second = sorted((grade(it, TODAY) for it in (one, other)), key=lambda it: -it.priority)
    if first.level == "routine":
        assert second.level == "routine" or first.priority == second.priority
    assert LEVELS.index(first.level) <= LEVELS.index(second.level)


@seeded
@given(days, st.integers(0, 3650))
def test_danger_to_life_comes_before_any_deadline_however_long_it_has_waited(due, waited):
    danger = grade(Signs(flags=["violence"], imminence=0.5), TODAY)
    assert danger.priority > grade(Signs(due=due), TODAY).priority + waited * A_DAY


@seeded
@given(signs, st.sampled_from(list(KINDS)))
def test_another_flag_never_lowers_a_request(before, kind):
    after = replace(before, flags={*before.flags, kind})
    assert grade(after, TODAY).priority >= grade(before, TODAY).priority


def test_a_routine_request_passes_a_new_soon_one_within_three_months():
    soon = grade(Signs(flags=["detention"], imminence=0.2, due=TODAY + timedelta(3)), TODAY)
    assert grade(Signs(), TODAY).priority + 90 * A_DAY > soon.priority
