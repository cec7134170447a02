"""Who has a request, when to come back to it, their notes on it, and closing it."""

from typing import Any

from rest_framework import serializers

from triage.desk import cases, follow_ups, owners
from triage.desk.actions.base import Action, Day, Noted, missing
from triage.desk.facts import EVERYTHING, Topic
from triage.desk.models import Outcome
from triage.desk.models.cases import MAX_NOTE_LENGTH

REASONS = [it for it in Outcome.choices if it[0] not in (Outcome.FINISHED, Outcome.PAST_CLIENT)]


def owner_field(**options: Any) -> Any:
    message = "Choose someone on the intake staff."
    return serializers.PrimaryKeyRelatedField(
        queryset=owners.staff(),
        pk_field=serializers.IntegerField(min_value=1, max_value=2**31),
        allow_null=True,
        help_text="The id of one of the queue's `staff`, or null for nobody.",
        **missing(message) | options,
    )


class Take(Action):
    """Become its owner, unless it has another."""

    does, done = owners.take, "It is yours."
    rests_on = (Topic.OWNER,)


class Assign(Action):
    """Give it to one of the intake staff, or to nobody."""

    owner = owner_field()
    does, done = owners.assign, "The owner is saved."
    rests_on = (Topic.OWNER,)


class FollowUp(Action):
    """Set or clear the day to come back to it. Waiting for the client gets one if it has none."""

    date = Day(allow_null=True, required=False)
    waiting_for_client = serializers.BooleanField(required=False)
    does, done = follow_ups.set_follow_up, "The follow-up is saved."
    rests_on = (Topic.FOLLOW_UP,)


class Tried(Noted):
    """Record a try that got no answer, and set the next. Two within a minute count as one."""

    does, done = follow_ups.tried, "The try is recorded."
    rests_on = (Topic.FOLLOW_UP,)


class Close(Noted):
    """Close the request. With a live flag, the `note` must say what was done."""

    reason = serializers.ChoiceField(REASONS, **missing("Choose a reason."))
    does, done = cases.close, "Closed."
    rests_on = EVERYTHING


class Reopen(Noted):
    """Put a request in the queue that was referred, closed, imported or set aside."""

    does, done = cases.reopen, "It is in the queue."
    rests_on = (Topic.STANDING,)


class Note(Action):
    """Add a note to the timeline. Only intake staff see it."""

    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, **missing("Write the note."))
    does, done = cases.add_note, "The note is saved."
    rests_on = ()


ACTIONS: dict[str, type[Action]] = {
    "take": Take,
    "assign": Assign,
    "follow-up": FollowUp,
    "tried": Tried,
    "close": Close,
    "reopen": Reopen,
    "note": Note,
}
