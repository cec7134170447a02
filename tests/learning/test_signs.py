import json
from io import StringIO

import pytest
from django.core.management import call_command
from django.template.loader import render_to_string

from tests.factories import FAMILY, WORK, keep_areas
from tests.learning.simulation import story
from triage.jobs.models import Job, State
from triage.jobs.runs import run
from triage.learning import gate, signs, tasks
from triage.learning.models import Embedding, ModelVersion
from triage.learning.serving import active_version
from triage.nlp.fairness.counterfactuals import WORDINGS


def card(version):
    version.refresh_from_db()
    return render_to_string("reporting/parts/signs.html", {"version": version})


@pytest.fixture
def service(simulated, settings, tmp_path):
    """With a hundred stories that its simulated models can read."""
    simulated.label(200)
    stories = ({it: f"{it} {story(n)}" for it in WORDINGS} for n in range(100))
    settings.SIGN_STORIES = tmp_path / "stories.jsonl"
    settings.SIGN_STORIES.write_text("\n".join(map(json.dumps, stories)))
    return simulated


def test_an_idle_worker_tests_the_day_one_model_in_turns_and_the_card_says_so(
    few_areas, run_jobs, monkeypatch
):
    monkeypatch.setattr(tasks, "SECONDS_A_TURN", 0)
    version = active_version()
    assert "look again" in card(version)
    waiting = tasks.rescore.start()
    assert not tasks.test_signs.due()
    run(waiting.pk)
    assert tasks.test_signs.due()

    job = tasks.test_signs.start_once()
    run(job.pk)
    assert Job.objects.get(pk=job.pk).state == State.QUEUED
    run_jobs(tasks.test_signs)
    assert not tasks.test_signs.due()
    assert "age changed, the first area changed for <strong>0 of " in card(version)
    assert "Of 1 story marked “now”, none fell" in card(version)


def test_the_report_command_runs_the_test_and_prints_it(few_areas):
    call_command("report", stdout=(out := StringIO()), stderr=StringIO())
    rows = json.loads(out.getvalue())["signs"]
    assert [row["sign"] for row in rows] == [*WORDINGS[1:], "any"]
    assert rows[0]["urgency"]["stories"] == 2


def test_a_later_version_is_not_screened_again(few_areas, train, monkeypatch):
    signs.run(first := active_version())
    monkeypatch.delattr(signs, "Screen")
    signs.run(second := train(day_one=True))
    assert signs.summary(second) == signs.summary(first)


def test_stories_about_none_of_a_services_areas_test_only_urgency(db):
    keep_areas(FAMILY, WORK)
    signs.run(version := active_version())
    assert version.signs["in_scope"] == []
    assert "say nothing about how it chooses areas" in card(version)


def test_the_default_models_read_the_shipped_stories_from_shipped_vectors(db, settings):
    settings.ENCODER = settings.SIGN_STORIES = ""
    version = active_version()
    assert not list(signs.doubts(version, version, lambda *_, **__: None))
    assert not Embedding.objects.exists(), "Run scripts/embed-examples."


def test_a_version_whose_file_is_lost_holds_up_no_other_and_its_card_says_why(service):
    version = service.train(0)
    del service.files[version.file.name]
    signs.run(version)
    assert version not in signs.untested()
    assert "could not be tested. The model file is missing" in card(version)


def test_a_candidate_that_is_clearly_more_sensitive_is_left_to_a_person(service):
    steady = service.train(0)
    assert gate.activate_if_good(steady, None).passed
    swayed = service.train(0)
    model = service.files[swayed.file.name]
    finds = model.finds
    model.finds = lambda text, name: not text.startswith("phone") and finds(text, name)

    verdict = gate.activate_if_good(swayed, None)
    assert (verdict.outcome, ModelVersion.objects.active()) == ("undecided", steady)
    said = "typed in phone spelling, its first area changed for 75 of 100 model-written stories"
    assert f"{said}, against 0." in verdict.explanation

    gate.override(swayed, None, "Nobody writes to us by phone.")
    assert gate.activate_if_good(service.train(0), None).passed


def test_results_for_other_stories_are_not_compared(service, settings):
    first = service.train(0)
    assert gate.activate_if_good(first, None).passed
    second = service.train(0)
    assert gate.activate_if_good(second, None).passed
    settings.SIGN_STORIES = settings.SIGN_STORIES.with_name("one.jsonl")
    settings.SIGN_STORIES.write_text(json.dumps(dict.fromkeys(WORDINGS, story(1))))
    assert gate.activate_if_good(service.train(0), None).passed
    for version, stories in (first, 100), (second, 1):
        version.refresh_from_db()
        assert len(version.signs["in_scope"]) == stories
