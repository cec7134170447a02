import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reporting.service_fairness import COLUMNS, MEASURES, WAITS
from reporting.service_findings import Comparison, Findings, within

EMPTY = dict.fromkeys(COLUMNS["comparisons"]) | {"kind": "group", "name": "Seniors"}
HOURS = {"minute": 1 / 60, "hour": 1, "day": 24}


def row(measure="review_wait", verdict="worse", **figures):
    return EMPTY | {"measure": measure, "verdict": verdict, **figures}


def findings(*rows, requests=1000):
    return Findings({"requests": requests, "months": [], "demand": [], "comparisons": rows})


def no_gap(ratio, difference, **more):
    same = {"requests": 200, "figure": 0.5, "expected": 0.5, **more}
    return [
        row(it, "no gap shown", detectable=ratio if it in WAITS else difference, **same)
        for it in MEASURES
    ]


@pytest.mark.parametrize(
    ("figures", "sentence"),
    [
        (
            {"requests": 200, "waiting": 14, "figure": 72, "expected": 47.2},
            "Half of their 200 requests are first reviewed within 3 days; for everyone else with "
            "like requests, within 2 days. 14 of theirs are still waiting.",
        ),
        (
            {"measure": "outcome_wait", "requests": 30, "waiting": 29, "expected": 5},
            "Fewer than half of their 30 requests have reached an outcome so far; for everyone "
            "else with like requests, half reach an outcome within 5 hours. 29 of theirs",
        ),
        ({"requests": 30, "figure": 4, "expected": 5}, "and not in these two figures."),
        ({"requests": 30}, "like requests, fewer than half have been reviewed."),
        (
            {"measure": "lawyer", "requests": 300, "figure": 1 / 300, "expected": 0.4},
            "A lawyer took on 1 of their 300 requests that have left the queue (under 1%); for "
            "everyone else with like requests, 40%.",
        ),
        ({}, "on “Wait for a first review”. The figures are hidden"),
    ],
)
def test_a_gap_is_put_in_a_sentence_that_is_true_of_its_figures(figures, sentence):
    assert sentence in Comparison(row(**figures)).sentence


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 10_000))
def test_a_wait_is_never_longer_than_it_is_said_to_be_within(hours):
    number, unit = within(hours).split()
    assert hours - 1e-5 <= float(number) * HOURS[unit.rstrip("s")] <= hours + 2.4 + 1e-5


def test_a_missed_danger_comes_first_and_then_the_widest_gap():
    found = findings(
        row(name="Hidden"),
        row(name="Slower", requests=50, figure=3, expected=2),
        row(name="Stuck", requests=50, expected=2),
        row("missed_danger", name="Missed", requests=50, figure=0.2, expected=0.1),
    )
    assert found.heading == "The service does worse for: Missed, Stuck, Slower and 1 more"
    assert [it.who for it in found.pictured] == ["Missed", "Slower"]


def test_no_gap_is_claimed_only_where_a_wide_one_would_have_shown():
    assert findings(*no_gap(1.4, 0.15)).heading.startswith("No wide gap against 1 ")
    # Twice a wide gap takes four times the requests, and the estimate aims 15% beyond.
    for rows in no_gap(1.5**2, 0.15), no_gap(1.4, 0.4):
        assert "Too few requests to tell: about 3,600 more" in findings(*rows).heading
    for rows in no_gap(None, None), no_gap(None, None, requests=None):
        assert "about 600 more" in findings(*rows, requests=100).heading
