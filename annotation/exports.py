"""Labels, annotations and spans as streams of CSV or JSON Lines.

Only released text is ever written, and only while it is usable. Votes and labels hold no words,
so they are exported whether or not the text is released.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import OuterRef, Subquery

from annotation.groupings import Grouping, rolled_up
from annotation.models import SUBMITTED, Annotation, list_choices
from annotation.vote_files import NO_ADDRESS
from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.batches import batched
from triage.intake.models import Labels, Release, Request
from triage.tables import defused, jsonl_chunks, table_chunks

Rows = Iterator[Sequence[Any]]

LABEL_COLUMNS = ("id", "area", "weight")
VOTE_COLUMNS = (
    "request_id",
    "annotator",
    "area",
    "confidence",
    "state",
    "finished_at",
    "not_judged",
)
SPAN_COLUMNS = ("request_id", "annotator", "area", "start", "end", "quote", "text", "state")


class _AnnotatedText(NamedTuple):
    reference: str
    text: str | None
    annotations: list[dict[str, Any]]


def labels(by: User | None, format: str, scheme: str, grouping: str = "") -> Iterator[str]:
    """A row for each weight above zero. With a grouping, `area` holds the group's name."""
    ids = list(Labels.objects.order_by("pk").values_list("pk", flat=True))
    audit.record(by, audit.Action.EXPORTED, "Exported labels", ids)
    return table_chunks(format, LABEL_COLUMNS, _label_rows(ids, scheme, grouping))


def annotations(by: User | None, format: str) -> Iterator[str]:
    """A row for each area that each annotator chose, as `import_annotations` reads them."""
    rows = (
        (reference, a["annotator"], c["area"], c["confidence"], *map(a.get, VOTE_COLUMNS[4:]))
        for reference, _, annotations in _texts(by, "Exported annotations")
        for a in annotations
        for c in a["areas"]
    )
    return table_chunks(format, VOTE_COLUMNS, rows)


def spans(by: User | None, format: str) -> Iterator[str]:
    """A row for each span, with the text that its offsets refer to."""
    return table_chunks(format, SPAN_COLUMNS, _span_rows(_texts(by, "Exported spans"), format))


def texts(by: User | None) -> Iterator[str]:
    """JSON Lines: each annotated text once, with all its annotations and their spans."""
    return jsonl_chunks(
        {"id": reference, "text": text, "annotations": annotations}
        for reference, text, annotations in _texts(by, "Exported annotated texts")
    )


def _annotator_names() -> dict[int, str]:
    """By user id, what an export calls each person, such that an import finds them again."""
    people = User.objects.values_list("pk", "email", "name")
    return {pk: name if email.endswith(NO_ADDRESS) else email for pk, email, name in people}


def _label_rows(request_ids: list[int], scheme: str, grouping: str) -> Rows:
    names = (
        {name: name for name in Grouping(grouping).members} if grouping else Area.objects.names()
    )
    for ids in batched(request_ids):
        references = dict(Request.objects.filter(pk__in=ids).values_list("pk", "reference"))
        if grouping:
            found = [(pk, getattr(sets, scheme)) for pk, sets in rolled_up(grouping, ids)]
        else:
            found = list(Labels.objects.filter(pk__in=ids).order_by("pk").values_list("pk", scheme))
        for pk, weights in found:
            for key, name in names.items():
                if weight := weights.get(key):
                    yield references[pk], name, 1 if weight == 1 else weight


def _span_rows(found: Iterator[_AnnotatedText], format: str) -> Rows:
    for reference, text, annotations in found:
        if text is None:
            continue
        # CSV puts an apostrophe before a text that looks like a formula. Offsets allow for it.
        shift = len(defused(text)) - len(text) if format == "csv" else 0
        for annotation in annotations:
            annotator, state = annotation["annotator"], annotation["state"]
            for choice in annotation["areas"]:
                for start, end in choice["spans"]:
                    span = start + shift, end + shift, text[start:end]
                    yield reference, annotator, choice["area"], *span, text, state


def _texts(by: User | None, detail: str) -> Iterator[_AnnotatedText]:
    """The export is in the audit trail before its first byte is sent."""
    submitted = Annotation.objects.filter(state__in=SUBMITTED).order_by("text_id")
    ids = list(submitted.values_list("text", flat=True).distinct())
    audit.record(by, audit.Action.EXPORTED, detail, ids)
    return _read(ids)


def _read(request_ids: list[int]) -> Iterator[_AnnotatedText]:
    """A batch at a time, so that no cursor stays open while a slow client downloads."""
    names, annotators = Area.objects.names(), _annotator_names()
    current = [str(pk) for pk in Area.objects.current().values_list("pk", flat=True)]
    not_judged = lru_cache(256)(lambda judged: [names[pk] for pk in current if pk not in judged])

    def annotation(row: Any) -> dict[str, Any]:
        nonlocal names, annotators
        if row.annotator not in annotators or not row.areas.keys() <= names.keys():
            names, annotators = Area.objects.names(), _annotator_names()
        return {
            "annotator": annotators[row.annotator],
            "state": row.state,
            "finished_at": row.finished_at.isoformat(timespec="seconds"),
            "areas": list_choices(row.areas, row.spans, names),
            "not_judged": not_judged(tuple(row.judged)),
        }

    # One statement, so that a correction cannot come between a text and its offsets.
    released = Subquery(Release.objects.usable().filter(pk=OuterRef("text")).values("text"))
    fields = ["annotator", "state", "finished_at", "areas", "spans", "judged"]
    rows = (
        Annotation.objects.filter(state__in=SUBMITTED)
        .order_by("text_id", "annotator_id")
        .values_list("text__request__reference", released, *fields, named=True)
    )
    for ids in batched(request_ids, 200):
        for (reference, text), found in groupby(rows.filter(text__in=ids), lambda row: row[:2]):
            yield _AnnotatedText(reference, text, list(map(annotation, found)))
