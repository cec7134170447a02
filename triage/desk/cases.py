"""Giving every request a case, and keeping its place in the queue true."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date

from django.conf import settings
from django.db import connection, models, transaction
from django.db.models import F, Q, QuerySet, Value, When
from django.db.models.functions import Random
from django.db.models.lookups import LessThan
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Conflict
from triage.desk.models import Case, Deadline, Event, Flag, Rank, Stage
from triage.desk.models.cases import OPEN_STAGES
from triage.intake.models import Request

# A threat to someone's life comes before a threat to their home or liberty.
DANGERS = {"violence", "self_harm", "child_at_risk"}


def admit(requests: QuerySet[Request]) -> None:
    """Give a case to each that lacks one, in one statement, since an import may have 100,000."""
    waiting = Q(status=Request.Status.WAITING)
    labelled = Q(status=Request.Status.LABELLED)
    stages = When(waiting, Value(Stage.WAITING.value)), When(labelled, Value(Stage.LABELLED.value))
    columns = {
        "request_id": F("pk"),
        "received_at": F("created_at"),
        "stage": models.Case(*stages, default=Value(Stage.HAND_OFF.value)),
        "open": ~labelled,
        "blind": waiting & Q(LessThan(Random(), settings.BLIND_SHARE)),
        "names_indexed": Q(client_name="", other_party=""),
        "meaning_read": labelled,
    }
    rows = requests.filter(case=None).values(**{f"new_{n}": v for n, v in columns.items()})
    select, parameters = rows.query.sql_with_params()
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Case._meta.db_table} ({names}) {select} ON CONFLICT DO NOTHING",
            parameters,
        )


def any_unadmitted() -> bool:
    """Imports write requests directly. Two counts notice that far sooner than a join would."""
    return Request.objects.count() != Case.objects.count()


def admit_all() -> None:
    if any_unadmitted():
        admit(Request.objects.all())


def follow_labels(request_ids: Collection[int], **_: object) -> None:
    """A waiting request leaves the queue when it is imported again with labels."""
    labelled = Request.objects.filter(status=Request.Status.LABELLED)
    if len(request_ids) == 1:
        labelled = labelled.filter(pk__in=request_ids)
    waiting = Case.objects.filter(stage=Stage.WAITING, pk__in=labelled.values("pk"))
    # A flag or deadline holds it there, as labels say nothing about whether anyone was helped.
    waiting.filter(rank__gte=Rank.UNSCREENED).update(stage=Stage.LABELLED, open=False, blind=False)


@contextmanager
def changing(request: Request) -> Iterator[Case]:
    """A transaction in which nobody else changes the request. Its case is saved at the end."""
    with transaction.atomic():
        admit(Request.objects.filter(pk=request.pk))
        case = Case.objects.select_for_update().filter(pk=request.pk).first()
        if case is None:
            raise Conflict("This request has just been erased.")
        yield case
        place(case, Flag.objects.filter(request=case.pk), Deadline.objects.filter(request=case.pk))
        case.save()
    request.case = case


def place(case: Case, flags: Iterable[Flag], deadlines: Iterable[Deadline]) -> None:
    """Set whether and where the case stands in the queue, given all its flags and deadlines."""
    raised = [flag for flag in flags if not flag.cleared]
    case.due = most_pressing(case, deadlines)
    # A story that screening could not read may hold anything.
    if any(flag.kind in DANGERS for flag in raised) or (case.unreadable and not case.reviewed_at):
        due, missed, neither = Rank.DANGER_AND_DUE, Rank.DANGER_AND_MISSED, Rank.DANGER
    elif raised:
        due, missed, neither = Rank.FLAGGED_AND_DUE, Rank.FLAGGED_AND_MISSED, Rank.FLAGGED
    else:
        due, missed = Rank.DUE, Rank.MISSED
        neither = Rank.ORDINARY if case.screened_with else Rank.UNSCREENED
    if case.due:
        case.rank = due if case.due >= timezone.localdate(case.received_at) else missed
    else:
        case.rank = neither
    # A flag that came after the hand-off is one that nobody has seen.
    unseen = any(case.settled_at and flag.raised_at > case.settled_at for flag in raised)
    case.open = case.stage in OPEN_STAGES or unseen


def most_pressing(case: Case, deadlines: Iterable[Deadline]) -> date | None:
    """The first deadline that was still ahead when the request came, or else the last."""
    days = [deadline.date for deadline in deadlines if deadline.state != Deadline.State.DISMISSED]
    ahead = [day for day in days if day >= timezone.localdate(case.received_at)]
    return min(ahead) if ahead else max(days, default=None)


def log(request: Request, by: User | None, trail: str, what: str = "", note: str = "") -> None:
    """Add to the timeline and the audit trail.

    The trail outlives the request, so `trail` is fixed words. `what` may say more.
    """
    Event.objects.create(request=request, by=by, what=what or trail, note=note)
    audit.record(by, audit.Action.CHANGED, trail, [request.pk])
