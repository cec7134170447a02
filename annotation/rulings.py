"""An admin settles a text that annotators disagree on."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from annotation.models import Annotation, Ruling, State
from annotation.tally import VoteTally, lock_tallies, recount, update_line
from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area, check_together
from triage.core.errors import Refused
from triage.intake.models import Labels


@transaction.atomic
def rule(request_id: int, areas: Collection[Area], by: User) -> None:
    """Settle these areas as yes and every other current one as no. The votes are kept."""
    if not areas:
        raise Refused("Choose at least one area of law.")
    check_together(areas)
    tally = _lock(request_id)
    ruling = {"by": by, "at": timezone.now()}
    Ruling.objects.update_or_create(
        text_id=request_id, defaults=ruling, create_defaults=ruling | {"replaced": tally.settled}
    )
    chosen = {str(area.pk) for area in areas}
    tally.settled = tally.settled | {pk: int(pk in chosen) for pk in tally.rules.names}
    recount([tally])
    audit.record(by, audit.Action.CHANGED, "Ruled on the areas", [request_id])


@transaction.atomic
def withdraw(request_id: int, by: User) -> None:
    """Let the votes decide again."""
    tally = _lock(request_id)
    if ruling := Ruling.objects.filter(text=request_id).first():
        tally.settled, tally.was_settled = ruling.replaced, False
        ruling.delete()
        recount([tally])
        audit.record(by, audit.Action.CHANGED, "Withdrew a ruling", [request_id])


def described(request_id: int) -> str:
    """Who ruled, and for which areas. Empty if nobody has."""
    if not (ruling := Ruling.objects.filter(text=request_id).select_related("by").first()):
        return ""
    settled = Labels.objects.get(pk=request_id).settled
    chosen = Area.objects.filter(pk__in=[pk for pk in settled if settled[pk]])
    return f"{'; '.join(chosen.values_list('name', flat=True))}, by {ruling.by}"


@transaction.atomic
def excuse(user: User, request_id: int) -> None:
    """Someone who has seen others' answers on a text never annotates it, nor revises their vote."""
    tally = _lock(request_id)
    annotation = tally.annotations.get(user.pk) or Annotation(text_id=request_id, annotator=user)
    annotation.saw_votes, annotation.draft = True, None
    if annotation.state == State.DRAFT:
        annotation.state = State.RETURNED
        update_line([tally])
    annotation.save()


def _lock(request_id: int) -> VoteTally:
    for tally in lock_tallies([request_id]):
        return tally
    raise Refused("This request has been erased.")
