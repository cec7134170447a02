"""The queue's column of conflicts."""

import random
from unittest import mock

import pytest

from tests.factories import make_request
from triage.desk import cases, comparisons, conflicts, names, parties, tasks
from triage.desk.models import Case
from triage.intake.models import Request


@pytest.fixture
def column(api):
    """Each row's conflict, which its filter must agree with."""

    def column(request):
        [row] = api.get("/api/v1/queue/", {"q": request.reference}).json()["results"]
        matching = api.get("/api/v1/queue/", {"conflict": row["conflict"]}).json()["results"]
        assert row["id"] in [it["id"] for it in matching]
        return row["conflict"]

    return column


def compare():
    comparisons.take_turn(60)


def test_a_later_request_shows_at_once_on_the_earlier_row(
    column, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        first = make_request(client_name="Noor Halvane", other_party="Tobias Wrenfield")
        nameless = make_request()
    assert (column(first), column(nameless)) == ("none", "no_names")
    with django_capture_on_commit_callbacks(execute=True):
        later = make_request(client_name="Toby Wrenfield")
    assert (column(first), column(later)) == ("likely", "likely")


def test_none_is_never_shown_for_what_has_not_been_compared(column, listed, run_jobs):
    first = make_request(other_party="Tobias Wrenfield")
    assert column(first) == "not_compared" and comparisons.due()
    tasks.compare.start()
    run_jobs(tasks.compare)
    assert column(first) == "none" and not comparisons.due()
    make_request(client_name="Ida Moss").steps.filter(stage="names").update(status="waiting")
    assert column(first) == "not_compared" and listed(conflict="none") == []


@pytest.mark.parametrize("how", ["spam", "erased", "renamed", "cleared"])
def test_a_conflict_that_has_gone_leaves_the_column(column, intake, how):
    first = make_request(other_party="Tobias Wrenfield")
    other = make_request(client_name="Tobias Wrenfield")
    compare()
    assert column(first) == "likely"
    if how == "spam":
        cases.close(other, intake, "spam")
        assert conflicts.search("Tobias Wrenfield")[-1].other.pk == first.pk
    elif how == "erased":
        other.delete()
    elif how == "renamed":
        Request.objects.filter(pk=other.pk).update(client_name="Ida Moss")
        names.index([other])
    else:
        conflicts.clear(first, intake, [other], "He is 80.")
    compare()
    assert column(first) == "none"


def test_a_name_that_comes_during_a_check_is_not_missed(column):
    first = make_request(other_party="Tobias Wrenfield")

    def nothing_until_too_late(_):
        make_request(client_name="Tobias Wrenfield")
        return []

    with mock.patch.object(conflicts.Check, "closest", property(nothing_until_too_late)):
        comparisons.take_turn(0)
    assert column(first) == "not_compared"


@pytest.mark.parametrize("seed", [0])
def test_after_any_changes_the_column_agrees_with_a_fresh_check(intake, seed):
    draw, made = random.Random(seed), []
    people = ["", "Katherine Olsen", "Kate Olsen", "Mr Olsen", "Wei Chen", "Gull Cafe", "Ida Moss"]
    for step in range(14):
        request, (one, two, three) = draw.choice(made or [None]), draw.choices(people, k=3)
        if not request or step % 2:
            story = f"My neighbour {three} kept my bond."
            made.append(make_request(story, client_name=one, other_party=two))
        elif request.case.outcome:
            cases.reopen(request, intake)
        elif one and draw.random() < 0.5:
            parties.add(request, intake, one, draw.choice(["other_party", "former_name"]))
        else:
            cases.close(request, intake, draw.choice(["spam", "advised"]))
        for it in Request.objects.all():
            quick, fresh = conflicts.Check(it), conflicts.Check(it, afresh=True)
            assert (quick.standing, quick.namesakes) == (fresh.standing, fresh.namesakes)
        compare()
        queued = list(Case.objects.filter(open=True).values_list("pk", flat=True))
        for pk, finding in comparisons.findings(queued).items():
            check = conflicts.Check(Request.objects.get(pk=pk), afresh=True)
            assert (finding in ("none", "no_names")) == (not check.standing)
            assert (finding == "likely") == check.likely
