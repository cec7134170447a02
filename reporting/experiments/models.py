"""Experiments, the data that each froze, and the folds that have finished."""

from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from triage.accounts.models import User
from triage.intake.models import Release, Request
from triage.jobs.models import Job, State
from triage.jobs.runs import is_live
from triage.learning.models import ModelVersion
from triage.nlp.evaluation.crossvalidation import Arm, plan


class Variation(models.TextChoices):
    THRESHOLDS = "thresholds", "A threshold learned for each area"
    VALIDATION = "validation", "Validating on majority labels"
    THEME = "theme", "Areas grouped by theme"
    SPECIALISATION = "specialisation", "Areas grouped by specialisation"


class Status(models.TextChoices):
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    STOPPED = "stopped"


class Experiment(models.Model):
    """A repeated cross-validation. Its `jobs` are the workers', or the one that a command holds."""

    recipe = models.CharField(max_length=10, choices=ModelVersion.Recipe)
    settings = models.JSONField(default=dict, help_text="Where it departs from the recipe's own.")
    schemes = models.JSONField(help_text="The label sets to train on.")
    variations = models.JSONField(default=list)
    folds = models.PositiveSmallIntegerField()
    runs = models.PositiveSmallIntegerField()
    seed = models.PositiveIntegerField(default=0)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    jobs = models.ManyToManyField(Job, related_name="+", help_text="Since it was last started.")

    levels = models.JSONField(default=list, help_text="The areas and their groups, once frozen.")
    texts = models.PositiveIntegerField(default=0, help_text="How many were frozen.")
    notes = models.JSONField(default=list, help_text="What a reader of its results should know.")
    results = models.JSONField(default=list)
    results_folds = models.PositiveIntegerField(default=0, help_text="Folds that `results` covers.")

    def __str__(self) -> str:
        return f"Experiment {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Fixed now, since another machine's worker may be set to another encoder.
        if self._state.adding and self.recipe == ModelVersion.Recipe.FAST and settings.ENCODER:
            self.settings = {"encoder": settings.ENCODER} | self.settings
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("experiments:detail", args=[self.pk])

    @property
    def row(self) -> "models.QuerySet[Experiment]":
        return Experiment.objects.filter(pk=self.pk)

    @property
    def arms(self) -> list[Arm]:
        return plan(self.schemes, self.variations)

    @property
    def total(self) -> int:
        return self.folds * self.runs

    @property
    def finished(self) -> bool:
        return self.results_folds == self.total

    @cached_property
    def status(self) -> Status:
        if self.finished:
            return Status.FINISHED
        jobs = self.jobs.all()
        if any(map(is_live, jobs)):
            return Status.RUNNING
        return Status.FAILED if any(job.state == State.FAILED for job in jobs) else Status.STOPPED

    def missing(self) -> list[int]:
        done = set(self.finished_folds.values_list("number", flat=True))
        return [number for number in range(self.total) if number not in done]


class DatasetEntryQuerySet(models.QuerySet["DatasetEntry"]):
    def usable(self) -> "DatasetEntryQuerySet":
        return self.filter(request__in=Release.objects.usable().values("pk"))


class DatasetEntry(models.Model):
    """A request's labels and folds as they were frozen. Its words stay in its release alone."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="entries")
    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    family = models.PositiveIntegerField(help_text="Shared by duplicates.")
    folds = models.JSONField(help_text="The fold that tests it in each run.")
    weights = models.BinaryField(help_text="Float32: a row per label set, the levels side by side.")

    objects = DatasetEntryQuerySet.as_manager()

    class Meta:
        db_table = "experiments_entry"  # Backups hold this name.


class Fold(models.Model):
    """A finished fold. Numbers count on through the runs, from 0."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="finished_folds")
    number = models.PositiveSmallIntegerField()
    cpu_seconds = models.FloatField()
    outcomes = models.BinaryField(help_text="Counts by entry and arm, until the experiment ends.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["experiment", "number"], name="one_result_per_fold")
        ]
