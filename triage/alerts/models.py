"""The alert settings, who is on duty, what they are being alerted to, and what each was told."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import Singleton
from triage.intake.models import Request

WEBHOOK = "webhook"


class AlertSettings(Singleton):
    repeat_minutes = models.PositiveSmallIntegerField(
        "Repeat an alert after this many minutes",
        default=15,
        validators=[MinValueValidator(1), MaxValueValidator(240)],
        help_text="From 1 to 240. It repeats until someone opens the request.",
    )
    webhook_url = models.TextField(blank=True, help_text="A credential, like the secret.")
    webhook_secret = models.TextField(blank=True, help_text="Signs each message.")


class Duty(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="duty")
    since = models.DateTimeField(default=timezone.now)


class Alert(models.Model):
    """A request is "now", and nobody has opened it since it became so.

    Ids rise in the order that alerts are noticed. Times could not say which are new to a recipient,
    since an import commits its requests some while after it has graded them.
    """

    request = models.OneToOneField(Request, models.CASCADE, related_name="+")
    since = models.DateTimeField(help_text="The `Case.now_since` that it is for.")


class Recipient(models.Model):
    """A person's e-mail, or the webhook. Each keeps its own pace, so one that fails delays none."""

    key = models.CharField(max_length=30, primary_key=True, help_text="`WEBHOOK`, or a user's id.")
    told_up_to = models.BigIntegerField(default=0, help_text="The newest alert that it was sent.")
    told_at = models.DateTimeField(null=True, help_text="When it was sent that.")
    not_before = models.DateTimeField(null=True, help_text="A worker claims it by moving this on.")
    delivered_at = models.DateTimeField(null=True, help_text="Of an alert or a test.")
    failed_at = models.DateTimeField(null=True)
    failure = models.CharField(max_length=200, blank=True, help_text="Fixed words and a code only.")

    @property
    def failing(self) -> bool:
        if self.failed_at and self.delivered_at:
            return self.failed_at > self.delivered_at
        return bool(self.failed_at)
