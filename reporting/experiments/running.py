"""The work of an experiment, whether a worker or a command does it. Each step is safe to repeat."""

import io
import time
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
from django.db import transaction

from reporting.experiments import frozen
from reporting.experiments.freezing import freeze
from reporting.experiments.models import Experiment, Fold
from triage.core.progress import Progress
from triage.learning.models import ModelVersion
from triage.nlp import recipes
from triage.nlp.evaluation.crossvalidation import MAJORITY, Arm, score_fold
from triage.nlp.evaluation.metrics import Numbers
from triage.nlp.evaluation.pooling import pool
from triage.nlp.interface import Workspace


def prepare(experiment: Experiment, progress: Progress) -> None:
    """Freeze the data and embed it, so that no fold has to."""
    if not experiment.levels:
        progress("Gathering the labelled texts", 0, 0)
        freeze(experiment)
    if experiment.recipe == ModelVersion.Recipe.FAST and experiment.missing():
        data = frozen.load(experiment)
        everything = np.ones(len(data.entry_ids), bool)
        # Only the recipe knows what it embeds, so let it train once at each level.
        for level in data.corpus.levels:
            training, _ = data.corpus.training_data(Arm(MAJORITY, level), everything)
            workspace = Workspace(data.cache, progress)
            recipes.train(
                experiment.recipe, training, experiment.settings, workspace, evaluate=False
            )
        frozen.forget()


def run_fold(experiment: Experiment, number: int, progress: Progress) -> None:
    """Score one fold and store the result, unless it is already stored."""
    if experiment.finished_folds.filter(number=number).exists():
        return
    began = time.process_time()
    progress("Reading the frozen data", 0, 0)
    data = frozen.load(experiment)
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


def update_results(experiment: Experiment) -> None:
    """Bring `results` up to the folds that have finished. After the last, drop the frozen data."""
    fold_ids = list(experiment.finished_folds.values_list("pk", flat=True))
    experiment.refresh_from_db()
    if len(fold_ids) <= experiment.results_folds:
        return
    entries = experiment.entries.usable().order_by("pk").values_list("pk", "family")
    entry_ids, families = np.array(entries, np.int64).reshape(-1, 2).T
    results = pool(experiment.arms, families, _outcomes(fold_ids, entry_ids))
    with transaction.atomic():
        stored = experiment.row.filter(results_folds__lt=len(fold_ids)).update(
            results=[asdict(result) for result in results], results_folds=len(fold_ids)
        )
        if stored and len(fold_ids) == experiment.total:
            experiment.entries.all().delete()
            experiment.finished_folds.update(outcomes=b"")
    experiment.refresh_from_db()


def _outcomes(fold_ids: list[int], entry_ids: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
    """Each fold's outcomes for the entries that remain, with their places in `entry_ids`."""
    # Another process may have finished the experiment, and emptied its folds, in the meantime.
    folds = Fold.objects.filter(pk__in=fold_ids).exclude(outcomes=b"").order_by("number")
    for packed in folds.values_list("outcomes", flat=True):
        fold = np.load(io.BytesIO(packed))
        _, rows, kept = np.intersect1d(entry_ids, fold["entry_ids"], return_indices=True)
        yield rows, fold["outcomes"][kept]
