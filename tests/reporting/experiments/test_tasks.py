from threading import Event

import pytest
from django.utils import timezone

from reporting.experiments import dataset, execution, results, tasks
from reporting.experiments.models import DatasetEntry, Experiment, Fold
from triage.core.errors import Refused
from triage.core.progress import silent
from triage.intake.models import Request
from triage.jobs.models import PRESUMED_DEAD, Job, Queue, State
from triage.jobs.registry import retry
from triage.jobs.runs import run
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.models import Embedding


def fold_jobs():
    return Job.objects.filter(task=tasks.fold.name).order_by("pk")


def now(experiment):
    return Experiment.objects.get(pk=experiment.pk)


@pytest.fixture
def prepared(labelled, new_experiment, run_jobs):
    experiment = new_experiment()
    tasks.start(experiment)
    run_jobs(tasks.prepare)
    return now(experiment)


def test_each_fold_is_a_job_that_embeds_nothing_and_fits_identical_labels_once(
    prepared, run_jobs, fits, monkeypatch
):
    assert Embedding.objects.filter(request__isnull=False).count() >= 36
    embedded = []
    monkeypatch.setattr(StoredEmbeddings, "put", lambda _, key, texts, values: embedded.append(key))
    assert [job.queue for job in fold_jobs()] == [Queue.TRAINING] * 6
    run_jobs(tasks.fold)
    experiment = now(prepared)
    assert (experiment.status, len(fits), embedded) == ("finished", 6, [])
    majority, *others = results.rows(experiment)
    assert majority.figures[-1].value > 0.8
    assert [row.verdict for row in others] == ["the same"] * 2 + ["worse"] * 4
    assert not DatasetEntry.objects.exists()
    assert not dataset._cache


def test_a_stopped_experiment_carries_on_to_the_result_of_an_unbroken_one(
    prepared, new_experiment, run_jobs, fits
):
    for job in fold_jobs()[3:5]:
        run(job.pk)
    tasks.stop(prepared)
    run_jobs(tasks.fold)
    assert (now(prepared).status, prepared.missing()) == ("stopped", [0, 1, 2, 5])
    tasks.start(prepared)
    tasks.start(prepared)
    run_jobs(tasks.prepare)
    fits.clear()
    run_jobs(tasks.fold)
    assert len(fits) == 4
    unbroken = new_experiment()
    tasks.run_in_foreground(unbroken, silent, processes=1)
    assert now(prepared).results == unbroken.results != []


def test_two_workers_on_one_fold_store_one_result(prepared):
    def other_worker_finishes_first(*_, **__):
        execution.run_fold(prepared, 0, silent)

    execution.run_fold(prepared, 0, other_worker_finishes_first)
    assert Fold.objects.count() == 1


def test_preparing_again_after_a_lost_worker_queues_no_fold_twice(prepared, run_jobs):
    Job.objects.filter(task=tasks.prepare.name).update(state=State.QUEUED)
    run_jobs(tasks.prepare)
    assert fold_jobs().count() == 6


def test_a_request_withdrawn_midway_is_not_learned_from_or_scored(
    prepared, labelled, run_jobs, fits
):
    for job in fold_jobs()[:3]:
        run(job.pk)
    Request.objects.filter(pk=labelled[0].pk).update(consent=False)
    fits.clear()
    run_jobs(tasks.fold)
    assert [labelled[0].text in data.texts for data in fits] == [False] * 3
    assert now(prepared).results[0]["texts"] == 35


def test_a_failing_fold_stops_the_others(prepared, run_jobs):
    Request.objects.all().delete()
    run_jobs(tasks.fold)
    assert [job.state for job in fold_jobs()] == [State.FAILED] + [State.CANCELLED] * 5
    assert "erased or withdrawn" in fold_jobs()[0].error
    assert now(prepared).status == "failed"


def test_a_worker_that_shuts_down_leaves_every_fold_waiting(prepared, monkeypatch):
    stopping = Event()
    stopping.set()
    monkeypatch.setattr("triage.jobs.runs.stopping", stopping)
    run(fold_jobs()[0].pk)
    assert [job.state for job in fold_jobs()] == [State.QUEUED] * 6


def test_a_command_takes_over_from_the_workers_and_a_page_can_stop_it(prepared):
    seen = []

    def stop_after_a_fold(stage, *_, **__):
        if stage == "Folds":
            seen.append(now(prepared).status)
            tasks.stop(prepared)

    with pytest.raises(Refused, match="was stopped"):
        tasks.run_in_foreground(prepared, stop_after_a_fold, processes=1)
    assert not fold_jobs().open().exists()
    assert (seen, now(prepared).status, Fold.objects.count()) == (["running"], "stopped", 1)


def test_a_command_holds_one_job_that_no_worker_can_take(prepared, admin, client_for):
    seen = set()

    def look(stage, *_, **__):
        job = prepared.jobs.get()
        page = client_for(admin).get(prepared.get_absolute_url()).text
        seen.add((job.state, run(job.pk), "A command is running it" in page))

    tasks.run_in_foreground(prepared, look, processes=1)
    assert seen == {(State.RUNNING, False, True)}
    assert (prepared.jobs.get().state, now(prepared).status) == (State.DONE, "finished")


def test_an_interrupted_command_shows_as_stopped_at_once(prepared):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tasks.run_in_foreground(prepared, interrupt, processes=1)
    assert (prepared.jobs.get().state, now(prepared).status) == (State.CANCELLED, "stopped")


def test_a_command_that_fails_leaves_its_cause(prepared):
    Request.objects.all().delete()
    with pytest.raises(Refused, match="erased or withdrawn"):
        tasks.run_in_foreground(prepared, silent, processes=1)
    assert now(prepared).status == "failed"
    assert "erased or withdrawn" in prepared.jobs.get().error


def test_a_suspended_command_stops_once_the_workers_have_carried_on(prepared, run_jobs):
    def sleep_through_a_restart(stage, *_, **__):
        if stage == "Folds":
            prepared.jobs.update(heartbeat_at=timezone.now() - PRESUMED_DEAD)
            tasks.start(prepared)

    with pytest.raises(Refused, match="carried on somewhere else"):
        tasks.run_in_foreground(prepared, sleep_through_a_restart, processes=1)
    run_jobs(tasks.prepare, tasks.fold)
    assert now(prepared).status == "finished"


def test_retrying_a_commands_job_hands_the_experiment_to_the_workers(prepared, run_jobs):
    with pytest.raises(Refused, match="was stopped"):
        tasks.run_in_foreground(prepared, lambda *_, **__: tasks.stop(prepared), processes=1)
    retry(prepared.jobs.get())
    assert now(prepared).status == "running"
    run_jobs(tasks.prepare, tasks.fold)
    assert now(prepared).status == "finished"
