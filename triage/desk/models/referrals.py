"""The directory of other services, and whom we have referred to them."""

from django.db import models
from django.utils import timezone

from triage.areas.models import Area
from triage.intake.models import Group, Request


class Service(models.Model):
    """Somewhere to refer people. It is retired and never deleted, so old referrals still read."""

    EDITED = (
        "name",
        "contact",
        "description",
        "areas",
        "postcodes",
        "languages",
        "groups",
        "retired",
    )

    name = models.CharField(max_length=200, unique=True)
    contact = models.CharField(
        "how to reach it", max_length=500, help_text="A phone number, address or website."
    )
    description = models.TextField("whom it helps", max_length=1000, blank=True)
    areas = models.ManyToManyField(
        Area, blank=True, related_name="+", help_text="It is listed first for requests in these."
    )
    postcodes = models.TextField(
        "postcodes served",
        max_length=10_000,
        blank=True,
        default="",
        db_default="",
        help_text="Such as 3000-3207, 3350. Leave it empty if it serves everywhere.",
    )
    languages = models.CharField(
        "languages spoken",
        max_length=1000,
        blank=True,
        default="",
        db_default="",
        help_text="Besides English, such as Vietnamese, Arabic, Auslan.",
    )
    groups = models.ManyToManyField(
        Group,
        blank=True,
        related_name="+",
        help_text="Tick any that it is meant for. Tick none if it is for everyone.",
    )
    retired = models.BooleanField("no longer takes referrals", default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Referral(models.Model):
    """A request may have several, and stays open until staff say that it ends with them."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="referrals", db_index=False)
    service = models.ForeignKey(Service, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["request", "service"], name="one_referral_per_service")
        ]
