"""Keeping the line of texts true to releases, corrections and the policy."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from django.db import connection, transaction
from django.db.models import Q

from annotation import sheets, sql
from annotation.models import Annotation, Policy, Text
from annotation.rules import Rules
from triage.core.batches import batched

Move = Callable[[int, int], tuple[int, int] | None]

_LISTED = 500


def usability_changed(request_ids: Sequence[int], **_: Any) -> None:
    """Put newly usable texts in line, and take out those that no longer are."""
    if not (ids := list(request_ids)):
        return
    # Doing this to a text that has not changed is harmless, so a range can stand for a long list.
    among, values = "BETWEEN %s AND %s", [min(ids), max(ids)]
    if len(ids) <= _LISTED:
        among, values = f"IN {sql.marks(ids)}", ids
    usable = f"EXISTS (SELECT 1 FROM {sql.usable()} r WHERE r.pk = request_id)"
    sql.run(
        f"UPDATE annotation_text SET usable = NOT usable WHERE request_id {among} "
        f"AND usable <> {usable}",
        *values,
    )
    _insert(f"TRUE FROM {sql.usable()} r WHERE pk {among}", values)
    _close_settled(among, values)


def enter(request_ids: Sequence[int]) -> None:
    """Give up to 500 requests a row, usable or not, so that they can have votes."""
    _insert(
        f"EXISTS (SELECT 1 FROM {sql.usable()} u WHERE u.pk = r.pk) "
        f"FROM (SELECT id AS pk FROM intake_request) r WHERE pk IN {sql.marks(request_ids)}",
        request_ids,
    )


def _insert(source: str, values: Sequence[int]) -> None:
    draw = "RAND()" if connection.vendor == "sqlite" else "RANDOM()"
    sql.run(
        "INSERT INTO annotation_text (request_id, lot, turn, random, open_at, votes, contested, "
        f"settled, usable) SELECT pk, {draw}, {draw}, TRUE, 0, 0, FALSE, FALSE, {source} "
        "ON CONFLICT (request_id) DO NOTHING",
        *values,
    )


def _close_settled(among: str, values: Sequence[int]) -> None:
    current = Rules.load().names.keys()
    complete = lru_cache(4096)(lambda settled: current <= json.loads(settled).keys())
    labelled = sql.rows(
        "SELECT request_id, l.settled FROM intake_labels l JOIN annotation_text t "
        f"USING (request_id) WHERE request_id {among} AND NOT t.settled",
        *values,
    )
    for ids in batched(pk for pk, settled in labelled if complete(settled)):
        sql.run(
            "UPDATE annotation_text SET settled = TRUE, contested = FALSE, open_at = NULL "
            f"WHERE request_id IN {sql.marks(ids)}",
            *ids,
        )


def text_corrected(request_id: int, move: Move, **_: Any) -> None:
    """Carry every span, drafts' included, over to the new text. The votes stand."""

    def moved(spans: list[list[int]]) -> list[list[int]]:
        places = ((area, move(start, end)) for area, start, end in spans)
        return [list(span) for span in sorted({(area, *to) for area, to in places if to})]

    if not sheets.lock([request_id]):
        return
    for annotation in Annotation.objects.filter(text=request_id):
        annotation.spans = moved(annotation.spans)
        if annotation.draft:
            annotation.draft["spans"] = moved(annotation.draft["spans"])
        annotation.save(update_fields=["spans", "draft"])
    sheets.recount([sheet for sheet in sheets.lock([request_id]) if sheet.votes], Rules.load())


@transaction.atomic
def set_policy(policy: Policy) -> None:
    """Save the policy, and reopen or close texts to suit its numbers."""
    policy.save()
    wanted = Q(votes__lt=policy.minimum) | Q(contested=True, votes__lt=policy.maximum)
    Text.objects.filter(wanted, settled=False).exclude(open_at=0).update(open_at=0)
    Text.objects.filter(~wanted, open_at__isnull=False).update(open_at=None)
