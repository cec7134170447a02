"""The retention period, and erasures whose last traces are still to be cleared."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from triage.accounts.models import AuditEvent
from triage.core.database import Singleton
from triage.desk.models import Case
from triage.intake.models import Request

FINISHED = models.Q(case__state__in=Case.FINISHED, case__open=False)


class Retention(Singleton):
    days = models.PositiveIntegerField(null=True, help_text="Empty to keep everything.")

    def expired(self) -> models.QuerySet[Request]:
        return self._old().filter(FINISHED)

    def held_over(self) -> models.QuerySet[Request]:
        """Old enough, but someone may still be waiting for help or getting it."""
        return self._old().exclude(FINISHED)

    def _old(self) -> models.QuerySet[Request]:
        """Those that neither arrived nor changed in the period. None, if there is no period."""
        if self.days is None:
            return Request.objects.none()
        since = timezone.now() - timedelta(days=self.days)
        changes = AuditEvent.objects.filter(
            action=AuditEvent.Action.CHANGED, at__gte=since, request_id__isnull=False
        )
        changed = changes.values("request_id")
        arrived = Request.objects.filter(created_at__lt=since)
        return arrived.exclude(pk__in=changed).exclude(case__settled_at__gte=since)


class Wording(models.Model):
    """Digests of a request's story and names as they were before a change.

    A file or a backup may still hold them that way when the request is erased.
    """

    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    story = models.CharField(max_length=64)
    by_id = models.CharField(max_length=64)
    digests = models.JSONField()


class Sweep(models.Model):
    """Stored with an erasure and deleted once the database's files are clean of it.

    So a crash in between leaves the work for a worker to find.
    """

    vacuumed = models.BooleanField(default=False)
