"""What staff decide about flags and the level."""

from django.http import QueryDict
from rest_framework import serializers

from triage.desk import judgements
from triage.desk.actions.base import Action, Noted, missing
from triage.desk.facts import Topic
from triage.desk.models import Level
from triage.desk.models.cases import MAX_NOTE_LENGTH
from triage.nlp import screening


class Reasoned(Noted):
    """Setting a warning aside. A page's box for the reason must be filled in."""

    def validate_note(self, note: str) -> str:
        if not note and isinstance(self.initial_data, QueryDict):
            raise serializers.ValidationError("Give the reason.")
        return note


class OnFlag(Action):
    kind = serializers.ChoiceField([*screening.KINDS.items()], **missing("Choose a flag."))


class RaiseFlag(OnFlag, Noted):
    """Raise a safety flag that screening missed, or only hinted at."""

    does, done = judgements.raise_flag, "The flag is raised."
    rests_on = ()


class ActOnFlag(OnFlag):
    """Record what was done about a flag. It no longer makes the request `now`, but still warns."""

    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, **missing("Say what was done."))
    does, done = judgements.act_on_flag, "The flag is marked as acted on."
    rests_on = (Topic.FLAGS,)


class ClearFlag(OnFlag, Reasoned):
    """Mark a flag as a false alarm. Screening never raises it again. Say why in the `note`."""

    does, done = judgements.clear_flag, "The flag is marked as a false alarm."
    rests_on = (Topic.FLAGS, Topic.STORY)


class RestoreFlag(OnFlag):
    """Undo `act-on-flag` or `clear-flag`."""

    does, done = judgements.restore_flag, "The flag is back."
    rests_on = (Topic.FLAGS,)


class SetLevel(Noted):
    """Set the level, until something more urgent is found. Send "" to leave it to the software."""

    level = serializers.ChoiceField(Level.choices, allow_blank=True, **missing("Choose a level."))
    does, done = judgements.set_level, "The level is saved."
    rests_on = (Topic.LEVEL, Topic.FLAGS, Topic.DEADLINES)


class MarkRead(Action):
    """Say that a person has read a story that the software has not. A review does so too."""

    does, done = judgements.mark_read, "It is marked as read."
    rests_on = (Topic.STORY,)


class MarkUnread(Action):
    """Undo `mark-read`."""

    does, done = judgements.mark_unread, "It is marked as not read."
    rests_on = ()


ACTIONS: dict[str, type[Action]] = {
    "raise-flag": RaiseFlag,
    "act-on-flag": ActOnFlag,
    "clear-flag": ClearFlag,
    "restore-flag": RestoreFlag,
    "set-level": SetLevel,
    "mark-read": MarkRead,
    "mark-unread": MarkUnread,
}
