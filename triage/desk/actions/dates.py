"""What staff decide about deadlines and time limits."""

from rest_framework import serializers

from triage.desk import deadlines
from triage.desk.actions.base import Action, Day, Noted, OneOf
from triage.desk.actions.urgency import Reasoned
from triage.desk.facts import Topic
from triage.nlp.deadlines import KINDS


class AddDeadline(Noted):
    """Add a deadline, which counts as confirmed."""

    kind = OneOf(KINDS, "Choose its kind.")
    date = Day()
    does, done = deadlines.add_deadline, "The deadline is added."
    rests_on = ()


class OnDeadline(Action):
    deadline = serializers.IntegerField(help_text="Its `id`.")


class DismissDeadline(OnDeadline, Reasoned):
    """Dismiss a deadline that does not apply. Say why in the `note`."""

    does, done = deadlines.dismiss_deadline, "The deadline is dismissed."
    rests_on = (Topic.DEADLINES,)


class RestoreDeadline(OnDeadline):
    """Undo `dismiss-deadline`."""

    does, done = deadlines.restore_deadline, "The deadline is back."
    rests_on = (Topic.DEADLINES,)


class ConfirmDeadline(OnDeadline):
    """Confirm a deadline. With a `date`, correct it too."""

    date = Day(required=False)
    does, done = deadlines.confirm_deadline, "The deadline is confirmed."
    rests_on = (Topic.DEADLINES,)


class SetReceived(Action):
    """Set the day that the person told their story. Its deadlines are worked out again."""

    date = Day()
    does, done = deadlines.set_received, "The date received is saved. Check the deadlines."
    rests_on = (Topic.RECEIVED,)


class OnLimit(Action):
    limit = serializers.IntegerField(help_text="Its `id` in `running_limits`.")


class DismissLimit(OnLimit, Reasoned):
    """Say that a limit is not running, nor any other that the same event would start."""

    does, done = deadlines.dismiss_limit, "The limit is dismissed."
    rests_on = (Topic.DEADLINES,)


class DateLimit(OnLimit):
    """Give the day of the event that starts a limit. Each of its limits becomes a deadline."""

    date = Day()
    does, done = deadlines.date_limit, "The date is saved. Check the deadlines."
    rests_on = (Topic.DEADLINES,)


class RestoreLimit(OnLimit):
    """Undo `date-limit` or `dismiss-limit`."""

    does, done = deadlines.restore_limit, "The limit is back to be asked about."
    rests_on = (Topic.DEADLINES,)


ACTIONS: dict[str, type[Action]] = {
    "add-deadline": AddDeadline,
    "dismiss-deadline": DismissDeadline,
    "restore-deadline": RestoreDeadline,
    "confirm-deadline": ConfirmDeadline,
    "set-received": SetReceived,
    "dismiss-limit": DismissLimit,
    "date-limit": DateLimit,
    "restore-limit": RestoreLimit,
}
