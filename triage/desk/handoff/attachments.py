"""The guidance that staff choose to go with a referral."""

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases
from triage.desk.models import Event
from triage.guidance.models import Entry
from triage.intake.models import Request


def attach(request: Request, by: User, entry: Entry) -> None:
    if entry.retired:
        raise Refused("That guidance is no longer offered.")
    with cases.changing(request):
        if request.attachments.get_or_create(entry=entry)[1]:
            cases.log(request, by, Event.Kind.GUIDANCE_ATTACHED, f"Attached guidance: {entry}")


def detach(request: Request, by: User, entry: Entry) -> None:
    with cases.changing(request):
        if request.attachments.filter(entry=entry).delete()[0]:
            cases.log(request, by, Event.Kind.GUIDANCE_DETACHED, f"Took guidance off: {entry}")
