"""Referring a request to other services."""

from rest_framework import serializers

from triage.desk import referrals
from triage.desk.actions.base import Action, Noted, one_of
from triage.desk.facts import EVERYTHING, Topic
from triage.desk.models import Service
from triage.guidance.models import Entry


class Refer(Noted):
    """Record a referral. Nothing is sent. To end a request with a live flag needs a `note`."""

    service = one_of(Service.objects.filter(retired=False), "Choose a service.")
    keep_open = serializers.BooleanField(
        required=False,
        help_text="It has other problems, so it stays in the queue or with its lawyer.",
    )
    does, done = referrals.refer, "The referral is recorded."
    rests_on = EVERYTHING


class FinishReferring(Noted):
    """End a request that was kept open, with its referrals. A live flag needs a `note`."""

    does, done = referrals.finish, "It is finished, and has left the queue."
    rests_on = EVERYTHING


class UndoReferral(Noted):
    """Take a referral back. A request that had ended as referred returns to the queue."""

    service = one_of(Service.objects.all(), "Choose a service.")
    does, done = referrals.take_back, "The referral is taken back."
    rests_on = (Topic.STANDING, Topic.REFERRALS)


class AttachGuidance(Action):
    """Attach an entry of the guidance library to the referral. Nothing is sent to anyone."""

    entry = one_of(Entry.objects.all(), "Choose some guidance.")
    does, done = referrals.attach, "The guidance is attached."
    rests_on = ()


class DetachGuidance(AttachGuidance):
    """Take an entry off the referral."""

    does, done = referrals.detach, "The guidance is no longer attached."
    rests_on = ()


ACTIONS: dict[str, type[Action]] = {
    "refer": Refer,
    "finish-referring": FinishReferring,
    "undo-referral": UndoReferral,
    "attach-guidance": AttachGuidance,
    "detach-guidance": DetachGuidance,
}
