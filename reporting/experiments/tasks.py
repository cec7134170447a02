"""Running an experiment on the training workers: one job prepares it, then one runs each fold."""

from django.db import transaction

from reporting.experiments.models import Experiment, Status
from triage.accounts.models import User
from triage.core.database import OUTAGE
from triage.core.progress import Progress
from triage.jobs.models import Job, Queue, State
from triage.jobs.registry import task


@transaction.atomic
def start(experiment: Experiment, by: User | None = None) -> None:
    """Hand a new or stopped experiment to the workers. Finished folds are not run again."""
    if _locked(experiment.pk).status in (Status.STOPPED, Status.FAILED):
        experiment.row.update(claim="", heartbeat_at=None)
        experiment.jobs.set([prepare.start(by, experiment_id=experiment.pk)])


@transaction.atomic
def stop(experiment: Experiment) -> None:
    """Stop whoever is running it. Finished folds are kept."""
    experiment.row.update(claim="", heartbeat_at=None)
    Job.objects.filter(pk__in=experiment.jobs.values("pk")).cancel()


@task("experiments.prepare", "Prepare an experiment", Queue.TRAINING)
def prepare(progress: Progress, experiment_id: int) -> None:
    from reporting.experiments import running

    running.prepare(Experiment.objects.get(pk=experiment_id), progress)
    with transaction.atomic():
        # With the row locked, a cancel either lands here or sees the folds' jobs.
        experiment = _locked(experiment_id)
        progress("Sharing out the folds", 0, 0)
        queued = {job.arguments.get("number") for job in experiment.jobs.all() if job.is_open}
        missing = experiment.missing()
        jobs = [
            fold.start(experiment.created_by, experiment_id=experiment_id, number=number)
            for number in missing
            if number not in queued
        ]
        experiment.jobs.add(*jobs)
    if not missing:
        running.update_results(experiment)


@task("experiments.fold", "Run a fold of an experiment", Queue.TRAINING, last=True)
def fold(progress: Progress, experiment_id: int, number: int) -> None:
    from reporting.experiments import frozen, running

    experiment = Experiment.objects.get(pk=experiment_id)
    waiting = Job.objects.filter(pk__in=experiment.jobs.values("pk"), state=State.QUEUED)
    try:
        running.run_fold(experiment, number, progress)
    except OUTAGE:
        raise  # No fault of the fold's, which will be tried again.
    except Exception:
        # The other folds would most likely fail in the same way, each after its own wait.
        waiting.cancel()
        raise
    finally:
        if not waiting.exists():
            frozen.forget()
    if not experiment.missing():
        running.update_results(experiment)


def _locked(experiment_id: int) -> Experiment:
    return Experiment.objects.select_for_update().get(pk=experiment_id)
