"""The retention period, and erasures whose last traces are still to be cleared."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from triage.core.database import Singleton


class Retention(Singleton):
    days = models.PositiveIntegerField(
        "Erase finished requests after this many days",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36_600)],
        help_text="Counted from when a request arrived or was last changed, whichever is later. "
        "Seven years is 2,557 days. Leave it empty to keep everything.",
    )


class Sweep(models.Model):
    """Stored with an erasure and deleted once the database's files are clean of it.

    So a crash in between leaves the work for a worker to find.
    """

    vacuumed = models.BooleanField(default=False)
