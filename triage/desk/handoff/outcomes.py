"""Referring, closing and reopening a request, and writing a note on it."""

from django.utils import timezone

from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import cases
from triage.desk.models import Case, Outcome, Service, Stage
from triage.desk.related.others import standing
from triage.intake.models import Request


def refer(request: Request, by: User, service: Service, note: str = "") -> None:
    """Record a referral. Nothing is sent to the service."""
    with cases.changing(request) as case:
        if (case.stage, case.service_id) == (Stage.REFERRED, service.pk):
            return
        check_with_staff(case)
        case.stage, case.service, case.settled_at = Stage.REFERRED, service, timezone.now()
        cases.log(request, by, "Referred", f"Referred to {service}", note)


def close(request: Request, by: User, reason: str, note: str = "") -> None:
    if reason == Outcome.OTHER and not note:
        raise Refused("Say what the reason is.")
    with cases.changing(request) as case:
        if (case.stage, case.outcome) == (Stage.CLOSED, reason):
            return
        check_with_staff(case)
        case.stage, case.outcome, case.settled_at = Stage.CLOSED, reason, timezone.now()
        cases.log(request, by, "Closed", standing(case.stage, reason), note)


def reopen(request: Request, by: User, note: str = "") -> None:
    """Put a referred, closed or imported request in the queue."""
    with cases.changing(request) as case:
        if case.with_staff:
            return
        if case.stage in (Stage.OFFERED, Stage.ACCEPTED):
            raise Conflict("A lawyer has this request. Take it back from them instead.")
        if case.stage == Stage.LABELLED:
            case.meaning_read = False
        # Left as history, it would get no suggestion, and `follow_labels` would take it out again.
        history = Request.objects.filter(pk=request.pk, status=Request.Status.LABELLED)
        history.update(status=Request.Status.WAITING)
        return_to_staff(case)
        cases.log(request, by, "Put it in the queue", note=note)


def return_to_staff(case: Case) -> None:
    case.stage = Stage.HAND_OFF if case.reviewed_at else Stage.WAITING
    case.settled_at, case.service, case.outcome = None, None, ""


def add_note(request: Request, by: User, note: str) -> None:
    with cases.changing(request):
        last = request.events.order_by("pk").last()
        if not (last and (last.by_id, last.note) == (by.pk, note)):
            cases.log(request, by, "Wrote a note", note=note)


def check_with_staff(case: Case) -> None:
    if not case.with_staff:
        raise Conflict(f"Nothing was changed, as it is now {Stage(case.stage).label.lower()}.")
