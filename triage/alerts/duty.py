"""Who is on duty, and so who is told."""

from django.db import transaction
from django.db.models import QuerySet

from triage.accounts import audit
from triage.accounts.models import User
from triage.alerts.models import Duty


def on_duty() -> QuerySet[User]:
    """Someone who has left, or lost the intake role, does not count."""
    return _intake_staff().filter(duty__isnull=False).select_related("duty")


def people_to_tell() -> list[User]:
    admins = User.objects.joined().filter(is_admin=True).order_by("name", "pk")
    return list(on_duty() or _intake_staff() or admins)


@transaction.atomic
def set_duty(person: User, on: bool) -> None:
    if on:
        changed = Duty.objects.get_or_create(user=person)[1]
    else:
        changed = bool(Duty.objects.filter(user=person).delete()[0])
    if changed:
        detail = "Went on duty" if on else "Went off duty"
        audit.record(person, audit.Action.CHANGED, detail, about=person)


def _intake_staff() -> QuerySet[User]:
    return User.objects.joined().filter(is_intake=True).order_by("name", "pk")
