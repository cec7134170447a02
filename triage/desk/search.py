"""Finding any request by its words, names, contact details or id, alike on both databases.

`search_terms` makes the tokens, and each database only indexes them. A stage of the pipeline fills
the index, so that a large import need not wait for it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.core.progress import Progress, silent
from triage.desk import search_terms
from triage.desk.models import SearchEntry
from triage.desk.search_terms import Condition, Group
from triage.intake.models import Party, Request, Step
from triage.jobs.models import Queue
from triage.jobs.registry import task

# A search itself reads this much of what is still to be indexed.
MOST_READ = 100
MOST_CHARACTERS_READ = 60_000
# Writers wait while SQLite's index is rebuilt, so that takes no more than this share of the time.
REBUILDING_SHARE = 1 / 200
_STALE = "search:stale"


def matching(query: str, newest: int | None = None) -> RawSQL | list[int]:
    """The ids of requests with every term of the query, in any form ("evict" finds "evicted").

    Counting and sorting take time for each match, so a page may ask for only the `newest` so many.
    """
    if (wanted := search_terms.condition(query)) is None:
        return []
    if connection.vendor == "postgresql":
        sql = "SELECT request_id FROM desk_searchentry WHERE tokens @@ %s::tsquery"
        indexed = _written(wanted, "'{}'", "'{}':*", " & ", " | ")
    else:
        sql = "SELECT rowid FROM desk_search(%s)"
        indexed = _written(wanted, '"{}"', '"{}"*', " AND ", " OR ")
    read = [pk for pk, found in _tokens(_readable()) if search_terms.holds(wanted, found)]
    if not newest:
        return RawSQL(sql + " UNION ALL SELECT %s" * len(read), [indexed, *read])
    # Given the ids, a database neither searches twice nor plans for as many as the limit.
    with connection.cursor() as cursor:
        cursor.execute(f"{sql} ORDER BY 1 DESC LIMIT {newest:d}", [indexed])
        ids = [*read, *(pk for (pk,) in cursor.fetchall())]
    return RawSQL(", ".join(f"{pk:d}" for pk in ids), []) if ids else []


def missing() -> int:
    """How many requests a search cannot find yet, as after a large import."""
    return max(_unindexed().count() - len(_readable()), 0)


@transaction.atomic
def add(requests: Sequence[Request]) -> None:
    # They are read again under the lock, since staff may have changed them meanwhile.
    present = Request.objects.lock(it.pk for it in requests)
    SearchEntry.objects.filter(pk__in=present).delete()
    rows = ((pk, " ".join(sorted(found))) for pk, found in _tokens(present))
    insert_rows(SearchEntry, ["request", "tokens"], rows)


def forget(request_ids: Sequence[int], **_: Any) -> None:
    """Receives `revising`. What they said before is neither found nor kept."""
    SearchEntry.objects.filter(pk__in=request_ids).delete()
    steps = Step.objects.filter(request__in=request_ids, stage="search")
    steps.update(status=Step.Status.WAITING, attempts=0, claim="")
    if connection.vendor == "sqlite":
        cache.set(_STALE, True, None)


def compact(progress: Progress = silent) -> None:
    """Rebuild SQLite's index, which until then still holds the tokens of deleted entries.

    Merging it is not enough: FTS5 keeps them if its segments happen to be on one level.
    """
    if connection.vendor == "sqlite":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("INSERT INTO desk_search(desk_search) VALUES ('rebuild')")
            cache.delete(_STALE)


def _is_time_to_compact() -> bool:
    if not cache.get(_STALE):
        return False
    last = compact_later.latest()
    if not (last and last.started_at and last.ended_at):
        return True
    return (timezone.now() - last.ended_at) * REBUILDING_SHARE >= last.ended_at - last.started_at


compact_later = task(
    "desk.compact_search",
    "Clear changed details from the search index",
    Queue.BACKGROUND,
    due=_is_time_to_compact,
    last=True,
)(compact)


def index_all(progress: Progress = silent) -> None:
    """For when the requests have been replaced, as by a restore."""
    ids = list(Request.objects.order_by("pk").values_list("pk", flat=True))
    for number, batch in enumerate(batched(ids, 500)):
        progress("Indexing for search", 500 * number, len(ids))
        add([Request(pk=pk) for pk in batch])
    _unindexed().update(status=Step.Status.DONE)


def _unindexed() -> QuerySet[Step]:
    return Step.objects.filter(stage="search", status__in=[Step.Status.WAITING, Step.Status.FAILED])


def _readable() -> list[int]:
    """All that are still to be indexed if they are few, or else those that came on their own."""
    for steps in _unindexed(), _unindexed().filter(bulk=False):
        sizes = dict(steps.values_list("request", "size")[: MOST_READ + 1])
        if len(sizes) <= MOST_READ and sum(sizes.values()) <= MOST_CHARACTERS_READ:
            return list(sizes)
    return []


def _tokens(ids: Sequence[int]) -> Iterator[tuple[int, set[str]]]:
    further = defaultdict(list)
    recorded = [Party.Role.FORMER_NAME, Party.Role.OTHER_PARTY]
    parties = Party.objects.filter(request__in=ids, role__in=recorded)
    for pk, name in parties.values_list("request", "name"):
        further[pk].append(name)
    fields = ["reference", "text", "translation", "contact__phone", "contact__email"]
    fields += ["client_name", "other_party", "contact__asked_by"]
    for pk, *values in Request.objects.filter(pk__in=ids).order_by("pk").values_list("pk", *fields):
        reference, text, translation, phone, email, *names = (value or "" for value in values)
        yield (
            pk,
            search_terms.tokens(reference, [text, translation], names + further[pk], phone, email),
        )


def _written(wanted: Condition, *syntax: str) -> str:
    whole, start, both, either = syntax
    if isinstance(wanted, Group):
        parts = (_written(part, *syntax) for part in wanted.parts)
        return f"({(both if wanted.every else either).join(parts)})"
    return (start if wanted.is_start else whole).format(wanted.text)
