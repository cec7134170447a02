"""What ties one request to others. A row holds nothing of another request but its id."""

from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.intake.models import Request


class Side(models.IntegerChoices):
    """How a name stands in its request."""

    CLIENT = 0, "client"
    OTHER_PARTY = 1, "other party"
    FORMER_NAME = 2, "client, under another name"
    NAMED = 3, "named in the story"

    @property
    def is_client(self) -> bool:
        return self in (Side.CLIENT, Side.FORMER_NAME)

    @property
    def role(self) -> str:
        """As files and the API write it."""
        return self.name.lower()


class KeyedName(models.Model):
    """Names that may be the same share a key."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    side = models.PositiveSmallIntegerField(choices=Side)
    key = models.BigIntegerField()
    name = models.TextField(help_text="As it was typed.")

    class Meta:
        abstract = True


class NameKey(KeyedName):
    """The index of every request's names."""

    class Meta:
        indexes = [models.Index(fields=["side", "key", "name", "request"], name="name_by_key")]


class SoughtKey(KeyedName):
    """An index of the names that each `Comparison` looked for, so that a new name finds it."""

    class Meta:
        indexes = [models.Index(fields=["side", "key"], name="sought_by_key")]


class Finding(models.TextChoices):
    LIKELY = "likely", "Likely"
    POSSIBLE = "possible", "Possible"
    NONE = "none", "None found"
    NO_NAMES = "no_names", "No names"
    NOT_COMPARED = "not_compared", "Not compared"


class Comparison(models.Model):
    """The result of a request's conflict check. It is deleted as soon as it may be wrong."""

    request = models.OneToOneField(Request, models.CASCADE, related_name="comparison")
    finding = models.CharField(max_length=12, choices=Finding, default=Finding.NOT_COMPARED)
    other = models.ForeignKey(
        Request, models.CASCADE, null=True, related_name="+", help_text="The closest match."
    )
    # With these, a page need not compare again the names that were nothing like its own.
    basis = models.BigIntegerField(null=True, help_text="A digest of the names that it sought.")
    up_to = models.BigIntegerField(default=0, help_text="The last `NameKey` that it covered.")
    matched = models.JSONField(default=list, help_text="The ids of the requests with a like name.")


class Clearance(models.Model):
    """A person decided that `other` is no reason to hold up `request`.

    The reason may well name someone in either, so erasing either takes it away.
    """

    request = models.ForeignKey(Request, models.CASCADE, related_name="clearances")
    other = models.ForeignKey(Request, models.CASCADE, related_name="+")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    reason = models.TextField()
    pairs = models.JSONField(
        default=list, help_text="A digest of each pair of like names. Any new pair needs clearing."
    )


class Meaning(models.Model):
    """A story as a small sentence encoder reads it."""

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    encoder = models.CharField(max_length=50, help_text="Only the same encoder's vectors compare.")
    vector = models.BinaryField(help_text="A signed byte for each number.")


class Neighbour(models.Model):
    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    other = models.ForeignKey(Request, models.CASCADE, related_name="+")
    likeness = models.FloatField(help_text="The cosine of their vectors.")
