"""Labels, annotations and spans as streams of CSV or JSON Lines.

Only released text is ever written, and only while it is usable. Votes and labels hold no words,
so they are exported whether or not the text is released.
"""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from annotation import people, sheets, sql
from annotation.answers import Answer
from annotation.groupings import Grouping, rolled_up
from annotation.models import SUBMITTED, Annotation
from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.batches import batched
from triage.intake.models import Labels, Request
from triage.tables import jsonl_chunks, table_chunks
from triage.tables.writing import defused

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


class _Text(NamedTuple):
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
        (
            text.reference,
            a["annotator"],
            c["area"],
            c["confidence"],
            *(a[k] for k in VOTE_COLUMNS[4:]),
        )
        for text in _texts(by, "Exported annotations")
        for a in text.annotations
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


def _area_names() -> dict[str, str]:
    return {str(pk): name for pk, name in Area.objects.values_list("pk", "name")}


def _label_rows(request_ids: list[int], scheme: str, grouping: str) -> Rows:
    names = {name: name for name in Grouping(grouping).members} if grouping else _area_names()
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


def _span_rows(found: Iterator[_Text], format: str) -> Rows:
    for reference, text, annotations in found:
        if text is None:
            continue
        # CSV puts an apostrophe before a text that looks like a formula. Offsets allow for it.
        shift = len(defused(text)) - len(text) if format == "csv" else 0
        for annotation in annotations:
            for choice in annotation["areas"]:
                for start, end in choice["spans"]:
                    where = start + shift, end + shift, text[start:end], text
                    yield (
                        reference,
                        annotation["annotator"],
                        choice["area"],
                        *where,
                        annotation["state"],
                    )


def _texts(by: User | None, detail: str) -> Iterator[_Text]:
    """The export is in the audit trail before its first byte is sent."""
    submitted = Annotation.objects.filter(state__in=SUBMITTED).order_by("text_id")
    ids = list(submitted.values_list("text", flat=True).distinct())
    audit.record(by, audit.Action.EXPORTED, detail, ids)
    return _read(ids)


def _read(request_ids: list[int]) -> Iterator[_Text]:
    """A batch at a time, so that no cursor stays open while a slow client downloads."""
    names, annotators = _area_names(), people.labels()
    current = [str(pk) for pk in Area.objects.current().values_list("pk", flat=True)]
    not_judged = lru_cache(256)(
        lambda judged: [names[pk] for pk in current if pk not in sheets.judged_areas(judged)]
    )

    def annotation(user: int, state: str, at: Any, areas: str, spans: str, judged: str) -> Any:
        nonlocal names, annotators
        answer = Answer(json.loads(areas), json.loads(spans))
        if user not in annotators or not answer.areas.keys() <= names.keys():
            names, annotators = _area_names(), people.labels()
        return {
            "annotator": annotators[user],
            "state": state,
            "finished_at": at.replace(tzinfo=UTC).isoformat(timespec="seconds"),
            "areas": answer.listed(names),
            "not_judged": not_judged(judged),
        }

    for ids in batched(request_ids, 200):
        # One statement, so that a correction cannot come between a text and its offsets.
        found = sql.rows(
            f"SELECT q.reference, (SELECT r.text FROM {sql.usable()} r WHERE r.pk = q.id), "
            "a.annotator_id, a.state, a.finished_at, a.areas, a.spans, a.judged "
            "FROM annotation_annotation a JOIN intake_request q ON q.id = a.text_id "
            f"WHERE a.state IN ('finished', 'late') AND a.text_id IN {sql.marks(ids)} "
            "ORDER BY a.text_id, a.annotator_id",
            *ids,
        )
        for (reference, text), rows in groupby(found, key=lambda row: row[:2]):
            yield _Text(reference, text, [annotation(*row[2:]) for row in rows])
