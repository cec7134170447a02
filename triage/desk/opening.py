"""How a case follows what intake stores: a new request, a new date, or labels from a file."""

import random
from collections.abc import Collection, Sequence
from datetime import date, datetime
from itertools import starmap

from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.desk.models import Case, Flag, Outcome
from triage.desk.models.cases import priority_key
from triage.intake.models import Request
from triage.intake.models.requests import received_at
from triage.nlp.urgency import Signs, grade


def open_cases(request_ids: Sequence[int], set_aside: bool = False, **_: object) -> None:
    """Give each new request its case. Past clients, and those with labels, are history."""
    unread = grade(Signs(watch=True), timezone.localdate())

    def row(pk: int, received: date | None, stored_at: datetime, source: str, labels: int) -> tuple:
        at, past = received_at(received, stored_at), source == Request.Source.PAST
        state = Case.State.CLOSED if past else Case.State.LABELLED if labels else Case.State.WAITING
        queued = state == Case.State.WAITING
        return (
            pk,
            connection.ops.adapt_datetimefield_value(at),
            state.value,
            Outcome.PAST_CLIENT.value if past else "",
            queued,
            queued and random.random() < settings.BLIND_SHARE,
            priority_key(unread.priority, timezone.localdate(at)),
        )

    names = ["request", "received_at", "state", "outcome", "open", "blind", "priority_key"]
    for ids in batched(request_ids):
        requests = Request.objects.filter(pk__in=ids)
        stored = requests.values_list("pk", "received", "created_at", "source", "labels")
        insert_rows(Case, names, starmap(row, stored), level=unread.level, set_aside=set_aside)


def follow_dates(request_ids: Collection[int], **_: object) -> None:
    """Waiting counts from the date received. Screening then puts each case in its new place."""
    requests = Request.objects.filter(pk__in=request_ids).only("received", "created_at")
    changed = [Case(pk=request.pk, received_at=request.received_at) for request in requests]
    Case.objects.bulk_update(changed, ["received_at"])


def file_as_history(request_ids: Collection[int], **_: object) -> None:
    """A waiting request leaves the queue when it is imported again with labels."""
    # Labels say nothing about whether anyone was helped. So whoever asked by a form or the API
    # stays, and so does anyone with a flag, a deadline or a level that staff set.
    Case.objects.filter(
        pk__in=request_ids,
        request__source=Request.Source.FILE,
        state=Case.State.WAITING,
        due=None,
        stated_level="",
    ).exclude(Exists(Flag.objects.warnings().filter(request=OuterRef("pk")))).update(
        state=Case.State.LABELLED, open=False, blind=False
    )
