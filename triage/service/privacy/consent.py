"""What follows when consent is withdrawn: all that was learned from the story goes."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from django.conf import settings
from django.db.models import Q

from annotation.models import Text
from annotation.tally import lock_texts
from reporting import reports
from reporting.experiments.models import DatasetEntry
from triage.core.batches import batched
from triage.intake.models import Labels, Removal, Request
from triage.jobs.models import State
from triage.learning import training
from triage.learning.models import Decision, ModelVersion
from triage.service.privacy import ledger

# A command has no job to say whether it is alive, but it keeps writing checkpoints.
_IDLE_SECONDS = 24 * 3600


def withdrawn(request_id: int, **_: Any) -> None:
    """Receives `consent_withdrawn`, inside its transaction."""
    unlearn([request_id])
    ledger.record(Removal.Kind.WITHDRAWN, Request.objects.filter(pk=request_id))
    delete_spoiled()


def unlearn(request_ids: Sequence[int]) -> None:
    """Delete all that annotation, training and reports made of up to 500 requests."""
    # An annotator who is submitting holds this lock, and would write the labels back.
    lock_texts(request_ids)
    reports.forget(request_ids)
    training.withdraw(request_ids)
    for table in Text, Labels, Decision, DatasetEntry:
        table._default_manager.filter(request__in=request_ids).delete()


def spoiled() -> list[Path]:
    """Those on this machine. A run in progress keeps its own, and deletes it when it ends."""
    files = Path(settings.HOME, "checkpoints").glob("*/labels.npz")
    return [file.parent for file in files if _abandoned_and_spoiled(file)]


def delete_spoiled() -> None:
    """Nothing is lost: a run that resumes without one of its texts starts again anyway."""
    for folder in spoiled():
        shutil.rmtree(folder, ignore_errors=True)


def _abandoned_and_spoiled(file: Path) -> bool:
    import numpy as np

    try:
        if _in_progress(file.parent):
            return False
        with np.load(file) as frozen:
            named = frozen["requests"].tolist()
    except FileNotFoundError:
        return False
    except (ValueError, EOFError, BadZipFile):
        return True
    consenting = Request.objects.filter(consent=True)
    return any(consenting.filter(pk__in=ids).count() < len(ids) for ids in batched(named))


def _in_progress(folder: Path) -> bool:
    running = Q(job__state=State.RUNNING)
    if time.time() - folder.stat().st_mtime < _IDLE_SECONDS:
        running |= Q(job=None)
    version = int(folder.name.partition("-")[0])
    return ModelVersion.objects.filter(running, pk=version, trained_at=None).exists()
