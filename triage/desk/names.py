"""The index of every request's names. `nlp.names` decides which may be the same."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal

from triage.core.batches import batched
from triage.core.database import insert_rows, lock_until_commit
from triage.desk.models import Comparison, Finding, NameKey, Outcome, Side, SoughtKey
from triage.intake.backlog import Backlog
from triage.intake.models import Party, Request, Step
from triage.nlp.names import LIKELY, index_keys, likeness, probes

# With `request_ids`: the queue no longer knows whether these have a conflict.
outdated = Signal()

CHANGING = "changing names"
CLIENTS, OPPONENTS = (Side.CLIENT, Side.FORMER_NAME), (Side.OTHER_PARTY, Side.NAMED)
NOT_A_NAME = "That holds no name that could be compared. Give the person's or business's own."
_SIDES = {
    Party.Role.FORMER_NAME.value: Side.FORMER_NAME,
    Party.Role.OTHER_PARTY.value: Side.OTHER_PARTY,
    Party.Role.NAMED.value: Side.NAMED,
}


class Hit(NamedTuple):
    """A stored `name`, on one `side` of a request, that may be the one that was `sought`."""

    sought: str
    name: str
    side: Side
    request_id: int
    likeness: float

    @property
    def likely(self) -> bool:
        return self.likeness >= LIKELY


class Known(NamedTuple):
    """Of the keys `up_to` this id, only those of the `matched` requests are worth comparing."""

    up_to: int = 0
    matched: Collection[int] = ()


NOTHING_KNOWN = Known()


def is_name(field: str) -> bool:
    """False for "my landlord" and the like, which cannot be compared with anything."""
    return bool(index_keys(field))


def sides(request: Request) -> list[tuple[Side, str]]:
    """Each of the request's names that can be compared."""
    own = [(Side.CLIENT, request.client_name), (Side.OTHER_PARTY, request.other_party)]
    own += [(_SIDES[it.role], it.name) for it in request.parties.all() if it.role in _SIDES]
    return [(side, name) for side, name in own if is_name(name)]


@transaction.atomic
def index(requests: Sequence[Request]) -> None:
    """Spam has no clients and no parties, so its names are left out."""
    # They are read again under the lock, since staff may have changed the parties meanwhile.
    pks = Request.objects.lock(it.pk for it in requests)
    lock_until_commit(CHANGING, shared=True)
    genuine = Request.objects.filter(pk__in=pks).exclude(case__outcome=Outcome.SPAM)
    now = [
        (request.pk, side.value, name)
        for request in genuine.only("client_name", "other_party").prefetch_related("parties")
        for side, name in sides(request)
    ]
    stored = NameKey.objects.filter(request__in=pks)
    changed = set(stored.values_list("request", "side", "name")).symmetric_difference(now)
    stored.delete()
    rows = ((pk, side, key, name) for pk, side, name in now for key in index_keys(name))
    insert_rows(NameKey, ["request", "side", "key", "name"], rows)
    outdate({*pks, *_affected_by(changed)})


def _affected_by(changed: Collection[tuple[int, int, str]]) -> set[int]:
    """The requests whose conflict may have come or gone with these names of others."""
    pks = {pk for pk, _, _ in changed}
    affected = set(Comparison.objects.filter(other__in=pks).values_list("request", flat=True))
    # A likely conflict stands for as long as its closest match does.
    open_to_change = Q(request__comparison__finding__in=set(Finding.values) - {Finding.LIKELY})
    if changed and Comparison.objects.exists():
        for own, opposed in (CLIENTS, OPPONENTS), (OPPONENTS, CLIENTS):
            theirs = {name for _, side, name in changed if side in own}
            hits = look_up(theirs, opposed, SoughtKey.objects.filter(open_to_change))
            affected.update(hit.request_id for hit in hits)
    return affected


def outdate(pks: Collection[int]) -> None:
    """Call this in the transaction that changes what these requests' conflict checks would find."""
    if not pks:
        return
    lock_until_commit(CHANGING, shared=True)
    for batch in batched(pks):
        Comparison.objects.filter(request__in=batch).delete()
        SoughtKey.objects.filter(request__in=batch).delete()
    outdated.send(Comparison, request_ids=list(pks))


def unindexed() -> QuerySet[Step]:
    return Step.objects.filter(stage="names", status__in=[Step.Status.WAITING, Step.Status.FAILED])


def complete_index() -> None:
    """Index whatever an import has left, without waiting for a worker to get to it."""
    if unindexed().exists():
        Backlog("names").take_turn(math.inf)
        # A worker's batch is done again here, since nothing says when the worker will finish it.
        for batch in batched(Request.objects.filter(pk__in=unindexed().values("request"))):
            index(batch)


def look_up(
    sought: Iterable[str],
    among: Collection[Side] = tuple(Side),
    stored: QuerySet[Any] | None = None,
    known: Known = NOTHING_KNOWN,
) -> list[Hit]:
    """The stored names on these sides that may be any of those sought, the closest first."""
    stored = NameKey.objects.all() if stored is None else stored
    seekers = defaultdict(set)
    for name in sought:
        for key in probes(name):
            seekers[key].add(name)
    holders = defaultdict(set)
    for keys in batched(seekers):
        near = stored.filter(side__in=among, key__in=keys)
        for id, key, name, side, pk in near.values_list("id", "key", "name", "side", "request_id"):
            if id > known.up_to or pk in known.matched:
                for seeker in seekers[key]:
                    holders[seeker, name].add((side, pk))
    hits = [
        Hit(*pair, Side(side), pk, score)
        for pair, held in holders.items()
        if (score := likeness(*pair))
        for side, pk in held
    ]
    return sorted(hits, key=lambda hit: (-hit.likeness, hit.request_id, hit.side, hit.name))
