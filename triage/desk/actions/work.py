"""Who has a request, their notes on it, and closing it."""

from rest_framework import serializers

from triage.desk import (
    cases,
)
from triage.desk.actions.base import Action, Noted, missing
from triage.desk.facts import EVERYTHING, Topic
from triage.desk.models import Outcome
from triage.desk.models.cases import MAX_NOTE_LENGTH

REASONS = [it for it in Outcome.choices if it[0] not in (Outcome.FINISHED, Outcome.PAST_CLIENT)]


class Close(Noted):
    """Close the request. With a live flag, the `note` must say what was done."""

    reason = serializers.ChoiceField(REASONS, **missing("Choose a reason."))
    does, done = cases.close, "Closed."
    rests_on = EVERYTHING


class Reopen(Noted):
    """Put a referred, closed or imported request in the queue."""

    does, done = cases.reopen, "It is in the queue."
    rests_on = (Topic.STANDING,)


class Note(Action):
    """Add a note to the timeline. Only intake staff see it."""

    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, **missing("Write the note."))
    does, done = cases.add_note, "The note is saved."
    rests_on = ()


ACTIONS: dict[str, type[Action]] = {
    "close": Close,
    "reopen": Reopen,
    "note": Note,
}
