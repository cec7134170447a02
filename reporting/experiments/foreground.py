"""Running an experiment in a command, with no server or worker."""

import time
import uuid
from dataclasses import dataclass
from typing import Any

import django
from django.utils import timezone
from joblib import Parallel, cpu_count, delayed

from reporting.experiments import frozen, running, tasks
from reporting.experiments.models import Experiment
from triage.core.errors import Refused
from triage.core.progress import Progress, silent
from triage.jobs.models import HEARTBEAT
from triage.learning.models import ModelVersion


@dataclass
class Heartbeat:
    """A `Progress` that shows pages that a command has the experiment, until it is taken away."""

    experiment_id: int
    claim: str
    shown: Progress = silent
    beaten_at: float = -float("inf")

    def __call__(self, stage: str, done: int, total: int, **detail: Any) -> None:
        self.shown(stage, done, total, **detail)
        if time.monotonic() - self.beaten_at >= HEARTBEAT.total_seconds():
            self.beaten_at = time.monotonic()
            held = Experiment.objects.filter(pk=self.experiment_id, claim=self.claim)
            if not held.update(heartbeat_at=timezone.now()):
                raise Refused("The experiment was stopped, or carried on somewhere else.")


def run_here(experiment: Experiment, progress: Progress, processes: int | None = None) -> None:
    """Take the experiment over from anyone who has it, and run its missing folds."""
    tasks.stop(experiment)
    experiment.jobs.clear()
    claim = uuid.uuid4().hex
    experiment.row.update(claim=claim, heartbeat_at=timezone.now())
    try:
        running.prepare(experiment, Heartbeat(experiment.pk, claim, progress))
        _run_folds(experiment, claim, progress, processes)
        running.update_results(experiment)
    finally:
        frozen.forget()
        experiment.row.filter(claim=claim).update(claim="", heartbeat_at=None)


def _run_folds(
    experiment: Experiment, claim: str, progress: Progress, processes: int | None
) -> None:
    missing, total = experiment.missing(), experiment.total
    if experiment.recipe == ModelVersion.Recipe.BERT:
        # One fine-tuning run fills the GPU or all the cores, and is long enough to show.
        for number in missing:
            shown = _titled(f"Fold {number + 1} of {total}", progress)
            running.run_fold(experiment, number, Heartbeat(experiment.pk, claim, shown))
        return
    parallel = Parallel(
        n_jobs=max(1, min(processes or cpu_count(), len(missing))),
        return_as="generator_unordered",
        batch_size=1,
        pre_dispatch="n_jobs",
        initializer=django.setup,
        # If the command is killed outright, this is how long its processes outlive it.
        idle_worker_timeout=20,
    )
    calls = (delayed(_run_fold)(experiment.pk, number, claim) for number in missing)
    for done, _ in enumerate(parallel(calls), start=total - len(missing) + 1):
        progress("Folds", done, total)


def _run_fold(experiment_id: int, number: int, claim: str) -> None:
    experiment = Experiment.objects.get(pk=experiment_id)
    running.run_fold(experiment, number, Heartbeat(experiment_id, claim))


def _titled(title: str, progress: Progress) -> Progress:
    def report(stage: str, done: int, total: int, **detail: Any) -> None:
        progress(f"{title}. {stage}", done, total, **detail)

    return report
