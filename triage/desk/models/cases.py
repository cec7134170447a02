"""Where each request stands, and how it got there."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import Singleton
from triage.intake.models import Request

MAX_NOTE_LENGTH = 5000
QUEUE_ORDER = ("rank", "due", "received_at", "request_id")


class Stage(models.TextChoices):
    WAITING = "waiting", "To review"
    HAND_OFF = "hand_off", "To hand off"
    OFFERED = "offered", "Offered to a lawyer"
    ACCEPTED = "accepted", "With a lawyer"
    REFERRED = "referred", "Referred"
    CLOSED = "closed", "Closed"
    LABELLED = "labelled", "Imported with labels"


# Nobody has taken these on yet, so they stay in the queue.
OPEN_STAGES = (Stage.WAITING, Stage.HAND_OFF, Stage.OFFERED)


class Outcome(models.TextChoices):
    """Why a request was closed."""

    ADVISED = "advised", "Advice or information given"
    NOT_ELIGIBLE = "not_eligible", "Not eligible"
    NOT_LEGAL = "not_legal", "Not a legal problem"
    NO_CAPACITY = "no_capacity", "No lawyer available"
    CONFLICT = "conflict", "Conflict of interest"
    DUPLICATE = "duplicate", "Duplicate"
    NO_CONTACT = "no_contact", "Could not reach them"
    WITHDRAWN = "withdrawn", "They no longer want help"
    FINISHED = "finished", "Finished by a lawyer"
    OTHER = "other", "Another reason"


class Rank(models.IntegerChoices):
    """Safety, then deadline. One that passed before the request came yields to those still live."""

    DANGER_AND_DUE = 0
    DANGER_AND_MISSED = 1
    DANGER = 2
    FLAGGED_AND_DUE = 3
    FLAGGED_AND_MISSED = 4
    FLAGGED = 5
    DUE = 6
    MISSED = 7
    UNSCREENED = 8
    ORDINARY = 9


class Case(models.Model):
    """A request's place at the desk. The row is narrow, so that the queue reads no stories.

    `cases.admit` adds these in SQL, which is why the defaults are the database's.
    """

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    received_at = models.DateTimeField()
    stage = models.CharField(max_length=10, choices=Stage)
    open = models.BooleanField(help_text="It needs staff, so it is in the queue.")
    rank = models.PositiveSmallIntegerField(choices=Rank, db_default=Rank.UNSCREENED.value)
    due = models.DateField(null=True, help_text="The deadline that it is ranked by.")
    blind = models.BooleanField(help_text="Suggestions are hidden until its first review.")

    names_indexed = models.BooleanField()
    screened_with = models.PositiveIntegerField(
        db_default=0, help_text="The revision of the deadline rules, or 0 if it is unscreened."
    )
    unreadable = models.BooleanField(db_default=False, help_text="Screening failed on it.")
    meaning_read = models.BooleanField(help_text="Screened by meaning, or never to be.")
    digest = models.BigIntegerField(null=True, db_index=True, help_text="Of the story's words.")
    wanted_at = models.DateTimeField(
        null=True, db_index=True, help_text="When it last needed evidence and similar requests."
    )

    reviewed_at = models.DateTimeField(null=True, help_text="Its first review.")
    settled_at = models.DateTimeField(
        null=True, help_text="When a lawyer accepted it, or it was referred or closed."
    )
    outcome = models.CharField(max_length=15, choices=Outcome, db_default="")
    service = models.ForeignKey("Service", models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=QUEUE_ORDER, condition=Q(open=True), name="case_queue"),
            models.Index(fields=["stage", *QUEUE_ORDER], name="case_stage"),
            models.Index(
                fields=["screened_with", "request"], condition=Q(open=True), name="case_screened"
            ),
            models.Index(fields=["request"], condition=Q(names_indexed=False), name="case_names"),
            models.Index(fields=["request"], condition=Q(meaning_read=False), name="case_meaning"),
            models.Index(fields=["request"], condition=Q(blind=True), name="case_blind"),
        ]

    @property
    def with_staff(self) -> bool:
        """Whether it is staff's to refer or close."""
        return self.stage in (Stage.WAITING, Stage.HAND_OFF)


class Event(models.Model):
    """A line of a request's timeline."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    what = models.TextField(help_text="Our own words, which never quote a story.")
    note = models.TextField(blank=True, help_text="What the person wrote.")


class SearchIndex(Singleton):
    """How far SQLite's full-text index has got. Deleting this row rebuilds the index."""

    up_to = models.BigIntegerField(default=0, help_text="The id of the last request in it.")
