"""Training a model version on today's labels, and recording what went into it or was withdrawn."""

import hashlib
import platform
import shutil
import time
import uuid
from collections.abc import Collection, Sequence
from functools import cache
from importlib import metadata
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count, F
from django.utils import timezone

from triage.areas.models import NO_DEFAULT, Area
from triage.core.batches import batched
from triage.core.database import named_lock
from triage.core.errors import Refused
from triage.core.files import atomic_write
from triage.core.progress import Progress, silent
from triage.intake.models import Group
from triage.learning import companions, storage
from triage.learning.data import (
    Labelled,
    example_check,
    memberships,
    unlabelled_texts,
)
from triage.learning.embeddings import StoredEmbeddings
from triage.learning.evaluation import evaluate, predict_unseen, store_predictions
from triage.learning.models import Embedding, ModelVersion, Prediction
from triage.nlp import debiasing, recipes
from triage.nlp.interface import TrainingData, Workspace

LIBRARIES = ("legal-triage", "torch", "transformers", "tokenizers", "onnxruntime", "numpy")
KEEP_CHECKPOINTS = 7 * 24 * 3600


def train(version: ModelVersion, progress: Progress = silent) -> None:
    """Train, evaluate and store `version`. A run that was killed carries on from its checkpoint."""
    areas = list(Area.objects.current())
    if not areas:
        raise Refused("There are no areas of law. Add some first.")
    debiased = version.settings.get("debias", debiasing.PLAIN) != debiasing.PLAIN
    if debiased and version.recipe != ModelVersion.Recipe.FAST:
        raise Refused(debiasing.FAST_ONLY)
    progress("Gathering labels", 0, 0)
    multilingual = recipes.is_multilingual(recipe_settings(version))
    agreed = Labelled.none(areas) if version.day_one else Labelled.load(areas, multilingual)
    labelled = agreed if version.day_one else agreed.with_decisions()
    unlabelled = {} if version.day_one else unlabelled_texts(multilingual)
    checkpoints = _checkpoint_folder(version)
    rows = _freeze(labelled, version.scheme, checkpoints / "labels.npz")
    data = labelled.training_data(version.scheme, rows, list(unlabelled))
    request_ids = [labelled.request_ids[row] for row in rows]
    if debiased:
        groups = list(Group.objects.filter(retired=False, approved=True))
        data.members = memberships(np.array(request_ids), groups)
    owners = unlabelled | dict(zip(labelled.texts, labelled.request_ids, strict=True))
    workspace = Workspace(StoredEmbeddings(owners), progress, checkpoints)
    trained = recipes.train(version.recipe, data, recipe_settings(version), workspace)

    progress("Saving the model", 0, 0)
    trained.held_out[list(map(example_check(areas), data.texts))] = np.nan
    decided = sum(row >= len(agreed.texts) for row in rows)
    left_out = len(agreed.texts) - len(rows) + decided
    # These teach the companion alone. They count as learned, so withdrawing one marks the version.
    foreign = [pk for pk, readable in labelled.foreign.items() if readable and not multilingual]
    counts = {"left_out": left_out, "staff_decisions": decided, "other_languages": len(foreign)}
    file = storage.store(_new_file_name(version), version.recipe, trained.model)
    with transaction.atomic():
        # Of two runs of one version, only the first to get here counts.
        first = ModelVersion.objects.filter(pk=version.pk, trained_at=None).update(
            trained_at=timezone.now(),
            file=file,
            area_ids=[area.pk for area in areas],
            areas_digest=areas_digest(areas),
            labelled=len(rows) + len(foreign),
            data=_describe(data) | counts | {"multilingual": multilingual},
            record=trained.record,
            libraries=_libraries(),
        )
        if first:
            store_predictions(version, request_ids, trained.held_out, learned=True)
            store_predictions(version, foreign, np.full((len(foreign), 1), np.nan), learned=True)
            _mark_withdrawn_during_training(version, len(rows) + len(foreign))
    if not first:
        default_storage.delete(file)
    version.refresh_from_db()
    finish(version, progress)


def finish(version: ModelVersion, progress: Progress) -> None:
    """Tidy up after a stored version, and test it. Its worker may have died in between."""
    checkpoints = _checkpoint_folder(version)
    for note in checkpoints.glob("*.writing"):
        if (name := f"models/{note.stem}") != version.file.name:
            default_storage.delete(name)
    shutil.rmtree(checkpoints, ignore_errors=True)
    if not version.day_one:  # A story may be waiting for that one. Its report tests it.
        predict_unseen(version, progress)
        evaluate(version)
    companions.prepare(version, progress)


def train_now(version: ModelVersion, progress: Progress) -> ModelVersion:
    """Train an unsaved version with no job to resume it. A run that fails leaves nothing."""
    version.save()
    try:
        train(version, progress)
    finally:
        if version.trained_at is None:
            shutil.rmtree(_checkpoint_folder(version))
            ModelVersion.objects.filter(pk=version.pk, trained_at=None).delete()
    return version


def day_one_model(areas: Sequence[Area], progress: Progress = silent) -> ModelVersion:
    """The day-one model of today's areas, which is made if there is none."""
    made = ModelVersion.objects.trained().filter(day_one=True, areas_digest=areas_digest(areas))
    if found := made.first():
        return found
    with named_lock("day_one"):
        # Left by a process that was killed while it held this lock.
        ModelVersion.objects.filter(day_one=True, trained_at=None).delete()
        return made.first() or train_now(ModelVersion(day_one=True), progress)


@transaction.atomic
def withdraw(request_ids: Collection[int]) -> None:
    """Mark the versions that learned from these requests, and drop what was kept of them.

    Call it before deleting a request. Calling it again marks nothing twice.
    """
    for batch in batched(request_ids):
        predictions = Prediction.objects.filter(request__in=batch)
        learners = predictions.filter(learned=True).values_list("version").annotate(n=Count("pk"))
        for version, count in learners:
            ModelVersion.objects.filter(pk=version).update(withdrawn=F("withdrawn") + count)
        predictions.delete()
        Embedding.objects.filter(request__in=batch).delete()


def _mark_withdrawn_during_training(version: ModelVersion, learned_from: int) -> None:
    """A run can outlast the consent of some of its stories, or the stories themselves."""
    unconsented = version.predictions.filter(request__consent=False)
    withdraw(list(unconsented.values_list("request", flat=True)))
    if gone := learned_from - version.predictions.count():
        ModelVersion.objects.filter(pk=version.pk).update(withdrawn=gone)


def recipe_settings(version: ModelVersion) -> dict[str, Any]:
    chosen = version.recipe == ModelVersion.Recipe.FAST and settings.ENCODER
    return ({"encoder": settings.ENCODER} if chosen else {}) | version.settings


def areas_digest(areas: Sequence[Area]) -> str:
    """Changes whenever anything that a day-one model is made from does."""
    specs = [(area.pk, area.spec) for area in areas]
    return hashlib.sha256(repr((specs, _shipped_digest())).encode()).hexdigest()


@cache
def _shipped_digest() -> str:
    digest, folder = hashlib.sha256(), Path(str(files("triage.nlp")), "fast", "weights")
    for file in sorted(folder.glob("*.safetensors")):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _checkpoint_folder(version: ModelVersion) -> Path:
    """This run's folder. Those that abandoned runs left behind go after a week."""
    folder = settings.HOME / "checkpoints" / f"{version.pk}-{version.created_at:%Y%m%d%H%M%S%f}"
    folder.mkdir(parents=True, exist_ok=True)
    for other in folder.parent.iterdir():
        if other != folder and time.time() - other.stat().st_mtime > KEEP_CHECKPOINTS:
            shutil.rmtree(other, ignore_errors=True)
    return folder


def _new_file_name(version: ModelVersion) -> str:
    """The name is noted first, so that the next attempt can delete what a killed one left."""
    name = f"{uuid.uuid4().hex}.zip"
    (_checkpoint_folder(version) / f"{name}.writing").touch()
    return f"models/{name}"


def _freeze(labelled: Labelled, scheme: str, path: Path) -> list[int]:
    """The rows to learn from. A resumed run gets its first attempt's rows and labels back.

    Labels keep arriving, and a checkpoint is good only for the data that it was made from. If a
    text has been withdrawn since, the run starts again without it.
    """
    area_ids = [area.pk for area in labelled.areas]
    row_of = {request_id: row for row, request_id in enumerate(labelled.request_ids)}
    if path.exists():
        with np.load(path) as frozen:
            rows = [row_of.get(request_id, -1) for request_id in frozen["requests"].tolist()]
            if -1 not in rows and frozen["areas"].tolist() == area_ids:
                labelled.targets[scheme][rows] = frozen["targets"]
                return rows
    rows = labelled.judged(scheme)
    requests = [labelled.request_ids[row] for row in rows]
    with atomic_write(path) as file:
        np.savez(file, areas=area_ids, requests=requests, targets=labelled.targets[scheme][rows])
    return rows


def _describe(data: TrainingData) -> dict[str, Any]:
    digest = hashlib.sha256(data.targets.tobytes())
    for text in data.texts:
        digest.update(text.encode() + b"\0")
    if data.passages:
        digest.update(repr(data.passages).encode())
    groups = 0 if data.members is None else int(debiasing.large_enough(data.members).sum())
    return {
        "groups_debiased": groups,
        "judged_cells": int((~np.isnan(data.targets)).sum()),
        "examples": sum(len(area.examples) for area in data.areas),
        "default_areas": sum(area.default != NO_DEFAULT for area in data.areas),
        "passages": sum(map(len, data.passages)),
        "digest": digest.hexdigest(),
    }


def _libraries() -> dict[str, str]:
    found = (package for name in LIBRARIES for package in metadata.distributions(name=name))
    return {"python": platform.python_version()} | {p.name: p.version for p in found}
