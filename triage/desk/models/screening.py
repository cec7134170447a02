"""Flags, deadlines and evidence. They hold offsets into the request's story, never its words."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import Singleton
from triage.intake.models import Request
from triage.nlp import deadlines, screening


class Flag(models.Model):
    """A sign of one kind of emergency. Screening never deletes one or undoes its clearing."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="flags", db_index=False)
    kind = models.CharField(max_length=20, choices=screening.KINDS)
    spans = models.JSONField(default=list, help_text="[start, end] of the words that raised it.")
    raised_at = models.DateTimeField(default=timezone.now)
    cleared_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["request", "kind"], name="one_flag_per_kind")
        ]

    @property
    def cleared(self) -> bool:
        return self.cleared_by_id is not None

    @property
    def label(self) -> str:
        return screening.KINDS[self.kind]

    @property
    def quotes(self) -> list[str]:
        return [self.request.text[start:end] for start, end in self.spans]


class Deadline(models.Model):
    class State(models.TextChoices):
        UNCONFIRMED = "unconfirmed"
        CONFIRMED = "confirmed"
        DISMISSED = "dismissed"

    request = models.ForeignKey(Request, models.CASCADE, related_name="deadlines")
    kind = models.CharField(max_length=20, choices=deadlines.KINDS)
    date = models.DateField()
    state = models.CharField(max_length=12, choices=State, default=State.UNCONFIRMED)
    found = models.DateField(null=True, help_text="The date as read. Empty if staff added it.")
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    rule = models.TextField(blank=True, help_text="How the date as read was worked out.")

    class Meta:
        ordering = ["date", "pk"]

    @property
    def label(self) -> str:
        return deadlines.KINDS[self.kind]

    @property
    def quote(self) -> str:
        return self.request.text[self.start : self.end]


class TimeLimit(models.Model):
    name = models.CharField(max_length=100, help_text="Such as 'Unfair dismissal claim'.")
    days = models.PositiveSmallIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(11_000)],
        help_text="Day one is the day after the event. Weekends and holidays count.",
    )
    triggers = models.TextField(
        "words that name the event",
        max_length=2000,
        help_text="One word or phrase on each line, as people write it: 'sacked', 'let go'.",
    )
    source = models.CharField(
        max_length=200, help_text="The Act and section. Check the limit against it first."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def spec(self) -> deadlines.TimeLimit:
        phrases = tuple(filter(None, map(str.strip, self.triggers.splitlines())))
        return deadlines.TimeLimit(self.name, self.days, phrases, self.source)


class DeadlineRules(Singleton):
    day_first = models.BooleanField(
        "Read dates day first",
        default=True,
        help_text="Ticked, 3/4 is 3 April. Unticked, it is March 4.",
    )


class Evidence(models.Model):
    """The passages that support each area that a version suggested."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    passages = models.JSONField(help_text="From an area's id to a list of [start, end].")
