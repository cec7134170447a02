"""Vetted guidance, and what a worker made of a story for staff."""

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from triage.intake.models import Request

MAX_ENTRIES = 5000


class LibraryQuerySet(models.QuerySet["Entry"]):
    def current(self) -> "LibraryQuerySet":
        return self.filter(retired=False)

    def public(self) -> "LibraryQuerySet":
        return self.current().filter(public=True)


class Entry(models.Model):
    """A fact sheet or standard answer. It is never deleted, so old referrals still read."""

    question = models.CharField(max_length=500, help_text="As someone with the problem would ask.")
    answer = models.TextField(max_length=5000, help_text="The short answer, in plain words.")
    explanation = models.TextField(
        max_length=30_000, blank=True, help_text="Optional: the detail, and where to get help."
    )
    public = models.BooleanField(
        "fit for the public",
        default=False,
        db_default=False,
        help_text="Someone whose story it clearly fits sees all of it once they have sent the "
        "public form, as information and not advice.",
    )
    retired = models.BooleanField("no longer offered", default=False)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)

    objects = LibraryQuerySet.as_manager()

    class Meta:
        ordering = ["question"]
        constraints = [
            models.UniqueConstraint(
                Lower("question"),
                name="one_entry_per_question",
                violation_error_message="There is already guidance for this question.",
            )
        ]

    def __str__(self) -> str:
        return self.question

    def get_absolute_url(self) -> str:
        return reverse("guidance:entry", args=[self.pk])


class Reading(models.Model):
    """A request's summary and ranked guidance, as far as workers have made them."""

    # The default accessor would hide `Request.reading`. A migration queries by the default name.
    request = models.OneToOneField(
        Request,
        models.CASCADE,
        primary_key=True,
        related_name="staff_reading",
        related_query_name="reading",
    )
    summary = models.TextField(blank=True, help_text="Machine-written. Empty for a short story.")
    matches = models.JSONField(default=list, help_text="Ids of the entries that fit, best first.")
    clear = models.BooleanField(db_default=False, help_text="The best of them clearly fits.")


class Attachment(models.Model):
    """Guidance that staff chose to go with a referral. They pass it on; nothing is sent."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="attachments")
    entry = models.ForeignKey(Entry, models.PROTECT, related_name="attachments")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "entry"], name="attached_once")]
