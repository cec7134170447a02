"""Who the service is for, and what staff decided about one person."""

from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import Singleton
from triage.intake.models.requests import Request


class EligibilityRules(Singleton):
    answers = models.JSONField(
        default=list, help_text="For each rule, its wordings: [question, qualifying, choices]."
    )
    any_answer = models.BooleanField(default=False, help_text="Meeting one of those is enough.")
    postcodes = models.TextField(blank=True, help_text="Those that qualify, as they were typed.")


class EligibilityDecision(models.Model):
    request = models.OneToOneField(
        Request, models.CASCADE, primary_key=True, related_name="eligibility"
    )
    eligible = models.BooleanField()
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
