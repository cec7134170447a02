import time
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from triage.core.progress import Progress
from triage.guidance import readings
from triage.guidance.models import Reading
from triage.intake.arrival import ARRIVED
from triage.intake.models import Request
from triage.jobs.models import Job, Queue, State
from triage.jobs.registry import SECONDS_A_TURN, Continue, task
from triage.nlp.summaries import DEFAULT_MODEL, Summariser


def _lacking(**done: bool) -> QuerySet[Reading]:
    """The latest first, since someone may be looking at it."""
    return Reading.objects.filter(**done).select_related("request").order_by("-asked_at")


@task(
    "guidance.ask", "Ask for a new request's guidance and summary", Queue.BACKGROUND, after=ARRIVED
)
def ask(progress: Progress, request_id: int) -> None:
    if request := Request.objects.filter(pk=request_id).first():
        readings.ask_for(request)


@task(
    "guidance.rank", "Rank guidance", Queue.BACKGROUND, due=lambda: _lacking(ranked=False).exists()
)
def rank(progress: Progress) -> None:
    from triage.guidance import ranking

    ends = time.monotonic() + SECONDS_A_TURN

    def in_turns(stage: str, done: int, total: int, **detail: Any) -> None:
        """A new library takes minutes to read. What has been read is cached for the next turn."""
        progress(stage, done, total, **detail)
        if time.monotonic() > ends and done > started.setdefault(stage, done):
            raise Continue

    started: dict[str, int] = {}
    for done, reading in enumerate(iter(_lacking(ranked=False).first, None)):
        in_turns("Ranking guidance", done, 0)
        ranking.rank(reading, in_turns)


def _summary_due() -> bool:
    """A summary can take many seconds, so it waits until its worker has nothing else to do."""
    others = Job.objects.filter(queue=Queue.BACKGROUND, state__in=[State.QUEUED, State.RUNNING])
    return _lacking(summarised=False).exists() and not others.exists()


@task("guidance.summarise", "Summarise a long story", Queue.BACKGROUND, due=_summary_due)
def summarise(progress: Progress) -> None:
    if reading := _lacking(summarised=False).first():
        summariser = Summariser(settings.SUMMARY_MODEL or DEFAULT_MODEL)
        summary = summariser.for_staff(reading.request.text, progress)
        Reading.objects.filter(pk=reading.pk).update(summarised=True, summary=summary)
