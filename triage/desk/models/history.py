"""What has been done with a request: its timeline and its reviews."""

from django.db import models
from django.utils import timezone

from triage.accounts.models import User
from triage.areas.models import Area
from triage.intake.models import Request
from triage.learning.models import ModelVersion


class Event(models.Model):
    """A line of a request's timeline. Rules go by its `kind`, and never by its words."""

    class Kind(models.TextChoices):
        """Each label is what the audit trail says, which outlives the request."""

        REVIEWED = "reviewed", "Reviewed its areas"
        FLAG_RAISED = "flag_raised", "Raised a flag"
        FLAG_CLEARED = "flag_cleared", "Cleared a flag"
        FLAG_ACTED_ON = "flag_acted_on", "Acted on a flag"
        FLAG_RESTORED = "flag_restored", "Restored a flag"
        LEVEL_SET = "level_set", "Changed the level"
        LEVEL_LAPSED = "level_lapsed", "Something more urgent replaced the level that staff set"
        MARKED_READ = "marked_read", "Marked it as read"
        MARKED_UNREAD = "marked_unread", "Marked it as not read"
        LANGUAGE_SET = "language_set", "Changed the language"
        TRANSLATED = "translated", "Changed the translation"
        DEADLINE_ADDED = "deadline_added", "Added a deadline"
        DEADLINE_CONFIRMED = "deadline_confirmed", "Confirmed a deadline"
        DEADLINE_CORRECTED = "deadline_corrected", "Corrected a deadline"
        DEADLINE_DISMISSED = "deadline_dismissed", "Dismissed a deadline"
        LIMIT_DATED = "limit_dated", "Dated the event that starts a time limit"
        LIMIT_DISMISSED = "limit_dismissed", "Dismissed a time limit"
        LIMIT_RESTORED = "limit_restored", "Restored a time limit"
        RECEIVED_SET = "received_set", "Changed the date received"
        PARTIES_CHANGED = "parties_changed", "Changed the parties"
        DEADLINE_RESTORED = "deadline_restored", "Restored a deadline"
        RECORD_EDITED = "record_edited", "Changed the details"
        STORY_CHANGED = "story_changed", "Changed the story"
        ANSWERED = "answered", "The person answered a question"
        ELIGIBILITY_DECIDED = "eligibility_decided", "Decided on eligibility"
        ASSIGNED = "assigned", "Changed the owner"
        FOLLOW_UP_SET = "follow_up_set", "Changed the follow-up"
        TRIED = "tried", "Tried, no answer"
        GUIDANCE_ATTACHED = "guidance_attached", "Attached guidance"
        GUIDANCE_DETACHED = "guidance_detached", "Took guidance off"
        OFFERED = "offered", "Offered to a lawyer"
        OFFER_EXPIRED = "offer_expired", "The offer expired"
        NAMES_DISCLOSED = "names_disclosed", "Saw the parties' names, for a conflict check"
        HANDED_OVER = "handed_over", "Sent to the case management system"
        HAND_OVER_FAILED = "hand_over_failed", "Could not be sent to the case management system"
        MAIL_REFUSED = "mail_refused", "An e-mail was refused"
        ACCEPTED = "accepted", "Accepted the matter"
        DECLINED = "declined", "Declined the matter"
        HANDED_BACK = "handed_back", "Handed back the matter"
        FINISHED = "finished", "Finished the matter"
        TAKEN_BACK = "taken_back", "Taken back from a lawyer"
        TAKEN_BACK_FOR_CONFLICT = "taken_back_conflict", "Taken back from a lawyer"
        REFERRED = "referred", "Referred"
        REFERRAL_UNDONE = "referral_undone", "Took a referral back"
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
