"""Where each request stands, its reviews and timeline, and the lawyers and services it goes to."""

from datetime import datetime

from django.db import models
from django.db.models import Q
from django.utils import timezone

from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Conflict
from triage.intake.models import Request
from triage.learning.models import ModelVersion

LIVE = ("offered", "accepted")
MAX_NOTE_LENGTH = 5000
QUEUE_ORDER = ("rank", "due", "received_at", "request_id")


class MatterQuerySet(models.QuerySet["Matter"]):
    def live(self) -> "MatterQuerySet":
        """Those that count against a lawyer's capacity, and that the lawyer may open."""
        return self.filter(state__in=LIVE)


class Matter(models.Model):
    """A request as offered to one lawyer, who knows it by this row's number."""

    class State(models.TextChoices):
        OFFERED = "offered"
        ACCEPTED = "accepted"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"
        FINISHED = "finished"

    request = models.ForeignKey(Request, models.CASCADE, related_name="matters")
    lawyer = models.ForeignKey(User, models.PROTECT, related_name="matters")
    state = models.CharField(max_length=10, choices=State, default=State.OFFERED)
    offered_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    to_tell = models.BooleanField(default=False, help_text="An e-mail about its state is owed.")

    objects = MatterQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "lawyer"], name="matter_load"),
            models.Index(fields=["id"], condition=Q(to_tell=True), name="matter_to_tell"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["request"], condition=Q(state__in=LIVE), name="one_lawyer_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Matter {self.pk}"

    @property
    def is_live(self) -> bool:
        return self.state in LIVE


class Service(models.Model):
    """Somewhere to refer people. It is retired and never deleted, so old referrals still read."""

    name = models.CharField(max_length=200, unique=True)
    contact = models.CharField(
        "how to reach it", max_length=300, help_text="A phone number, address or website."
    )
    description = models.TextField("whom it helps", max_length=1000, blank=True)
    areas = models.ManyToManyField(
        Area, blank=True, related_name="+", help_text="It is listed first for requests in these."
    )
    retired = models.BooleanField("no longer takes referrals", default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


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
    """A request's place at the desk. The row is narrow, so that the queue reads no stories."""

    class State(models.TextChoices):
        WAITING = "waiting", "To review"
        HAND_OFF = "hand_off", "To hand off"
        OFFERED = "offered", "Offered to a lawyer"
        ACCEPTED = "accepted", "With a lawyer"
        REFERRED = "referred", "Referred"
        CLOSED = "closed", "Closed"
        LABELLED = "labelled", "Imported with labels"

    # Those that staff can refer or close, and those that nobody has taken on yet.
    WITH_STAFF = (State.WAITING, State.HAND_OFF)
    OPEN = (*WITH_STAFF, State.OFFERED)
    # Named one by one, so that a state that is added later counts as unfinished.
    FINISHED = (State.REFERRED, State.CLOSED, State.LABELLED)
    MOVES = {
        State.WAITING: (State.HAND_OFF, *FINISHED),
        State.HAND_OFF: (State.OFFERED, State.REFERRED, State.CLOSED),
        State.OFFERED: (State.ACCEPTED, State.HAND_OFF),
        State.ACCEPTED: (State.CLOSED, State.HAND_OFF),
        **dict.fromkeys(FINISHED, WITH_STAFF),
    }

    request = models.OneToOneField(Request, models.CASCADE, primary_key=True)
    received_at = models.DateTimeField()
    state = models.CharField(max_length=10, choices=State, db_column="stage")
    open = models.BooleanField(help_text="It needs staff, so it is in the queue.")
    rank = models.PositiveSmallIntegerField(choices=Rank, db_default=Rank.UNSCREENED.value)
    due = models.DateField(null=True, help_text="The deadline that it is ranked by.")
    blind = models.BooleanField(help_text="Suggestions are hidden until its first review.")
    digest = models.BigIntegerField(null=True, db_index=True, help_text="Of the story's words.")
    reviewed_at = models.DateTimeField(null=True, help_text="Its first review.")
    settled_at = models.DateTimeField(
        null=True, help_text="When a lawyer accepted it, or it was referred or closed."
    )
    outcome = models.CharField(max_length=15, choices=Outcome, db_default="")
    service = models.ForeignKey(Service, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [
            models.Index(fields=QUEUE_ORDER, condition=Q(open=True), name="case_queue"),
            models.Index(fields=["state", *QUEUE_ORDER], name="case_state"),
            models.Index(fields=["request"], condition=Q(blind=True), name="case_blind"),
        ]

    def move(self, to: State, outcome: str = "", service: Service | None = None) -> None:
        """The one way in which a state changes. Raises `Conflict` unless `MOVES` allows it."""
        self.require(*(state for state, onward in self.MOVES.items() if to in onward))
        settled = to not in (*self.OPEN, self.State.LABELLED)
        self.settled_at = (self.settled_at or timezone.now()) if settled else None
        self.state, self.outcome, self.service = to, outcome, service

    def return_to_staff(self) -> None:
        self.move(self.State.HAND_OFF if self.reviewed_at else self.State.WAITING)

    def require(self, *states: State) -> None:
        if self.state not in states:
            raise Conflict(f"Nothing was changed, as it is now {self.get_state_display().lower()}.")

    @property
    def with_staff(self) -> bool:
        return self.state in self.WITH_STAFF

    @property
    def status(self) -> str:
        """Whether its areas are settled, as the API and exports put it."""
        return status(self.state, self.reviewed_at)


def status(state: str, reviewed_at: datetime | None) -> str:
    return "reviewed" if reviewed_at else "labelled" if state == Case.State.LABELLED else "waiting"


def standing(state: str, outcome: str) -> str:
    return f"Closed: {Outcome(outcome).label.lower()}" if outcome else Case.State(state).label


class Event(models.Model):
    """A line of a request's timeline. Rules go by its `kind`, and never by its words."""

    class Kind(models.TextChoices):
        """Each label is what the audit trail says, which outlives the request."""

        REVIEWED = "reviewed", "Reviewed its areas"
        FLAG_RAISED = "flag_raised", "Raised a flag"
        FLAG_CLEARED = "flag_cleared", "Cleared a flag"
        DEADLINE_ADDED = "deadline_added", "Added a deadline"
        DEADLINE_CONFIRMED = "deadline_confirmed", "Confirmed a deadline"
        DEADLINE_CORRECTED = "deadline_corrected", "Corrected a deadline"
        DEADLINE_DISMISSED = "deadline_dismissed", "Dismissed a deadline"
        GUIDANCE_ATTACHED = "guidance_attached", "Attached guidance"
        GUIDANCE_DETACHED = "guidance_detached", "Took guidance off"
        OFFERED = "offered", "Offered to a lawyer"
        MAIL_REFUSED = "mail_refused", "An e-mail was refused"
        ACCEPTED = "accepted", "Accepted the matter"
        DECLINED = "declined", "Declined the matter"
        HANDED_BACK = "handed_back", "Handed back the matter"
        FINISHED = "finished", "Finished the matter"
        TAKEN_BACK = "taken_back", "Taken back from a lawyer"
        TAKEN_BACK_FOR_CONFLICT = "taken_back_conflict", "Taken back from a lawyer"
        REFERRED = "referred", "Referred"
        CLOSED = "closed", "Closed"
        CLOSED_FOR_CONFLICT = "closed_conflict", "Closed"
        REOPENED = "reopened", "Put it in the queue"
        NOTE = "note", "Wrote a note"

    request = models.ForeignKey(Request, models.CASCADE, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    kind = models.CharField(max_length=30, choices=Kind)
    what = models.TextField(help_text="Our own words, which never quote a story.")
    note = models.TextField(blank=True, help_text="What the person wrote.")


class Review(models.Model):
    """One decision on a request's areas. A later one supersedes it, and neither is changed."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="reviews")
    number = models.PositiveIntegerField(help_text="1 for a request's first review, and so on.")
    latest = models.BooleanField(default=True)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    areas = models.ManyToManyField(Area, related_name="+")
    blind = models.BooleanField(default=False, help_text="Made with the suggestions hidden.")
    version = models.ForeignKey(
        ModelVersion, models.PROTECT, null=True, related_name="+", help_text="Empty if by hand."
    )
    suggested = models.JSONField(
        default=dict, help_text="What was suggested, seen or not: area id to probability."
    )
    kept = models.PositiveSmallIntegerField(default=0, help_text="Areas suggested and chosen.")
    dropped = models.PositiveSmallIntegerField(default=0, help_text="Suggested, not chosen.")
    added = models.PositiveSmallIntegerField(default=0, help_text="Chosen, not suggested.")

    class Meta:
        constraints = [
            # Two people who start from the same state claim the same number, and one is refused.
            models.UniqueConstraint(fields=["request", "number"], name="one_review_per_number")
        ]

    def set_suggested(
        self, version: int | None, suggested: dict[str, float], chosen: list[Area]
    ) -> None:
        keys = {str(area.pk) for area in chosen}
        self.version_id, self.suggested = version, suggested
        self.kept = len(keys & suggested.keys())
        self.dropped, self.added = len(suggested) - self.kept, len(keys) - self.kept
