"""Offering a request to a lawyer, and taking it back."""

from rest_framework import serializers

from triage.accounts.models import User
from triage.desk import (
    matters,
    names,
)
from triage.desk.actions.base import Action, Noted, one_of
from triage.desk.facts import EVERYTHING, Topic
from triage.intake.models import Request


class ReleaseProposal(Action):
    """Release the proposed de-identified text unchanged, once you have read it."""

    revision = serializers.IntegerField(min_value=0, help_text="That of the text that you read.")
    does, done = matters.release_proposal, "The text is released."
    rests_on = ()


class Offer(Action):
    """Offer a reviewed, released request to a lawyer. A likely conflict gets 409 until cleared."""

    lawyer = one_of(matters.active(), "Choose a lawyer.")
    does, done = matters.offer, "Offered. It stays in the queue until the lawyer accepts."
    rests_on = EVERYTHING

    def apply(self, request: Request, by: User, seen: str = "") -> None:
        names.complete_index()  # A large import takes a while, so not with the case locked.
        super().apply(request, by, seen)


class Withdraw(Noted):
    """Take the request back from its lawyer."""

    does, done = matters.withdraw, "Taken back. The lawyer can no longer open it."
    rests_on = (Topic.STANDING,)


ACTIONS: dict[str, type[Action]] = {
    "release-proposal": ReleaseProposal,
    "offer": Offer,
    "withdraw": Withdraw,
}
