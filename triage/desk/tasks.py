import time

from django.utils import timezone

from triage.core.progress import Progress
from triage.desk import evidence, preparing, search
from triage.desk.handoff import notices
from triage.desk.related import name_index, similar
from triage.desk.screening import meaning, words
from triage.intake.arrival import ARRIVED, JUST_ARRIVED
from triage.jobs.models import Queue
from triage.jobs.registry import SECONDS_A_TURN, Continue, task

# An unscreened import may hold an emergency, so it gets most of the background worker's time.
SECONDS_FOR_WORDS = 20


@task("desk.screen_backlog", "Screen imported requests", Queue.BACKGROUND, due=words.behind)
def screen_backlog(progress: Progress) -> None:
    """Also for open requests once the time limits have changed."""
    ends = time.monotonic() + SECONDS_FOR_WORDS
    while left := words.catch_up(seconds=1):
        progress(f"Screening, {left:,} to go", 0, 0)
        if time.monotonic() > ends:
            raise Continue
    while name_index.add_some():
        progress("Indexing names", 0, 0)


@task(
    "desk.screen_meaning",
    "Screen a new request by meaning",
    Queue.SUGGESTIONS,
    after=ARRIVED,
    warm_up=meaning.warm_up,
)
def screen_meaning(progress: Progress, request_id: int) -> None:
    if requests := list(meaning.pending().filter(pk=request_id)):
        meaning.screen(requests)


def _meaning_due() -> bool:
    return meaning.pending().filter(created_at__lt=timezone.now() - JUST_ARRIVED).exists()


@task(
    "desk.screen_meaning_backlog",
    "Screen waiting requests by meaning",
    Queue.BACKGROUND,
    due=_meaning_due,
)
def screen_meaning_backlog(progress: Progress) -> None:
    """For imports, and for whatever arrived while the encoder was down."""
    ends, left = time.monotonic() + SECONDS_A_TURN, meaning.pending().count()
    while batch := list(meaning.pending()[:16]):
        progress(f"Screening by meaning, {max(left, 0):,} to go", 0, 0)
        meaning.screen(batch)
        left -= len(batch)
        if time.monotonic() > ends:
            raise Continue


@task(
    "desk.find_evidence",
    "Find supporting passages",
    Queue.BACKGROUND,
    due=lambda: preparing.lacking_evidence().exists(),
)
def find_evidence(progress: Progress) -> None:
    ends = time.monotonic() + SECONDS_A_TURN
    while suggestion := preparing.lacking_evidence().first():
        progress("Finding passages", 0, 0)
        evidence.find(suggestion)
        if time.monotonic() > ends:
            raise Continue


@task(
    "desk.find_similar",
    "Find similar requests",
    Queue.BACKGROUND,
    due=lambda: preparing.lacking_neighbours().exists(),
)
def find_similar(progress: Progress) -> None:
    similar.compare(list(preparing.lacking_neighbours().values_list("pk", flat=True)))


@task("desk.email_lawyers", "E-mail lawyers", Queue.BACKGROUND, due=lambda: notices.owed().exists())
def email_lawyers(progress: Progress) -> None:
    notices.send_owed()


@task("desk.index_requests", "Index requests for search", Queue.BACKGROUND, due=search.behind)
def index_requests(progress: Progress) -> None:
    search.catch_up()
