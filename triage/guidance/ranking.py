"""Ranking the library for a request. Only workers import this."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings

from triage.core.progress import Progress
from triage.guidance.models import Entry, Reading
from triage.guidance.readings import library_changed_at
from triage.learning.embeddings import StoredEmbeddings
from triage.nlp.answers import library
from triage.nlp.encoders import open_encoder


@dataclass(frozen=True)
class _Shelf:
    entry_ids: list[int]
    vectors: library.Library


# The library as this process last read it, by encoder and time of its last change.
_shelves: dict[tuple[str, datetime | None], _Shelf] = {}


def rank(reading: Reading, progress: Progress) -> None:
    changed, matches = library_changed_at(), []
    if changed:
        name = settings.ENCODER or library.DEFAULT_ENCODER
        shelf, text = _shelf(name, changed, progress), reading.request.text
        # The area model has usually read the story already.
        [story] = open_encoder(name).embed([text], StoredEmbeddings({text: reading.pk}))
        matches = [shelf.entry_ids[match.position] for match in shelf.vectors.rank(story)]
    Reading.objects.filter(pk=reading.pk).update(ranked=True, ranked_at=changed, matches=matches)


def _shelf(encoder: str, changed: datetime, progress: Progress) -> _Shelf:
    if (encoder, changed) not in _shelves:
        rows = list(Entry.objects.current().values_list("pk", "question", "answer", "explanation"))
        entries = [library.Entry(*row[1:]) for row in rows]
        vectors = library.Library(entries, open_encoder(encoder), StoredEmbeddings({}), progress)
        _shelves.clear()
        _shelves[encoder, changed] = _Shelf([row[0] for row in rows], vectors)
    return _shelves[encoder, changed]
