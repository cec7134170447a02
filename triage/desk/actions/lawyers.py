"""Offering a request to a lawyer, writing to them, and taking it back."""

from rest_framework import serializers

from triage.accounts.models import User
from triage.desk import briefs, expiry, hand_off, matters, names
from triage.desk.actions.base import Action, Noted, missing, one_of
from triage.desk.facts import EVERYTHING, Topic
from triage.desk.models import Matter
from triage.intake.models import Request

MAX_MESSAGE_LENGTH = 2000
_TO_THE_LAWYER = "The lawyer reads it. Until they accept, it must identify nobody."


class ReleaseProposal(Action):
    """Release the proposed de-identified text unchanged, once you have read it."""

    revision = serializers.IntegerField(min_value=0, help_text="That of the text that you read.")
    does, done = matters.release_proposal, "The text is released."
    rests_on = (Topic.STORY, Topic.NAMES)


class WithMessage(Action):
    """Its `message` may be read by a lawyer who has not accepted."""

    def apply(self, request: Request, by: User, seen: str = "") -> None:
        self._request = request
        super().apply(request, by, seen)

    def validate_message(self, message: str) -> str:
        accepted = self._request.matters.filter(state=Matter.State.ACCEPTED)
        if message and not accepted and (found := briefs.identifying_words(self._request, message)):
            raise serializers.ValidationError(
                f"The message must identify nobody. Reword it without “{'”, “'.join(found)}”."
            )
        return message


class Offer(WithMessage):
    """Offer a reviewed, released request to a lawyer. A likely conflict gets 409 until cleared."""

    lawyer = one_of(matters.active(), "Choose a lawyer.")
    message = serializers.CharField(
        max_length=MAX_MESSAGE_LENGTH, required=False, allow_blank=True, help_text=_TO_THE_LAWYER
    )
    hours = serializers.IntegerField(
        min_value=1,
        max_value=expiry.MOST_HOURS,
        required=False,
        help_text="Until it expires. The default goes by its level, and a deadline cuts it short.",
    )
    does, done = matters.offer, "Offered. It stays in the queue until the lawyer accepts."
    rests_on = EVERYTHING

    def apply(self, request: Request, by: User, seen: str = "") -> None:
        names.complete_index()  # A large import takes a while, so not with the case locked.
        super().apply(request, by, seen)


class TellLawyer(WithMessage):
    """Add to the message for the lawyer who has the request."""

    message = serializers.CharField(
        max_length=MAX_MESSAGE_LENGTH, help_text=_TO_THE_LAWYER, **missing("Write the message.")
    )
    does, done = matters.tell_lawyer, "The lawyer will see it when they next open the matter."
    rests_on = (Topic.STANDING,)


class SendAgain(Action):
    """Send the matter to the case management system again, if that has failed."""

    does, done = hand_off.send_request_again, "It will be sent again in a few seconds."
    rests_on = ()


class Withdraw(Noted):
    """Take the request back from its lawyer."""

    does, done = matters.withdraw, "Taken back. The lawyer can no longer open it."
    rests_on = (Topic.STANDING,)


ACTIONS: dict[str, type[Action]] = {
    "release-proposal": ReleaseProposal,
    "offer": Offer,
    "tell-lawyer": TellLawyer,
    "send-again": SendAgain,
    "withdraw": Withdraw,
}
