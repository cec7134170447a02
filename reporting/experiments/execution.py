"""The work of an experiment, whether a worker or a command does it. Each step is safe to repeat."""

import io
import time
from typing import Any

import django
import numpy as np
from joblib import Parallel, cpu_count, delayed

from reporting.experiments import dataset, results
from reporting.experiments.models import Experiment, Fold
from triage.core.progress import Progress, titled
from triage.jobs.runs import Run
from triage.learning.models import ModelVersion
from triage.nlp import recipes
from triage.nlp.evaluation.crossvalidation import MAJORITY, Arm, score_fold
from triage.nlp.interface import Workspace


def prepare(experiment: Experiment, progress: Progress) -> None:
    """Freeze the data and embed it, so that no fold has to."""
    if not experiment.levels:
        progress("Gathering the labelled texts", 0, 0)
        dataset.freeze(experiment)
    if experiment.recipe == ModelVersion.Recipe.FAST and experiment.missing():
        data = dataset.load(experiment)
        everything = np.ones(len(data.entry_ids), bool)
        # Only the recipe knows what it embeds, so let it train once at each level.
        for level in data.corpus.levels:
            training, _ = data.corpus.training_data(Arm(MAJORITY, level), everything)
            workspace = Workspace(data.cache, progress)
            recipes.train(
                experiment.recipe, training, experiment.settings, workspace, evaluate=False
            )
        dataset.clear_cache()


def run_fold(experiment: Experiment, number: int, progress: Progress) -> None:
    """Score one fold and store the result, unless it is already stored."""
    if experiment.finished_folds.filter(number=number).exists():
        return
    began = time.process_time()
    progress("Reading the frozen data", 0, 0)
    data = dataset.load(experiment)
    run, fold = divmod(number, experiment.folds)
    test = data.folds[:, run] == fold
    seed = int(np.random.SeedSequence([experiment.seed, number]).generate_state(1)[0])
    settings, workspace = experiment.settings | {"seed": seed}, Workspace(data.cache, progress)
    outcomes = score_fold(
        data.corpus, experiment.arms, test, experiment.recipe, settings, workspace
    )
    packed = io.BytesIO()
    np.savez_compressed(packed, entry_ids=data.entry_ids[test], outcomes=outcomes)
    seconds = time.process_time() - began
    row = Fold(
        experiment=experiment, number=number, cpu_seconds=seconds, outcomes=packed.getvalue()
    )
    Fold.objects.bulk_create([row], ignore_conflicts=True)


def run_all(experiment: Experiment, run: Run, shown: Progress, processes: int | None) -> None:
    """Take every step that is left, on this machine. Progress goes to both `run` and `shown`."""

    def progress(stage: str, done: int, total: int, **detail: Any) -> None:
        shown(stage, done, total, **detail)
        run(stage, done, total, **detail)

    try:
        prepare(experiment, progress)
        if experiment.recipe == ModelVersion.Recipe.BERT:
            # One fine-tuning run fills the GPU or all the cores, and is long enough to show.
            for number in experiment.missing():
                _run_titled(experiment, number, progress)
        else:
            _run_in_parallel(experiment, run, progress, processes or cpu_count())
        results.update(experiment)
    finally:
        dataset.clear_cache()


def _run_in_parallel(experiment: Experiment, run: Run, progress: Progress, processes: int) -> None:
    """Each process reports to its own copy of `run`, and so stops when the claim is lost."""
    missing, total = experiment.missing(), experiment.total
    parallel = Parallel(
        n_jobs=max(1, min(processes, len(missing))),
        return_as="generator_unordered",
        batch_size=1,
        pre_dispatch="n_jobs",
        initializer=django.setup,
        # If the command is killed outright, this is how long its processes outlive it.
        idle_worker_timeout=20,
    )
    calls = (delayed(_run_titled)(experiment, number, run) for number in missing)
    for done, _ in enumerate(parallel(calls), start=total - len(missing) + 1):
        progress("Folds", done, total)


def _run_titled(experiment: Experiment, number: int, progress: Progress) -> None:
    run_fold(experiment, number, titled(f"Fold {number + 1} of {experiment.total}", progress))
