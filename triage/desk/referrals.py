"""Referring a request to another service, and the guidance that goes with it. Nothing is sent."""

from collections.abc import Callable, Collection

from django.db import transaction

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.desk import cases
from triage.desk.models import Case, Event, Service, Verdict
from triage.guidance.models import Entry
from triage.intake.models import PublicForm, Request


def refer(request: Request, by: User, service: Service, note: str = "") -> None:
    """Record a referral. Nothing is sent to the service."""
    with cases.changing(request) as case:
        _, new = request.referrals.get_or_create(service=service)
        if case.state == Case.State.REFERRED and not new:
            return
        case.move(Case.State.REFERRED)
        cases.require_account(request, by, note)
        cases.log(request, by, Event.Kind.REFERRED, f"Referred to {service}", note)


def crisis_contacts(request: Request) -> list[tuple[str, list[str]]]:
    """The public form's, for the sheet of a request with any flag that is not a false alarm."""
    flagged = request.flags.exclude(verdict=Verdict.FALSE_ALARM).exists()
    return PublicForm.load().helplines if flagged else []


def services(areas: Collection[Area]) -> tuple[list[Service], list[Service]]:
    """Those that take referrals in any of these areas, and the rest."""
    current = list(Service.objects.filter(retired=False))
    links = Service.areas.through.objects.filter(area__in=[area.pk for area in areas])
    suited = set(links.values_list("service", flat=True)) if current else set()
    return [s for s in current if s.pk in suited], [s for s in current if s.pk not in suited]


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


@transaction.atomic
def save_service(save: Callable[[], object], by: User) -> None:
    audit.record(by, audit.Action.CHANGED, f"Referral service: {save()}"[:200])
