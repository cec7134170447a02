"""What intake staff decided, and what supported the suggestions."""

from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.areas.models import Area
from triage.intake.models import Request
from triage.learning.models import ModelVersion


class Review(models.Model):
    """One decision on a request's areas. A later one supersedes it, and neither is changed."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="reviews")
    number = models.PositiveIntegerField(help_text="1 for a request's first review, and so on.")
    latest = models.BooleanField(default=True)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    areas = models.ManyToManyField(Area, related_name="+")
    blind = models.BooleanField(default=False, help_text="Made with the suggestions hidden.")
    version = models.ForeignKey(
        ModelVersion, models.PROTECT, null=True, related_name="+", help_text="Empty if by hand."
    )
    suggested = models.JSONField(
        default=dict, help_text="What was suggested, seen or not: area id to probability."
    )
    kept = models.PositiveSmallIntegerField(default=0, help_text="Areas suggested and chosen.")
    dropped = models.PositiveSmallIntegerField(default=0, help_text="Suggested, not chosen.")
    added = models.PositiveSmallIntegerField(default=0, help_text="Chosen, not suggested.")

    class Meta:
        constraints = [
            # Two people who start from the same state claim the same number, and one is refused.
            models.UniqueConstraint(fields=["request", "number"], name="one_review_per_number")
        ]

    def set_suggested(
        self, version: int | None, suggested: dict[str, float], chosen: list[Area]
    ) -> None:
        keys = {str(area.pk) for area in chosen}
        self.version_id, self.suggested = version, suggested
        self.kept = len(keys & suggested.keys())
        self.dropped, self.added = len(suggested) - self.kept, len(keys) - self.kept


class Evidence(models.Model):
    """The passages that support each area that a version suggested."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    passages = models.JSONField(help_text="From an area's id to a list of [start, end].")
