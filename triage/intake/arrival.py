"""How a request enters: `admit` is the door for all, and `receive` takes in a single one."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.intake import dates, digests
from triage.intake.models import Contact, Group, Party, Release, Request, new_reference
from triage.intake.release import belies_declaration
from triage.intake.signals import admitted, usability_changed
from triage.intake.stages import Trigger
from triage.intake.stories import id_fault, story_fault
from triage.intake.triggers import fire


def admit(
    trigger: Trigger, request_ids: Sequence[int], set_aside: bool = False, **more: Any
) -> None:
    """Put requests that have just been stored into the pipeline, in the same transaction.

    Each gets its place in the queue, and the stages in `triage.service.pipeline` start: screening
    by words at once, unless they are many, and the rest in workers.
    """
    admitted.send(Request, request_ids=request_ids, set_aside=set_aside, **more)
    fire(trigger, request_ids)


def receive(
    *,
    by: User | None,
    source: str,
    text: str,
    reference: str = "",
    groups: Iterable[Group] = (),
    consent: bool = False,
    released: bool = False,
    client_name: str = "",
    other_party: str = "",
    former_names: Iterable[str] = (),
    other_parties: Iterable[str] = (),
    received: date | None = None,
    contact: Mapping[str, Any] | None = None,
    set_aside: bool = False,
) -> tuple[Request, bool]:
    """Store a request, and say whether it is new.

    `released` declares the text both de-identified and consented to. `contact` holds fields of
    `Contact`. It was `received` today, unless that says otherwise. Sending a reference again with
    the same text changes nothing; with another text, or after the request was erased, it raises
    `Conflict`. One that is `set_aside` came in a flood.
    """
    received = received or timezone.localdate()
    if fault := story_fault(text) or id_fault(reference) or dates.received_fault(received):
        raise Refused(fault)
    if reference and digests.erased([digests.by_id(reference, text)]):
        raise Conflict("This request was erased. To add it again on purpose, give it a new id.")
    with transaction.atomic():
        request = Request(
            reference=reference or new_reference(),
            source=source,
            text=text,
            received=received,
            consent=consent or released,
            client_name=client_name,
            other_party=other_party,
        )
        # Asked first, as PostgreSQL's own log would quote the story of an INSERT that failed.
        if reference and Request.objects.filter(reference=reference).exists():
            return _sent_before(request), False
        try:
            with transaction.atomic():
                request.save()
        except IntegrityError:
            return _sent_before(request), False
        request.groups.add(*groups)
        Party.objects.bulk_create(
            Party(request=request, name=name, role=role)
            for name, role in parties(former_names, other_parties)
        )
        if contact and any(contact.values()):
            Contact.objects.create(request=request, **contact)
        reach = [(contact or {}).get(name, "") for name in ("phone", "email")]
        if released and not belies_declaration(text, request.recorded_names, *reach):
            _release_as_sent(request, by)
        detail = "Added, declared de-identified" if released else "Added"
        if source == Request.Source.PUBLIC:
            detail = "Sent through the public form"
        audit.record(by, audit.Action.CREATED, detail, [request.pk])
        admit(Trigger.ARRIVED, [request.pk], set_aside)
    return request, True


def parties(former_names: Iterable[str], other_parties: Iterable[str]) -> list[tuple[str, str]]:
    """Each name once, with its role."""
    roles = dict.fromkeys(other_parties, Party.Role.OTHER_PARTY.value)
    roles |= dict.fromkeys(former_names, Party.Role.FORMER_NAME.value)
    if len(roles) > Party.MOST_RECORDED:
        raise Refused(f"A request can have {Party.MOST_RECORDED} further names.")
    return [*roles.items()]


def _sent_before(request: Request) -> Request:
    stored = Request.objects.get(reference=request.reference)
    was_replaced = digests.by_id(request.reference, request.text) in (stored.earlier_digests or ())
    if request.text not in (stored.text, stored.sent_text) and not was_replaced:
        raise Conflict("A request with this id already exists, and its text is different.")
    return stored


def _release_as_sent(request: Request, by: User | None) -> None:
    Release.objects.create(
        request=request,
        state=Release.State.RELEASED,
        text=request.text,
        released_by=by,
        released_at=timezone.now(),
    )
    usability_changed.send(Release, request_ids=[request.pk])
