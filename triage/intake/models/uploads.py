"""Files of requests, what is remembered of them, and which way round dates are read."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import Singleton
from triage.intake.models.requests import Request
from triage.jobs.models import Job

UPLOADS_KEPT = timedelta(days=1)


class UploadQuerySet(models.QuerySet["Upload"]):
    def stale(self) -> "UploadQuerySet":
        return self.exclude(file="").filter(created_at__lt=timezone.now() - UPLOADS_KEPT)


class Upload(models.Model):
    """A file of requests, from its preview to its import. Only the counts outlast that."""

    name = models.CharField(max_length=255)
    file = models.FileField(upload_to="uploads")
    released = models.BooleanField(help_text="Declared both de-identified and consented to.")
    past_clients = models.BooleanField(db_default=False, help_text="It has names and no stories.")
    history = models.BooleanField(db_default=False, help_text="Its rows are stored as closed.")
    update = models.BooleanField(db_default=False, help_text="Changed rows update their requests.")
    columns = models.JSONField(null=True, help_text="[header, field] pairs, if staff chose them.")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    preview = models.JSONField(default=dict, help_text="Holds the start of some stories.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    outcome = models.JSONField(default=list, help_text="What the import did, in sentences.")

    objects = UploadQuerySet.as_manager()


class ColumnMapping(models.Model):
    """What staff last said that the columns of a file with these headers mean."""

    headers = models.CharField(max_length=64, primary_key=True, help_text="A digest of them all.")
    fields = models.JSONField(help_text="For each header, in sorted order: its field, or nothing.")


class Baseline(models.Model):
    """A request as a file last gave it, which tells the file's changes from those of staff."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    marks = models.CharField(max_length=250, help_text="`importing.stored.Marks`: short digests.")


class DateOrder(Singleton):
    day_first = models.BooleanField(
        "Read dates day first",
        default=True,
        help_text="Ticked, 3/4 is 3 April. Unticked, it is March 4.",
    )
