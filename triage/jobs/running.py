"""Running one job: claim it, report on it, and end it exactly once."""

import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import F
from django.db.models.functions import Coalesce
from django.utils import timezone

from triage.core.database import OUTAGE, retry_during_outage
from triage.core.errors import ModelError, Refused
from triage.jobs.models import MAX_ATTEMPTS, Job, JobQuerySet, State
from triage.jobs.registry import TASKS, Continue, send

logger = logging.getLogger(__name__)

REPORT_EVERY = 0.5

# The runs in this process, for which its heartbeat speaks.
current: set["Run"] = set()
# Set when the worker is asked to stop, so that a long job goes back to its queue.
stopping = threading.Event()
# A worker runs one job at a time, whether a message or its own housekeeping found it.
busy = threading.Lock()


class Stopped(BaseException):
    """The job was cancelled or given to another worker. Tasks must let this pass."""


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


class Run:
    """One attempt at a job. Tasks receive it as their `Progress`."""

    def __init__(self, job_id: int) -> None:
        self.job_id = job_id
        self.claim = uuid.uuid4().hex
        self._reported_at = 0.0
        self._latest: dict[str, Any] = {}
        self._detail: dict[str, Any] = {}

    @property
    def row(self) -> JobQuerySet:
        """The job for as long as this run holds it, so that a superseded run changes nothing."""
        return Job.objects.filter(pk=self.job_id, claim=self.claim, state=State.RUNNING)

    def __call__(self, stage: str, done: int, total: int, **detail: Any) -> None:
        if stopping.is_set():
            raise Continue
        new_stage = stage != self._latest.get("stage")
        self._detail.update(detail)
        self._latest = {"stage": stage, "done": done, "total": total, "detail": self._detail}
        if new_stage or time.monotonic() - self._reported_at >= REPORT_EVERY:
            self._reported_at = time.monotonic()
            if not self.row.filter(cancel_requested=False).update(**self._latest):
                raise Stopped

    def begin(self) -> Job | None:
        now = timezone.now()
        Job.objects.filter(pk=self.job_id, state=State.QUEUED).update(
            state=State.RUNNING,
            claim=self.claim,
            worker=worker_name(),
            attempts=F("attempts") + 1,
            started_at=Coalesce("started_at", now),
            heartbeat_at=now,
        )
        return self.row.first()

    def end(self, state: State, error: str = "") -> None:
        self.row.update(state=state, error=error, ended_at=timezone.now(), **self._latest)

    def give_way(self, job: Job, attempts: int = 0) -> None:
        waiting = self.row.filter(cancel_requested=False).update(
            state=State.QUEUED, attempts=attempts, sent_at=timezone.now(), **self._latest
        )
        if waiting:
            send(job)
        else:
            self.end(State.CANCELLED)

    def interrupt(self, job: Job) -> None:
        """The database let it down. That uses an attempt, since the job may have been the cause."""
        if job.attempts >= MAX_ATTEMPTS:
            self.end(State.FAILED, "It kept losing the database. The worker's log has more.")
        else:
            self.give_way(job, job.attempts)


def run_next(queue: str) -> None:
    """Run the job whose turn it is, so that one whose message was lost keeps its place."""
    waiting = Job.objects.filter(state=State.QUEUED, queue=queue)
    line = waiting.order_by("sent_at", "pk").values_list("pk", flat=True)
    ahead = line.exclude(task__in=[task.name for task in TASKS.values() if task.last])
    with busy:
        while not stopping.is_set():
            job_id = retry_during_outage(lambda: ahead.first() or line.first(), stopping)
            if job_id is None or run(job_id):
                return


def run(job_id: int) -> bool:
    """Run the job. False if another worker has it or it has ended."""
    attempt = Run(job_id)
    job = retry_during_outage(attempt.begin, stopping)
    if job is None:
        return False
    current.add(attempt)
    try:
        retry_during_outage(_work(attempt, job), stopping)
    finally:
        current.discard(attempt)
    return True


def _work(attempt: Run, job: Job) -> Callable[[], None]:
    """Do the job's task, and return the step that records how it went."""
    try:
        TASKS[job.task].function(attempt, **job.arguments)
    except Continue:
        return partial(attempt.give_way, job)
    except Stopped:
        return partial(attempt.end, State.CANCELLED)
    except (Refused, ModelError) as error:
        return partial(attempt.end, State.FAILED, str(error))
    except OUTAGE:
        logger.exception("Job %s (%s) lost the database.", job.pk, job.title)
        return partial(attempt.interrupt, job)
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job.pk, job.title)
        # Not the error's own message, which may quote a story.
        cause = getattr(error, "strerror", None) or type(error).__name__
        reason = f"It stopped unexpectedly ({cause}). The worker's log has more."
        return partial(attempt.end, State.FAILED, reason)
    return partial(attempt.end, State.DONE)
