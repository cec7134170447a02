from django.db import transaction

from triage.accounts.models import User
from triage.core.progress import Progress
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.jobs.models import OPEN, Queue
from triage.jobs.registry import task
from triage.learning import gate, serving, training
from triage.learning.data import usable_decisions, usable_labels
from triage.learning.models import ModelVersion, Retraining


def _rescoring_due() -> bool:
    """An admin decides when a trained version's suggestions go. A day-one model's go unasked."""
    replaced = ModelVersion.objects.filter(day_one=True, active=False)
    return serving.outdated().filter(suggestion__version__in=replaced).exists()


@task("learning.rescore", "Score waiting requests again", Queue.BACKGROUND, due=_rescoring_due)
def rescore(progress: Progress) -> None:
    fire(Trigger.MODEL_CHANGED, list(serving.outdated().values_list("pk", flat=True)))


@task("learning.train", "Train a model", Queue.TRAINING)
def train(progress: Progress, version_id: int) -> None:
    version = ModelVersion.objects.get(pk=version_id)
    if version.trained_at is None:
        training.train(version, progress)
    else:
        training.finish(version, progress)
    if version.activate_when_trained and not version.activations.exists():
        gate.activate_if_good(version, version.created_by, progress)
    elif not version.active:
        gate.judge(version, progress)


@transaction.atomic
def start_training(version: ModelVersion) -> ModelVersion:
    """Queue the training of an unsaved version."""
    version.save()
    version.job = train.start(version.created_by, version_id=version.pk)
    version.save(update_fields=["job"])
    return version


@task("learning.activate", "Compare a model with the active one", Queue.BACKGROUND)
def activate(progress: Progress, version_id: int, by_id: int) -> None:
    version = ModelVersion.objects.get(pk=version_id)
    if not version.active:
        gate.activate_if_good(version, User.objects.get(pk=by_id), progress)


def new_labels() -> int:
    """How many texts were labelled or relabelled since the latest run began."""
    latest = ModelVersion.objects.filter(day_one=False).order_by("pk").last()
    since = {"updated_at__gt": latest.created_at} if latest else {}
    labelled = usable_labels().filter(**since).order_by().values("pk")
    return labelled.union(usable_decisions().filter(**since).order_by().values("pk")).count()


def _retraining_due() -> bool:
    needed = Retraining.load().after_labels
    if not needed or ModelVersion.objects.filter(job__state__in=OPEN).exists():
        return False
    return new_labels() >= needed


@task("learning.retrain", "Start retraining", Queue.TRAINING, due=_retraining_due)
def retrain(progress: Progress) -> None:
    """Train the way that the active version was trained."""
    if _retraining_due():
        like = ModelVersion.objects.active() or ModelVersion()
        start_training(
            ModelVersion(
                recipe=like.recipe,
                scheme=like.scheme,
                settings=like.settings,
                activate_when_trained=Retraining.load().activate,
            )
        )
