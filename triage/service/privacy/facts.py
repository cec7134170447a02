"""What erasing a request, and changing its consent, rest on."""

from django.db import transaction

from triage.accounts.models import User
from triage.desk import dossier, facts
from triage.desk.facts import Topic
from triage.intake import release
from triage.intake.models import Request
from triage.web.staleness import Facts, require_unchanged

# Any of these may show that the person still needs help, or is someone else.
BEFORE_ERASING = (Topic.STANDING, Topic.STORY, Topic.NAMES, Topic.FLAGS, Topic.ANSWERS)


def of_consent(request: Request) -> Facts:
    if request.consent:
        return {"Consent": "Given"}
    return {"Consent": "Refused" if request.consent_changed_at else "Not recorded"}


def of_request(pk: int) -> Facts:
    file = dossier.Dossier(dossier.fetch(pk=pk))
    return {**facts.of(file, BEFORE_ERASING), **of_consent(file.request)}


def require_erasable(request: Request, seen: str) -> None:
    facts.require_as_seen(request, seen, BEFORE_ERASING)


@transaction.atomic
def set_consent(pk: int, consent: bool, by: User, seen: str) -> None:
    """Asking for what is already so changes nothing, and so is never refused."""
    for request in Request.objects.filter(pk__in=Request.objects.lock([pk])):
        if (request.consent != consent) or not (consent or request.consent_changed_at):
            require_unchanged(seen, of_consent(request))
            release.set_consent(pk, consent, by)
