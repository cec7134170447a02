"""Model versions, what they predicted, and what they suggest."""

from collections.abc import Iterable
from typing import Any

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.database import Singleton
from triage.intake.models import Request, Scheme
from triage.jobs.models import Job


class VersionQuerySet(models.QuerySet["ModelVersion"]):
    def trained(self) -> "VersionQuerySet":
        return self.filter(trained_at__isnull=False)

    def active(self) -> "ModelVersion | None":
        return self.filter(active=True).first()


class ModelVersion(models.Model):
    """A training run and, once it has finished, the model that it made."""

    class Recipe(models.TextChoices):
        FAST = "fast", "Fast"
        BERT = "bert", "Fine-tuned BERT"

    recipe = models.CharField(max_length=10, choices=Recipe, default=Recipe.FAST)
    scheme = models.CharField(max_length=10, choices=Scheme, default=Scheme.ANNOTATOR)
    settings = models.JSONField(default=dict, help_text="Where it departs from the recipe's own.")
    day_one = models.BooleanField(
        db_column="starter",
        default=False,
        help_text="Made by itself, from the areas alone, for want of another.",
    )
    activate_when_trained = models.BooleanField(default=False)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    trained_at = models.DateTimeField(null=True)
    file = models.FileField(blank=True)
    companion = models.FileField(
        blank=True,
        default="",
        db_default="",
        help_text="Reads other languages, once one is needed.",
    )
    area_ids = models.JSONField(default=list, help_text="The model's columns, in order.")
    areas_digest = models.CharField(max_length=64, blank=True)
    labelled = models.PositiveIntegerField(default=0, help_text="Texts that it learned from.")
    data = models.JSONField(default=dict, help_text="Counts and a digest of what it was given.")
    record = models.JSONField(default=dict, help_text="Settings in full, seed, device, losses.")
    libraries = models.JSONField(default=dict)
    evaluation = models.JSONField(default=dict, help_text="Held-out figures, against majority.")
    gate = models.JSONField(default=dict, help_text="The gate's latest verdict on it.")
    signs = models.JSONField(
        default=dict, db_default={}, help_text="Which stories changed in the counterfactual test."
    )
    withdrawn = models.PositiveIntegerField(
        default=0, help_text="Texts that it learned from and that were since erased or withdrawn."
    )
    active = models.BooleanField(default=False)

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["active"], condition=models.Q(active=True), name="one_active_version"
            ),
            models.CheckConstraint(
                condition=models.Q(active=False) | models.Q(trained_at__isnull=False),
                name="active_version_is_trained",
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("learning:version", args=[self.pk])

    def knows_any(self, areas: Iterable[Area]) -> bool:
        return not {area.pk for area in areas}.isdisjoint(self.area_ids)


class Activation(models.Model):
    class Kind(models.TextChoices):
        AUTOMATIC = "automatic", "Put in use as the day-one model"
        PASSED = "passed", "Put in use by the gate"
        UNCOMPARED = "uncompared", "Put in use without a comparison"
        CHOSEN = "chosen", "Chosen by a person"
        OVERRIDDEN = "overridden", "Put in use although the gate refused it"
        ROLLBACK = "rollback", "Put back in use by a rollback"

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="activations")
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    verdict = models.TextField(help_text="What the gate said.")
    reason = models.TextField(blank=True, help_text="Why a person chose it, if one did.")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.UNCOMPARED)
    areas_digest = models.CharField(
        max_length=64, blank=True, default="", help_text="Of the service's areas at the time."
    )
    ahead = models.JSONField(
        default=list, help_text="Earlier versions that it has not matched, which the next faces."
    )


class Prediction(models.Model):
    """A labelled request's part in a training run. Reports read these, never a model's own fit."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="predictions")
    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    learned = models.BooleanField(help_text="The finished model learned from this request.")
    probabilities = models.BinaryField(
        null=True, help_text="Float32, one for each of the model's areas, from a fit without it."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "request"], name="one_prediction_each")
        ]


class Suggestion(models.Model):
    """What a model makes of a request. Re-scoring replaces it; a review keeps its own copy."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    areas = models.ManyToManyField(Area, related_name="+", help_text="Those suggested, if any.")
    probabilities = models.JSONField(help_text="From an area's id, as a string, to 0 to 1.")
    guess = models.ForeignKey(
        Area,
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The likeliest area, if none is suggested. It never counts as a suggestion.",
    )

    @property
    def caveat(self) -> str:
        """What a reviewer should know of where it came from, if anything."""
        if self.version.active:
            return ""
        return f"This was scored by model version {self.version_id}, which is no longer in use."


class Decision(models.Model):
    """What staff decided with suggestions in view: fit to learn from, but no test of a model."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)
    weights = models.JSONField(help_text="From an area's id, as a string, to 1 or 0.")


class Embedding(models.Model):
    """What an encoder made of a text. It belongs to the text's request, and goes when that does."""

    digest = models.CharField(max_length=64, primary_key=True, help_text="Of encoder and text.")
    request = models.ForeignKey(Request, models.CASCADE, null=True, related_name="+")
    value = models.BinaryField()


class Retraining(Singleton):
    after_labels = models.PositiveIntegerField(
        "Retrain after this many new labels",
        null=True,
        blank=True,
        help_text="Counts texts labelled or relabelled since the last run. Leave empty for never.",
    )
    activate = models.BooleanField("Use the new version if it passes the gate", default=True)


class TierSettings(Singleton):
    """The F0.5 that an area needs for each tier. Below `third` is Tier IV."""

    first = models.FloatField("Tier I from", default=0.75)
    second = models.FloatField("Tier II from", default=0.55)
    third = models.FloatField("Tier III from", default=0.25)
    minimum = models.PositiveIntegerField(
        "True cases needed for Tier I or II",
        default=20,
        help_text="With fewer, a good score may be luck.",
    )


def create_unless_erased(model: type[models.Model], rows: Iterable[Any]) -> None:
    """Store new rows, leaving out those whose request was erased while they were worked out."""
    for batch in batched(rows):
        with transaction.atomic():
            owners = Request.objects.filter(pk__in=[row.request_id or 0 for row in batch])
            present = {None, *owners.values_list("pk", flat=True)}
            kept = [row for row in batch if row.request_id in present]
            model._default_manager.bulk_create(kept, ignore_conflicts=True)
