"""Stored reports. A job works them out, so that pages only read."""

from django.db import models
from django.utils import timezone

from triage.areas.models import Area
from triage.intake.models import Request, Scheme
from triage.learning.models import ModelVersion


class Report(models.Model):
    """A model version's figures. What must stay hidden is never stored, so no page can show it."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, primary_key=True)
    computed_at = models.DateTimeField(default=timezone.now)
    sources = models.CharField(max_length=64, help_text="Digest of the labels, groups and areas.")
    tiering = models.CharField(max_length=64, help_text="Digest of what decided the tiers.")
    data = models.JSONField(help_text="The rows of each table in `reporting.tables`.")


class Comparison(models.Model):
    """The latest comparison of debiasing methods. Like a report, it holds nothing hidden."""

    computed_at = models.DateTimeField(default=timezone.now)
    sources = models.CharField(max_length=64, help_text="Digest of the labels, groups and areas.")
    scheme = models.CharField(max_length=10, choices=Scheme)
    settings = models.JSONField(help_text="The fast recipe's, shared by every model compared.")
    data = models.JSONField(help_text="The rows of each table in `reporting.debiasing`.")


class Mistake(models.Model):
    """An area that a version got wrong on a held-out request, and that may be listed."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    area = models.ForeignKey(Area, models.CASCADE, related_name="+", db_index=False)
    missed = models.BooleanField(help_text="It applied and was not suggested, or else the reverse.")
    probability = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "request", "area"], name="one_mistake_each")
        ]


class Batch(models.Model):
    """Requests whose copies are brought up to date together. `reporting.census` says why."""

    LABELS = "labels"

    name = models.CharField(max_length=10, unique=True, help_text="“labels”, or a month.")
    taken_at = models.DateTimeField(default=timezone.now)
    size = models.PositiveIntegerField(default=0, help_text="Its rows then, before any erasure.")


class Counted(models.Model):
    """A request, as figures about groups count it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rows", db_index=False)
    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    facts = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "request"], name="counted_once")]
