"""A request's parties: those that its story names, and what staff make of them."""

from collections.abc import Sequence

from django.db import transaction

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases, names
from triage.desk.models import Event
from triage.intake import proposals
from triage.intake.models import MAX_NAME_LENGTH, Party, Release, Request
from triage.intake.signals import revising
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.nlp.names import likeness
from triage.nlp.redaction.coreference import identify
from triage.nlp.redaction.lexicon import given_names
from triage.nlp.redaction.words import fold

MOST_NAMED = 100
Role = Party.Role


@transaction.atomic
def offer_named(requests: Sequence[Request]) -> None:
    """Offer the people and bodies that de-identification marked. What staff decided stands."""
    present = Request.objects.filter(pk__in=Request.objects.lock(it.pk for it in requests))
    spans = dict(Release.objects.filter(pk__in=present).values_list("pk", "spans"))
    for request in present.prefetch_related("parties"):
        stored = [party.name for party in request.parties.all()]
        room = MOST_NAMED - sum(party.role == Role.NAMED for party in request.parties.all())
        known = [request.client_name, request.other_party, *stored]
        new = [
            it for it in _named(request.text, spans.get(request.pk, [])) if not _among(it, known)
        ]
        Party.objects.bulk_create(
            Party(request=request, name=name, role=Role.NAMED) for name in new[: max(room, 0)]
        )
    names.index(requests)


def _named(text: str, spans: list[list]) -> list[str]:
    """The fullest mention of each. A given name alone would match too many people to check."""
    mentions: dict[str, list[str]] = {"person": [], "organisation": []}
    for start, end, kind in spans:
        mentions.get(kind, []).append(" ".join(text[start:end].split())[:MAX_NAME_LENGTH])
    people: dict[int, str] = {}
    for mention, person in zip(mentions["person"], identify(mentions["person"]), strict=True):
        people[person] = max(people.get(person, ""), mention, key=len)
    full = [name for name in people.values() if fold(name) not in given_names()]
    distinct = {fold(name): name for name in (*full, *mentions["organisation"])}
    return [name for name in distinct.values() if names.is_name(name)][: 2 * MOST_NAMED]


def _among(name: str, known: list[str]) -> bool:
    """Only the same name or one word of it, since a relative may share the surname."""
    words = {word for other in known for word in fold(other).split()}
    return fold(name) in words or any(name == it or likeness(name, it) == 1 for it in known)


def add(request: Request, by: User, name: str, role: str) -> None:
    if not names.is_name(name):
        raise Refused(names.NOT_A_NAME)
    with cases.changing(request):
        party = request.parties.filter(name=name).first() or Party(request=request, name=name)
        _set_role(request, by, party, role)


def set_role(request: Request, by: User, party: int, role: str) -> None:
    with cases.changing(request):
        if not (row := request.parties.filter(pk=party).first()):
            raise Refused("This request has no such party.")
        _set_role(request, by, row, role)


def _set_role(request: Request, by: User, party: Party, role: str) -> None:
    if party.role == role:
        return
    recorded = (Role.FORMER_NAME, Role.OTHER_PARTY)
    others = request.parties.filter(role__in=recorded).exclude(name=party.name)
    if role in recorded and others.count() >= Party.MOST_RECORDED:
        raise Refused(f"A request can have {Party.MOST_RECORDED} further names.")
    revising.send(Request, request_ids=[request.pk])
    party.role = role
    party.save()
    what = f"Marked a name as “{Role(role).label.lower()}”"
    cases.log(request, by, Event.Kind.PARTIES_CHANGED, what)
    proposals.follow_record(request, by)
    fire(Trigger.NAMED, [request.pk])
