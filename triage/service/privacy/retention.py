"""Which requests the retention period has run out on."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from triage.accounts.models import AuditEvent
from triage.desk.models import Case
from triage.intake.models import Request

FINISHED = Q(case__state__in=Case.FINISHED, case__open=False)


def old(days: int | None) -> QuerySet[Request]:
    """Those that neither arrived nor changed in the last `days`. None, if there is no period."""
    if days is None:
        return Request.objects.none()
    since = timezone.now() - timedelta(days=days)
    changes = AuditEvent.objects.filter(
        action=AuditEvent.Action.CHANGED, at__gte=since, request_id__isnull=False
    )
    changed = changes.values("request_id")
    arrived = Request.objects.filter(created_at__lt=since)
    return arrived.exclude(pk__in=changed).exclude(case__settled_at__gte=since)


def expired(days: int | None) -> QuerySet[Request]:
    return old(days).filter(FINISHED)


def held_over(days: int | None) -> QuerySet[Request]:
    """Old enough, but someone may still be waiting for help or getting it."""
    return old(days).exclude(FINISHED)
