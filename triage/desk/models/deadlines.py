"""Deadlines, and the time limits that some are worked out from."""

import re
from functools import cached_property
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from triage.core.database import Singleton
from triage.intake.models import Request
from triage.nlp import deadlines
from triage.nlp.deadlines.limits import UNITS

MAX_LENGTH = 11_000
UNCHECKED = "No lawyer has checked this limit."


class Quoting(models.Model):
    """`start` and `end` are offsets into `Request.full_text`."""

    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    added_at = models.DateTimeField(null=True, help_text="When its words came, if they came later.")
    request: "models.ForeignKey[Request, Request]"

    class Meta:
        abstract = True

    @property
    def quote(self) -> str:
        return self.request.full_text[self.start : self.end]


class Deadline(Quoting):
    class State(models.TextChoices):
        UNCONFIRMED = "unconfirmed"
        CONFIRMED = "confirmed"
        DISMISSED = "dismissed"

    request = models.ForeignKey(Request, models.CASCADE, related_name="deadlines")
    kind = models.CharField(max_length=20, choices=deadlines.KINDS)
    date = models.DateField()
    state = models.CharField(max_length=12, choices=State, default=State.UNCONFIRMED)
    found = models.DateField(null=True, help_text="The date as read. Empty if staff added it.")
    rule = models.TextField(blank=True, help_text="How the date as read was worked out.")
    limit = models.CharField(max_length=100, db_default="", help_text="Its time limit's name.")
    unanchored = models.BooleanField(
        db_default=False,
        help_text="It counts from the date received, which is not known, so it may be too late.",
    )

    class Meta:
        ordering = ["date", "pk"]

    @property
    def label(self) -> str:
        return self.limit or deadlines.KINDS[self.kind]

    @property
    def in_doubt(self) -> bool:
        """It is unanchored, and no person has settled it."""
        return self.unanchored and self.state == self.State.UNCONFIRMED


class TimeLimitQuerySet(models.QuerySet["TimeLimit"]):
    def in_force(self, rules: "DeadlineRules") -> "TimeLimitQuerySet":
        limits = self if rules.australian else self.filter(shipped=False)
        return limits.filter(state__in=["", *rules.states]) if rules.states else limits


class TimeLimit(models.Model):
    name = models.CharField(max_length=100, help_text="Such as 'Unfair dismissal claim'.")
    length = models.PositiveSmallIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(MAX_LENGTH)],
        help_text="Day one is the day after the event. Weekends and holidays count.",
    )
    unit = models.CharField(max_length=6, choices=[(unit, unit) for unit in UNITS], default="days")
    state = models.CharField(
        max_length=30,
        blank=True,
        default="",
        help_text="Such as 'VIC'. Leave it empty if the limit holds everywhere.",
    )
    triggers = models.TextField(
        "words that name the event",
        max_length=2000,
        help_text="Separate them with commas or new lines: sacked, let go, lost my job.",
    )
    examples = models.TextField(
        "sentences that tell of the event",
        max_length=4000,
        blank=True,
        default="",
        help_text="A few invented ones, one to a line. Stories that mean the same also match.",
    )
    source = models.CharField(max_length=200, help_text="The Act and section.")
    note = models.TextField(
        max_length=1000, blank=True, default="", help_text="Staff see it beside each deadline."
    )
    checked = models.BooleanField(
        "A lawyer has checked this limit against its source", default=False
    )
    shipped = models.BooleanField(default=False, editable=False, help_text="Of the Australian set.")

    objects = TimeLimitQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.state = self.state.upper()
        super().save(*args, **kwargs)

    @cached_property
    def spec(self) -> deadlines.TimeLimit:
        return deadlines.TimeLimit(
            name=self.name,
            length=self.length,
            unit=self.unit,
            triggers=_items(self.triggers, r"[\n,;|，、؛،]"),
            source=self.source,
            state=self.state,
            examples=_items(self.examples, r"\n"),
            note=self.note if self.checked else f"{self.note} {UNCHECKED}".strip(),
        )


def _items(text: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, (item.strip(" \t\r'\"“”‘’") for item in re.split(separator, text))))


class RunningLimit(Quoting):
    """A story tells of the event that starts a limit, but not when. Staff can ask."""

    request = models.ForeignKey(
        Request, models.CASCADE, related_name="running_limits", db_index=False
    )
    limit = models.ForeignKey(TimeLimit, models.CASCADE, related_name="+")
    happened = models.DateField(null=True, help_text="The day of the event, as staff were told.")
    dismissed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["request", "limit"], name="one_per_limit")]

    @property
    def to_ask(self) -> bool:
        return not (self.happened or self.dismissed)


class DeadlineRules(Singleton):
    australian = models.BooleanField(
        "Use the Australian time limits",
        default=True,
        help_text="Unticked, only the limits that you have added are used.",
    )
    states = models.JSONField(
        default=list, blank=True, help_text="Those whose limits are used. Empty means all."
    )
    offered = models.JSONField(
        default=list,
        editable=False,
        help_text="The shipped limits that have been added, so that a deleted one stays deleted.",
    )
