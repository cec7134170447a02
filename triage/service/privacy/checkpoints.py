"""Training checkpoints that were made from a story that may no longer be used."""

import shutil
import time
from pathlib import Path
from zipfile import BadZipFile

from django.conf import settings
from django.db.models import Q

from triage.core.batches import batched
from triage.intake.models import Request
from triage.jobs.models import State
from triage.learning.models import ModelVersion

# A command has no job to say whether it is alive, but it keeps writing checkpoints.
_IDLE_SECONDS = 24 * 3600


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
