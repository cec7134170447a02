"""A request's case: opening, closing and reopening it, and keeping its place in the queue true."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.core.errors import Conflict, Refused
from triage.desk.models import Case, Deadline, Event, Flag, Outcome, Rank
from triage.desk.models.cases import standing
from triage.intake import stages
from triage.intake.models import Request, Step
from triage.intake.stages import Trigger
from triage.intake.triggers import fire

# A threat to someone's life comes before a threat to their home or liberty.
DANGERS = {"violence", "self_harm", "child_at_risk"}


def open_cases(request_ids: Sequence[int], **_: object) -> None:
    """Give each new request its case. One that comes with labels is history, and is not queued."""
    for ids in batched(request_ids):
        requests = Request.objects.filter(pk__in=ids).values_list("pk", "created_at", "labels")
        rows = (
            (
                pk,
                connection.ops.adapt_datetimefield_value(received_at),
                (Case.State.LABELLED if labels else Case.State.WAITING).value,
                not labels,
                not labels and random.random() < settings.BLIND_SHARE,
            )
            for pk, received_at, labels in requests
        )
        insert_rows(Case, ["request", "received_at", "state", "open", "blind"], rows)


def file_as_history(request_ids: Collection[int], **_: object) -> None:
    """A waiting request leaves the queue when it is imported again with labels."""
    # Labels say nothing about whether anyone was helped. So whoever asked by a form or the API
    # stays, and so does anyone with a flag or a deadline.
    Case.objects.filter(
        pk__in=request_ids,
        request__source=Request.Source.FILE,
        state=Case.State.WAITING,
        rank__gte=Rank.UNSCREENED,
    ).update(state=Case.State.LABELLED, open=False, blind=False)


@contextmanager
def changing(request: Request) -> Iterator[Case]:
    """A transaction in which nobody else changes the request. Its case is saved at the end."""
    with transaction.atomic():
        case = Case.objects.select_for_update().filter(pk=request.pk).first()
        if case is None:
            raise Conflict("This request has just been erased.")
        was_open = case.open
        yield case
        words = stages.statuses([case.pk])[case.pk].get("words")
        theirs = Q(request=case.pk)
        place(case, Flag.objects.filter(theirs), Deadline.objects.filter(theirs), words)
        case.save()
        if case.open and not was_open:
            fire(Trigger.REOPENED, [case.pk])
            case.refresh_from_db()
    request.case = case


def place(
    case: Case, flags: Iterable[Flag], deadlines: Iterable[Deadline], words: str | None
) -> None:
    """Set whether and where the case stands in the queue.

    It takes all its flags and deadlines, and the status of its screening by words.
    """
    raised = [flag for flag in flags if not flag.cleared]
    case.due = most_pressing(case, deadlines)
    # A story that screening could not read may hold anything.
    unread = words == Step.Status.FAILED and not case.reviewed_at
    if unread or any(flag.kind in DANGERS for flag in raised):
        due, missed, neither = Rank.DANGER_AND_DUE, Rank.DANGER_AND_MISSED, Rank.DANGER
    elif raised:
        due, missed, neither = Rank.FLAGGED_AND_DUE, Rank.FLAGGED_AND_MISSED, Rank.FLAGGED
    else:
        due, missed = Rank.DUE, Rank.MISSED
        neither = Rank.ORDINARY if words == Step.Status.DONE else Rank.UNSCREENED
    if case.due:
        case.rank = due if case.due >= timezone.localdate(case.received_at) else missed
    else:
        case.rank = neither
    # A flag that came after the hand-off is one that nobody has seen.
    unseen = any(case.settled_at and flag.raised_at > case.settled_at for flag in raised)
    case.open = case.state in Case.OPEN or unseen


def most_pressing(case: Case, deadlines: Iterable[Deadline]) -> date | None:
    """The first deadline that was still ahead when the request came, or else the last."""
    days = [deadline.date for deadline in deadlines if deadline.state != Deadline.State.DISMISSED]
    ahead = [day for day in days if day >= timezone.localdate(case.received_at)]
    return min(ahead) if ahead else max(days, default=None)


def log(
    request: Request, by: User | None, kind: Event.Kind, what: str = "", note: str = ""
) -> None:
    """Add to the timeline and the audit trail. `what` may say more than the kind's own words."""
    Event.objects.create(request=request, by=by, kind=kind, what=what or kind.label, note=note)
    audit.record(by, audit.Action.CHANGED, str(kind.label), [request.pk])


def close(request: Request, by: User, reason: str, note: str = "") -> None:
    if reason == Outcome.OTHER and not note:
        raise Refused("Say what the reason is.")
    with changing(request) as case:
        if (case.state, case.outcome) == (Case.State.CLOSED, reason):
            return
        case.require(*Case.WITH_STAFF)  # A lawyer's matter is theirs to finish.
        case.move(Case.State.CLOSED, reason)
        kind = Event.Kind.CLOSED_FOR_CONFLICT if reason == Outcome.CONFLICT else Event.Kind.CLOSED
        log(request, by, kind, standing(case.state, reason), note)


def reopen(request: Request, by: User, note: str = "") -> None:
    """Put a referred, closed or imported request in the queue."""
    with changing(request) as case:
        if case.with_staff:
            return
        if case.state not in Case.FINISHED:
            raise Conflict("A lawyer has this request. Take it back from them instead.")
        case.return_to_staff()
        log(request, by, Event.Kind.REOPENED, note=note)


def add_note(request: Request, by: User, note: str) -> None:
    with changing(request):
        last = request.events.order_by("pk").last()
        if not (last and (last.by_id, last.note) == (by.pk, note)):
            log(request, by, Event.Kind.NOTE, note=note)
