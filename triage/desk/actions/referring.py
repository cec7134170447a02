"""Referring a request to other services."""

from triage.desk import (
    referrals,
)
from triage.desk.actions.base import Action, Noted, one_of
from triage.desk.facts import EVERYTHING
from triage.desk.models import Service
from triage.guidance.models import Entry


class Refer(Noted):
    """Record a referral to another service. Nothing is sent. A live flag needs a `note`."""

    service = one_of(Service.objects.filter(retired=False), "Choose a service.")
    does, done = referrals.refer, "The referral is recorded."
    rests_on = EVERYTHING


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
    "attach-guidance": AttachGuidance,
    "detach-guidance": DetachGuidance,
}
