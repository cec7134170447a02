"""Who answers for a request. A hold lasts a minute, and an owner until someone changes it."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.errors import Conflict, Refused
from triage.desk import cases
from triage.desk.models import Case, Event
from triage.intake.models import Request


def staff() -> QuerySet[User]:
    """Those who can own a request."""
    return User.objects.joined().filter(is_intake=True).order_by("name", "pk")


@transaction.atomic
def take(request: Request, by: User) -> None:
    """Unlike `assign`, this never takes it from a colleague."""
    case = Case.objects.select_for_update().filter(pk=request.pk).first()
    if case and case.owner_id not in (None, by.pk):
        raise Conflict(f"Nothing was changed, as {case.owner} has taken it.")
    assign(request, by, by)


def assign(request: Request, by: User, owner: User | None) -> None:
    with cases.changing(request) as case:
        assign_all([case], by, owner)


def assign_all(held: Sequence[Case], by: User, owner: User | None) -> None:
    # The lock makes someone who is losing the role give these back too.
    if owner and not staff().select_for_update(no_key=True).filter(pk=owner.pk):
        raise Refused(f"{owner} is not on the intake staff.")
    changed = [case for case in held if case.owner_id != (owner and owner.pk)]
    for case in changed:
        case.owner = owner
    what = "Took it" if owner == by else f"Assigned to {owner}" if owner else "Left it to anyone"
    cases.log_all([case.pk for case in changed], by, Event.Kind.ASSIGNED, what)


def give_back_if_gone(person: User, **_: Any) -> None:
    """Nobody else would pick up what still bore the name of someone who has left."""
    if person.is_active and person.is_intake:
        return
    theirs = Case.objects.filter(owner=person).select_for_update().order_by("pk")
    unfinished = theirs.filter(Q(open=True) | ~Q(state__in=Case.FINISHED))
    what = f"Given back, as {person} is no longer on the intake staff"
    for pks in batched(list(unfinished.values_list("pk", flat=True))):
        cases.log_all(pks, None, Event.Kind.ASSIGNED, what)
    theirs.update(owner=None)
