"""Requests as they are offered to lawyers, and their hand-off to a case management system."""

import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import Singleton
from triage.intake.models import Request

LIVE = ("offered", "accepted")


class MatterQuerySet(models.QuerySet["Matter"]):
    def held(self) -> "MatterQuerySet":
        """Those whose request is with the lawyer, though an offer's time may just have run out."""
        return self.filter(state__in=LIVE)

    def live(self) -> "MatterQuerySet":
        """Those that count against a lawyer's capacity, and that the lawyer may open."""
        return self.held().exclude(_out_of_time())

    def lapsed(self) -> "MatterQuerySet":
        """Offers whose time has run out, and whose requests have yet to go back to staff."""
        return self.filter(_out_of_time())


def _out_of_time() -> Q:
    return Q(state="offered", expires_at__lte=timezone.now())


class Matter(models.Model):
    """A request as offered to one lawyer, who knows it by this row's number."""

    class State(models.TextChoices):
        OFFERED = "offered"
        ACCEPTED = "accepted"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"
        FINISHED = "finished"
        EXPIRED = "expired"

    class Result(models.TextChoices):
        ADVISED = "advised", "Advice given"
        DRAFTED = "drafted", "Letters or documents prepared"
        SETTLED = "settled", "Settled by agreement"
        REPRESENTED = "represented", "Represented at a court or tribunal"
        REFERRED = "referred", "Referred elsewhere"
        NO_CONTACT = "no_contact", "Lost contact with the client"
        WITHDRAWN = "withdrawn", "The client no longer wants help"
        OTHER = "other", "Another outcome"

    request = models.ForeignKey(Request, models.CASCADE, related_name="matters")
    lawyer = models.ForeignKey(User, models.PROTECT, related_name="matters")
    state = models.CharField(max_length=10, choices=State, default=State.OFFERED)
    offered_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    to_tell = models.BooleanField(default=False, help_text="An e-mail about its state is owed.")
    tell_after = models.DateTimeField(null=True, help_text="A worker claims it by moving this on.")
    expires_at = models.DateTimeField(null=True, help_text="Empty for an offer made by 0.1.0.")
    message = models.TextField(default="", db_default="", help_text="From staff to the lawyer.")
    names_seen_at = models.DateTimeField(null=True, help_text="For the firm's conflict check.")
    precautions_read = models.TextField(
        default="", db_default="", help_text="A seal of those that the lawyer has read."
    )
    precautions_told = models.TextField(
        default="", db_default="", help_text="A seal of those that need no further e-mail."
    )
    outcome = models.CharField(max_length=12, choices=Result, default="", db_default="")
    minutes = models.PositiveIntegerField(null=True, help_text="The lawyer's time, if they said.")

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
    def standing(self) -> str:
        """Its state by the clock, since no worker may be running to expire an offer."""
        late = self.expires_at is not None and self.expires_at <= timezone.now()
        return self.State.EXPIRED if late and self.state == self.State.OFFERED else self.state

    @property
    def is_live(self) -> bool:
        return self.standing in LIVE


def new_event_id() -> str:
    return f"msg_{uuid.uuid4().hex}"


class HandOffSettings(Singleton):
    url = models.TextField(blank=True, help_text="It may hold a credential.")
    secret = models.TextField(blank=True, help_text="Signs each message.")
    saved_at = models.DateTimeField(null=True)


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def failing(self) -> "DeliveryQuerySet":
        """Those that should have arrived and have not, whether or not they are still tried."""
        wanted = self.filter(matter__state__in=Delivery.SENT_WHILE)
        return wanted.filter(sent_at=None).exclude(failure="")


class Delivery(models.Model):
    """An accepted matter on its way to the case management system. It holds none of the body."""

    SENT_WHILE = (Matter.State.ACCEPTED, Matter.State.FINISHED)

    matter = models.OneToOneField(Matter, models.CASCADE, primary_key=True)
    event_id = models.CharField(max_length=36, default=new_event_id)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(
        null=True,
        default=timezone.now,
        db_index=True,
        help_text="Of the next attempt, if there is one. A worker claims it by moving this on.",
    )
    attempts = models.PositiveSmallIntegerField(default=0)
    failure = models.CharField(max_length=200, blank=True, help_text="Fixed words and a code only.")
    sent_at = models.DateTimeField(null=True)

    objects = DeliveryQuerySet.as_manager()
