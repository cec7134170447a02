from collections.abc import Callable

from django.core.cache import caches

from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.jobs.models import Queue
from triage.jobs.registry import task
from triage.service.privacy import consent, erasure
from triage.service.privacy.models import Retention, Sweep

RECHECK_SECONDS = 600


def _now_and_then(question: Callable[[], object]) -> Callable[[], bool]:
    """Workers ask every few seconds, which is too often for a question that reads many rows."""
    return lambda: caches["process"].add(question.__name__, 1, RECHECK_SECONDS) and bool(question())


def _any_expired() -> bool:
    return Retention.load().expired().exists()


@task(
    "privacy.erase_expired",
    "Erase requests past the retention period",
    Queue.BACKGROUND,
    due=_now_and_then(_any_expired),
)
def erase_expired(progress: Progress) -> None:
    expired = Retention.load().expired()
    erasure.erase(expired, None, detail="Erased after the retention period", progress=progress)


@task(
    "privacy.sweep",
    "Clear the traces of erased requests",
    Queue.BACKGROUND,
    due=lambda: Sweep.objects.exists(),
)
def sweep(progress: Progress) -> None:
    if not erasure.sweep():
        raise Refused(
            "The database's files could not be cleared yet. A long read, such as a backup, or a "
            "full disk is in the way. This will be tried again."
        )


@task(
    "privacy.delete_checkpoints",
    "Delete checkpoints of removed stories",
    Queue.TRAINING,
    due=_now_and_then(consent.spoiled),
)
def delete_checkpoints(progress: Progress) -> None:
    """For a training machine with a data folder of its own, and for runs that have since died."""
    consent.delete_spoiled()
