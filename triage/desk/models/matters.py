"""Requests as they are offered to lawyers."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from triage.accounts.models import User
from triage.intake.models import Request

LIVE = ("offered", "accepted")


class MatterQuerySet(models.QuerySet["Matter"]):
    def live(self) -> "MatterQuerySet":
        """Those that count against a lawyer's capacity, and that the lawyer may open."""
        return self.filter(state__in=LIVE)


class Matter(models.Model):
    """A request as offered to one lawyer, who knows it by this row's number."""

    class State(models.TextChoices):
        OFFERED = "offered"
        ACCEPTED = "accepted"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"
        FINISHED = "finished"

    request = models.ForeignKey(Request, models.CASCADE, related_name="matters")
    lawyer = models.ForeignKey(User, models.PROTECT, related_name="matters")
    state = models.CharField(max_length=10, choices=State, default=State.OFFERED)
    offered_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    to_tell = models.BooleanField(default=False, help_text="An e-mail about its state is owed.")

    objects = MatterQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "lawyer"], name="matter_load"),
            models.Index(fields=["id"], condition=Q(to_tell=True), name="matter_to_tell"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["request"], condition=Q(state__in=LIVE), name="one_lawyer_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Matter {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.state in LIVE
