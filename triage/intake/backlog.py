"""Working through the requests that wait for a stage: by urgency, then size, in short turns."""

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from triage.core import turns
from triage.core.database import OUTAGE
from triage.core.errors import ModelError, Refused
from triage.core.progress import Progress, silent
from triage.intake.models import Request, Step
from triage.intake.stages import STAGES, Stage
from triage.jobs.models import MAX_ATTEMPTS, Job, Queue, State
from triage.jobs.registry import TASKS, Continue, Task

logger = logging.getLogger(__name__)
Status = Step.Status

SECONDS_A_TURN = 3
# These say nothing against the story, and would befall any other.
STAGE_FAULTS = (ModelError, Refused, OSError)
_MOST_IN_A_BATCH = 500
# Putting a large backlog in order takes a while, so it is done once for this many steps.
_LOOK_AHEAD = 2000
_INTERRUPTED_KEPT = 4

_urgency: list[str] = []
# What this process has done so far of the batches that its turns ended inside.
_interrupted: dict[tuple[str, tuple[int, ...]], turns.Pieces] = {}


def declare(stages: Sequence[Stage], urgency: Sequence[str]) -> None:
    """Give each stage its two tasks. `urgency` orders steps, the most urgent request's first."""
    _urgency[:] = urgency
    STAGES.update((stage.name, stage) for stage in stages)
    for stage in stages:
        for bulk in (False, True):
            task = Lane(stage.name, bulk).task
            TASKS[task.name] = task


class Backlog:
    """The steps of one stage that are still to be done, among those that match the filter."""

    def __init__(self, stage: str, **among: Any) -> None:
        self.stage, self.among = STAGES[stage], among
        self.later = [other.name for other in STAGES.values() if other.needs == stage]

    def steps(self) -> QuerySet[Step]:
        """Those that can run: waiting, or failed for want of something such as a model."""
        steps = Step.objects.filter(
            Q(status=Status.WAITING) | Q(attempts__lt=MAX_ATTEMPTS),
            stage=self.stage.name,
            status__in=[Status.WAITING, Status.FAILED],
            **self.among,
        )
        if self.stage.needs:
            done = Step.objects.filter(stage=self.stage.needs, status=Status.DONE)
            steps = steps.filter(Exists(done.filter(request=OuterRef("request"))))
        return steps

    def unclaimed(self) -> QuerySet[Step]:
        """A claim lasts while its job runs, so a dead worker's steps come free with its job."""
        running = Job.objects.filter(state=State.RUNNING).exclude(claim="")
        return self.steps().exclude(claim__in=running.values("claim"))

    def take_turn(
        self, seconds: float, progress: Progress = silent, yields: Callable[[], bool] = bool
    ) -> bool:
        """Work for about this long, and say whether there is more to do.

        Once the time is up, the turn ends after the batch in hand or, if it `yields`, inside it.
        """
        ends, claim = time.monotonic() + seconds, getattr(progress, "claim", uuid.uuid4().hex)
        left = 0 if progress is silent else self.steps().count()

        def report() -> None:
            progress(f"{max(left, 1):,} to go", 0, 0)

        def check() -> None:
            report()
            if time.monotonic() >= ends and yields():
                raise Continue

        for batch in self._batches():
            report()
            self._attempt(batch, claim, check)
            left -= len(batch)
            if time.monotonic() >= ends:
                return self.unclaimed().exists()
        return False

    def _batches(self) -> Iterator[list[Step]]:
        while line := list(self.unclaimed().order_by(*_urgency, "size", "pk")[:_LOOK_AHEAD]):
            batch, size = line[:1], line[0].size
            for step in line[1:]:
                size += step.size
                # One that has failed before goes alone, so that it takes no other down with it.
                alone = step.attempts or batch[0].attempts
                if alone or size > self.stage.batch or len(batch) == _MOST_IN_A_BATCH:
                    if not step.bulk:
                        break  # The line is read again after this batch, for anyone more urgent.
                    yield batch
                    batch, size = [], step.size
                batch.append(step)
            yield batch

    def _attempt(self, batch: list[Step], claim: str, check: Callable[[], None]) -> None:
        ids = [step.pk for step in batch]
        # The attempt is counted first, since a story can kill its worker.
        self.unclaimed().filter(pk__in=ids).update(
            claim=claim, attempts=F("attempts") + 1, at=timezone.now()
        )
        taken = Step.objects.filter(pk__in=ids, claim=claim)
        if not (requests := list(Request.objects.filter(pk__in=taken.values("request")))):
            return
        if batch[0].attempts >= MAX_ATTEMPTS:
            self._give_up(taken, requests)
            return
        try:
            self._run(requests, check)
        except BaseException as error:
            if isinstance(error, Exception) and not isinstance(error, (*OUTAGE, *STAGE_FAULTS)):
                logger.exception("The stage %s failed on steps %s.", self.stage.name, ids)
                taken.update(claim="", status=Status.WAITING)
                return
            taken.update(claim="", attempts=F("attempts") - 1)
            if isinstance(error, STAGE_FAULTS):
                self.unclaimed().filter(status=Status.WAITING).update(status=Status.FAILED)
            raise
        self._finish(taken, requests)

    def _run(self, requests: list[Request], check: Callable[[], None]) -> None:
        key = self.stage.name, tuple(request.pk for request in requests)
        turn = turns.Turn(check, _interrupted.pop(key, turns.Pieces()))
        # A stage that fails in the transaction that stores a request must not undo that.
        savepoint = transaction.atomic() if connection.in_atomic_block else nullcontext()
        try:
            with turns.taking(turn), savepoint:
                self.stage.run(requests)
        except Continue:
            _interrupted[key] = turn.pieces
            for oldest in list(_interrupted)[:-_INTERRUPTED_KEPT]:
                del _interrupted[oldest]
            raise

    @transaction.atomic
    def _finish(self, taken: QuerySet[Step], requests: list[Request]) -> None:
        theirs = Step.objects.filter(request__in=requests)
        if taken.update(status=Status.DONE) < len(requests):
            # Some were started again meanwhile, and our results may have replaced newer ones.
            again = theirs.filter(stage=self.stage.name).exclude(pk__in=taken)
            again.update(status=Status.WAITING, claim="", attempts=0)
        if self.later:
            theirs.filter(stage__in=self.later, status=Status.DONE).delete()
            theirs.filter(stage__in=self.later).update(claim="")
        for name in self.later:
            wanted = Request.objects.filter(STAGES[name].only, pk=OuterRef("request"))
            theirs.filter(~Exists(wanted), stage=name).delete()

    @transaction.atomic
    def _give_up(self, taken: QuerySet[Step], requests: list[Request]) -> None:
        taken.update(status=Status.FAILED, claim="")
        if self.stage.give_up:
            self.stage.give_up(requests)


class Lane(Backlog):
    """What one task works through: a stage's bulk steps, or those that someone is waiting for."""

    def __init__(self, stage: str, bulk: bool) -> None:
        super().__init__(stage, bulk=bulk)
        self.bulk = bulk
        self.task = Task(
            self._work,
            f"pipeline.{stage}{'.backlog' * bulk}",
            f"{self.stage.title}{' (backlog)' * bulk}",
            Queue.BACKGROUND if bulk else self.stage.queue,
            due=self._is_due,
            warm_up=None if bulk else self.stage.warm_up,
            # Until the quick stages have run, nobody knows which of an import are urgent.
            last=bulk and not self.stage.at_once,
        )

    def wake(self) -> None:
        """Queue a job now, if there is work, rather than wait for a worker to notice."""
        if not self.stage.when_idle and self.steps().exists():
            self.task.start_unless_queued()

    def _is_due(self) -> bool:
        jobs = Job.objects.open().filter(queue=self.task.queue)
        in_the_way = jobs if self.stage.when_idle else jobs.filter(task=self.task.name)
        return self.unclaimed().exists() and not in_the_way.exists()

    def _work(self, progress: Progress) -> None:
        others_wait = Job.objects.filter(state=State.QUEUED, queue=self.task.queue).exists
        if self.stage.when_idle and others_wait():
            return
        more = self.take_turn(SECONDS_A_TURN, progress, yields=others_wait)
        for stage in self.later:
            Lane(stage, bulk=False).wake()
        if more:
            raise Continue
