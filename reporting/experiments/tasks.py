"""An experiment's jobs: on the workers one to prepare it and one a fold, and in a command one."""

from django.db import transaction

from reporting.experiments.models import Experiment, Status
from triage.accounts.models import User
from triage.core.database import OUTAGE
from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.jobs.models import Job, Queue, State
from triage.jobs.registry import task
from triage.jobs.runs import ForegroundRun, Stopped, cancel_foreground


@transaction.atomic
def start(experiment: Experiment, by: User | None = None) -> None:
    """Hand a new or stopped experiment to the workers. Finished folds are not run again."""
    if _locked(experiment.pk).status in (Status.STOPPED, Status.FAILED):
        stop(experiment)  # A command that is presumed dead may only be suspended.
        experiment.jobs.set([prepare.start(by, experiment_id=experiment.pk)])


def run_in_foreground(
    experiment: Experiment, progress: Progress, processes: int | None = None
) -> None:
    """Take the experiment over from whoever has it, and finish it with no server or worker."""
    from reporting.experiments import execution

    with transaction.atomic():
        stop(experiment)
        run = ForegroundRun(prepare, "Run an experiment", experiment_id=experiment.pk)
        experiment.jobs.set([run.job_id])
    try:
        with run.held():
            execution.run_all(experiment, run, progress, processes)
    except Stopped:
        raise Refused("The experiment was stopped, or carried on somewhere else.") from None


@transaction.atomic
def stop(experiment: Experiment) -> None:
    """Stop whoever is running it. Finished folds are kept."""
    jobs = Job.objects.filter(pk__in=_locked(experiment.pk).jobs.values("pk"))
    cancel_foreground(jobs)
    jobs.cancel()


@task("experiments.prepare", "Prepare an experiment", Queue.TRAINING)
def prepare(progress: Progress, experiment_id: int) -> None:
    from reporting.experiments import execution, results

    execution.prepare(Experiment.objects.get(pk=experiment_id), progress)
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
        results.update(experiment)


@task("experiments.fold", "Run a fold of an experiment", Queue.TRAINING, last=True)
def fold(progress: Progress, experiment_id: int, number: int) -> None:
    from reporting.experiments import dataset, execution, results

    experiment = Experiment.objects.get(pk=experiment_id)
    waiting = Job.objects.filter(pk__in=experiment.jobs.values("pk"), state=State.QUEUED)
    try:
        execution.run_fold(experiment, number, progress)
    except OUTAGE:
        raise  # No fault of the fold's, which will be tried again.
    except Exception:
        # The other folds would most likely fail in the same way, each after its own wait.
        waiting.cancel()
        raise
    finally:
        if not waiting.exists():
            dataset.clear_cache()
    if not experiment.missing():
        results.update(experiment)


def _locked(experiment_id: int) -> Experiment:
    return Experiment.objects.select_for_update().get(pk=experiment_id)
