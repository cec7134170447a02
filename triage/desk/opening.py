"""How a case follows what intake stores: a new request, a new date, or what a file says."""

import random
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from functools import cache
from itertools import starmap

from django.conf import settings
from django.db import connection
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.desk import cases
from triage.desk.models import Case, Event, Flag, Outcome
from triage.desk.models.cases import priority_key, standing
from triage.intake.importing.outcomes import OPEN, REFERRED
from triage.intake.models import Request
from triage.intake.models.requests import received_at
from triage.nlp.urgency import Signs, grade

Kind = Event.Kind
# By request: how a file says that it ended, or that it is open, and in what words.
Endings = Mapping[int, tuple[str, str]]


def open_cases(
    request_ids: Sequence[int],
    set_aside: bool = False,
    endings: Endings | None = None,
    by: User | None = None,
    **_: object,
) -> None:
    """Give each new request its case.

    Past clients, those with labels and those that a file says have ended are history. They were
    never settled here, so no waiting time counts them.
    """
    unread, said = grade(Signs(watch=True), timezone.localdate()), endings or {}

    @cache
    def timing(received: date | None, stored_at: datetime) -> tuple[object, float]:
        at = received_at(received, stored_at)
        key = priority_key(unread.priority, timezone.localdate(at))
        return connection.ops.adapt_datetimefield_value(at), key

    def row(pk: int, received: date | None, stored_at: datetime, source: str, labels: int) -> tuple:
        if source == Request.Source.PAST:
            state, outcome = _standing(Outcome.PAST_CLIENT.value)
        else:
            state, outcome = _standing(said[pk][0] if pk in said else "" if labels else OPEN)
        queued = state == Case.State.WAITING
        blind = queued and random.random() < settings.BLIND_SHARE
        return pk, state.value, outcome, queued, blind, *timing(received, stored_at)

    names = ["request", "state", "outcome", "open", "blind", "received_at", "priority_key"]
    for ids in batched(request_ids):
        requests = Request.objects.filter(pk__in=ids)
        stored = requests.values_list("pk", "received", "created_at", "source", "labels")
        insert_rows(Case, names, starmap(row, stored), level=unread.level, set_aside=set_aside)
        _log_endings({pk: said[pk] for pk in ids if pk in said and said[pk][0] != OPEN}, by)


def _standing(ending: str) -> tuple[Case.State, str]:
    states = {"": Case.State.LABELLED, OPEN: Case.State.WAITING, REFERRED: Case.State.REFERRED}
    return (states[ending], "") if ending in states else (Case.State.CLOSED, ending)


def _log_endings(endings: Endings, by: User | None) -> None:
    """The file's own words are the note, since our outcomes may not say as much."""
    kinds = {
        OPEN: Kind.REOPENED,
        REFERRED: Kind.REFERRED,
        Outcome.CONFLICT: Kind.CLOSED_FOR_CONFLICT,
    }

    @cache
    def described(ending: str) -> tuple[str, str]:
        what = Kind.REOPENED.label if ending == OPEN else standing(*_standing(ending))
        return kinds.get(ending, Kind.CLOSED).value, f"{what}, as an imported file says"

    rows = ((pk, *described(ending), wording) for pk, (ending, wording) in endings.items())
    insert_rows(Event, ["request", "kind", "what", "note"], rows, by=by and by.pk)


def follow_endings(endings: Endings, by: User | None, refused: set[int], **_: object) -> None:
    """Close or reopen these as a file now says. `refused` gains those that staff must close."""
    warned = Exists(Flag.objects.live().filter(request=OuterRef("pk")))
    # Nobody in danger leaves the queue without a person's word on what was done for them.
    held = Q(warned, open=True) | Q(state__in=[Case.State.OFFERED, Case.State.ACCEPTED])
    closing = Case.objects.filter(pk__in=[pk for pk in endings if endings[pk][0] != OPEN])
    refused.update(closing.filter(held).values_list("pk", flat=True))
    followed = {pk: ending for pk, ending in endings.items() if pk not in refused}
    for pk, (ending, _wording) in followed.items():
        with cases.changing(Request(pk=pk)) as case:
            if case.state in Case.FINISHED:
                case.return_to_staff()
            if ending != OPEN:
                case.move(*_standing(ending))
                # The day on which it ended is not known, so it is history like any other.
                case.settled_at = None
    _log_endings(followed, by)


def log_revisions(fields: Mapping[int, Sequence[str]], by: User | None, **_: object) -> None:
    rows = (
        (pk, f"Changed the details from an imported file: {', '.join(names)}")
        for pk, names in fields.items()
        if names
    )
    insert_rows(Event, ["request", "what"], rows, kind=Kind.RECORD_EDITED, by=by and by.pk)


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
