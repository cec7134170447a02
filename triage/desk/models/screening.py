"""Flags, hints and evidence. They hold offsets into `Request.full_text`, not words."""

from typing import NamedTuple

from django.db import models
from django.db.models import Count, Q
from django.utils import timezone

from triage.accounts.models import User
from triage.intake.models import Request
from triage.nlp import screening


class Sign(models.Model):
    """One kind of emergency and the words that point to it: a flag or a hint, never both."""

    kind = models.CharField(max_length=20, choices=screening.KINDS)
    spans = models.JSONField(default=list, help_text="[start, end] of the words that raised it.")
    request: "models.ForeignKey[Request, Request]"

    class Meta:
        abstract = True

    @property
    def label(self) -> str:
        return screening.KINDS[self.kind]

    @property
    def quotes(self) -> list[str]:
        return [self.request.full_text[start:end] for start, end in self.spans]


class Verdict(models.TextChoices):
    ACTED_ON = "acted_on", "Acted on"
    FALSE_ALARM = "false_alarm", "A false alarm"
    # Version 0.1.0 had one button for both.
    CLEARED = "cleared", "Cleared"


class Tally(NamedTuple):
    confirmed: int
    false_alarms: int
    raised_by_staff: int
    raised_by_answer: int


class FlagQuerySet(models.QuerySet["Flag"]):
    def live(self) -> "FlagQuerySet":
        """Those that nobody has dealt with."""
        return self.filter(verdict="")

    def warnings(self) -> "FlagQuerySet":
        """Those that a lawyer is told of."""
        return self.filter(verdict__in=("", Verdict.ACTED_ON))

    def tally(self) -> dict[str, Tally]:
        """What staff made of these flags, for each kind that is among them.

        Of those that screening raised, `confirmed` were acted on and `false_alarms` dismissed, so
        its live precision is confirmed / (confirmed + false_alarms). A live flag is neither, nor
        is one that 0.1.0 cleared. Those that screening missed or only hinted at were
        `raised_by_staff` or by the person's own answer. Neither counts a false alarm.
        """
        wrong = Q(verdict=Verdict.FALSE_ALARM)
        missed, answered = Q(by_screening=False) & ~wrong, Q(from_answer=True, raised_by=None)
        by_kind = self.order_by("kind").values_list("kind")
        counts = by_kind.annotate(
            confirmed=Count("pk", filter=Q(by_screening=True, verdict=Verdict.ACTED_ON)),
            false_alarms=Count("pk", filter=Q(by_screening=True) & wrong),
            raised_by_staff=Count("pk", filter=missed & ~answered),
            raised_by_answer=Count("pk", filter=missed & answered),
        )
        return {kind: Tally(*numbers) for kind, *numbers in counts}


class Flag(Sign):
    """A confident finding. Once a person has raised or judged it, screening leaves it standing."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="flags", db_index=False)
    raised_at = models.DateTimeField(default=timezone.now)
    by_screening = models.BooleanField(db_default=True, help_text="Or else staff raised it first.")
    from_answer = models.BooleanField(
        db_default=False, default=False, help_text="The person's answer to a question raised it."
    )
    raised_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Who raised or restored it."
    )
    verdict = models.CharField(max_length=12, choices=Verdict, default="", db_default="")
    cleared_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Who gave the verdict."
    )
    note = models.TextField(default="", db_default="", help_text="What they wrote with it.")

    objects = FlagQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["request", "kind"], name="one_flag_per_kind")
        ]

    @property
    def live(self) -> bool:
        return not self.verdict

    @property
    def acted_on(self) -> bool:
        return self.verdict == Verdict.ACTED_ON

    @property
    def cleared(self) -> bool:
        """It no longer warns anyone."""
        return not (self.live or self.acted_on)

    @property
    def untouched(self) -> bool:
        return self.live and self.raised_by_id is None and not self.from_answer


class Hint(Sign):
    """A weaker sign, which is marked in the story and does not move the request."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="hints", db_index=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["request", "kind"], name="one_hint_per_kind")
        ]


class Evidence(models.Model):
    """The passages that support each area that a version suggested."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    passages = models.JSONField(help_text="From an area's id to a list of [start, end].")
