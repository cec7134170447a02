"""Correcting what is recorded about a person. The timeline names only the fields."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db import transaction

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases, names
from triage.desk.models import Event
from triage.intake import arrival, dates, proposals
from triage.intake.details import CONTACT_FIELDS
from triage.intake.models import Contact, Group, Party, Request
from triage.intake.signals import dated, revising
from triage.intake.stages import Trigger
from triage.intake.triggers import fire

Channel = Contact.Channel
NAMES = ("client_name", "former_names", "other_party", "other_parties")
# The ways of contact that depend on each detail.
CHANNELS = {"phone": {Channel.CALL, Channel.VOICEMAIL, Channel.TEXT}, "email": {Channel.EMAIL}}
LABELS = {
    "client_name": "their name",
    "former_names": "their other names",
    "other_party": "the other party",
    "other_parties": "further parties",
    "received": "date received",
    "groups": "groups",
    "phone": "phone",
    "email": "e-mail",
    "safe_channels": "safe ways of contact",
    "safe_times": "safe times",
    "answers": "answers",
    "postcode": "postcode",
    "language": "preferred language",
    "interpreter": "interpreter",
    "came_by": "how they reached us",
    "asked_by": "who is asking",
    "relationship": "what that person is to them",
}
_RECORDED = (Party.Role.FORMER_NAME, Party.Role.OTHER_PARTY)


def is_another(detail: str, one: str, other: str) -> bool:
    """Whether two phone numbers, or two e-mail addresses, differ in more than how they are set."""
    if detail == "email":
        return one.strip().casefold() != other.strip().casefold()
    first, second = ([int(it) for it in number if it.isdecimal()] for number in (one, other))
    return first != second


@transaction.atomic
def edit(
    request: Request, by: User, contact: Mapping[str, Any] | None = None, **fields: Any
) -> list[str]:
    """Change the fields that are given, run the checks again, and name those that differed.

    A new phone number or e-mail address is safe in no way, unless `safe_channels` comes with it.
    """
    with cases.changing(request):
        stored = Request.objects.select_related("contact").get(pk=request.pk)
    was = _details(stored)
    now = was | fields | dict(contact or {})
    for detail, channels in CHANNELS.items():
        is_new = is_another(detail, was[detail], now[detail])
        if is_new and not (now[detail] and "safe_channels" in (contact or {})):
            now["safe_channels"] = [it for it in now["safe_channels"] if it not in channels]
    changed = [name for name in LABELS if _differ(was[name], now[name])]
    if changed:
        _check(stored, now, changed)
        revising.send(Request, request_ids=[stored.pk])
        _save(stored, now, changed)
        what = f"Changed the details: {', '.join(LABELS[name] for name in changed)}"
        cases.log(stored, by, Event.Kind.RECORD_EDITED, what)
        _check_again(stored, by, changed)
    return changed


def _details(request: Request) -> dict[str, Any]:
    contact = getattr(request, "contact", None) or Contact()
    return {
        **{name: getattr(request, name) for name in (*NAMES, "received")},
        **{name: getattr(contact, name) for name in CONTACT_FIELDS},
        "groups": list(request.groups.filter(approved=True)),
    }


def _differ(was: Any, now: Any) -> bool:
    """The order of a list says nothing."""
    return set(map(str, was)) != set(map(str, now)) if isinstance(was, list) else bool(was != now)


def _check(request: Request, now: Mapping[str, Any], changed: Collection[str]) -> None:
    if "received" in changed:
        day = now["received"]
        if fault := dates.received_fault(day) if day else "Enter the date received.":
            raise Refused(fault)
    if request.is_past_client and set(changed) - {*NAMES, "received"}:
        raise Refused("A past client has only names and a date.")
    if (
        request.is_past_client
        and "client_name" in changed
        and not names.is_name(now["client_name"])
    ):
        raise Refused(names.NOT_A_NAME)


def _save(request: Request, now: Mapping[str, Any], changed: Collection[str]) -> None:
    own = {name: now[name] for name in ("client_name", "other_party", "received")}
    Request.objects.filter(pk=request.pk).update(**own)
    if contact := {name: now[name] for name in CONTACT_FIELDS if name in changed}:
        Contact.objects.update_or_create(request=request, defaults=contact)
    if "groups" in changed:
        _set_groups(request, now["groups"])
    if any(name in changed for name in NAMES):
        roles = dict(arrival.parties(now["former_names"], now["other_parties"]))
        request.parties.filter(role__in=_RECORDED).exclude(name__in=roles).delete()
        own_names = [now["client_name"], now["other_party"]]
        request.parties.filter(role=Party.Role.NAMED, name__in=own_names).delete()
        for name, role in roles.items():
            request.parties.update_or_create(name=name, defaults={"role": role})


def _set_groups(request: Request, groups: Iterable[Group]) -> None:
    """Those that await approval are on no form, so nobody can have meant to untick them."""
    request.groups.set([*groups, *request.groups.filter(approved=False)])


def _check_again(request: Request, by: User, changed: Collection[str]) -> None:
    proposals.follow_record(request, by)
    fire(Trigger.NAMED if any(it in changed for it in NAMES) else Trigger.CORRECTED, [request.pk])
    if "received" in changed:
        dated.send(Request, request_ids=[request.pk])
        fire(Trigger.DATED, [request.pk])
