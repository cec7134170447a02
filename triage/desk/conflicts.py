"""Conflicts of interest: someone in this request may be on the other side in another.

They are looked up afresh each time, so a request that came later counts too. The decisions to
clear them are stored, and `comparisons` keeps each check's result for the queue.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import regex

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.desk import cases, names
from triage.desk.models import Clearance, Comparison, Side
from triage.desk.names import CLIENTS, OPPONENTS, Hit
from triage.desk.related import Other, describe
from triage.intake.models import Party, Request
from triage.nlp.names import LIKELY, likeness, split

SHOWN_AT_ONCE = 50
MOST_FOUND = 200
_CAPITALISED = regex.compile(
    r"\b\p{Lu}[\p{L}\p{M}'’-]{1,30}(?: \p{Lu}[\p{L}\p{M}'’-]{1,30}){1,3}\b"
)
_MOST_CAPITALISED = 100


@dataclass(frozen=True)
class Match:
    """Another request, with its closest like name. `side` is that of our own name."""

    other: Other
    hit: Hit
    side: Side

    @property
    def their_client(self) -> bool:
        return self.hit.side.is_client

    @property
    def likely(self) -> bool:
        """Or else only possible: part of a name matched, or nobody has said that it is a party."""
        return self.hit.likely and Side.NAMED not in (self.side, self.hit.side)


class Check:
    """One request's names against all the others'.

    Unless it is made `afresh`, it passes over the names that its stored comparison ruled out.
    """

    def __init__(self, request: Request, afresh: bool = False) -> None:
        self.request, self._afresh = request, afresh
        self._own = names.sides(request)
        # Its clients' names, and those of everyone who may be against them.
        self.clients = [name for side, name in self._own if side.is_client]
        self.others = [name for side, name in self._own if not side.is_client]

    @property
    def basis(self) -> int:
        sought = repr((sorted(self.sought), sorted(self.not_parties)))
        return int.from_bytes(sha256(sought.encode(errors="replace")).digest()[:7])

    @cached_property
    def _known(self) -> names.Known:
        stored = Comparison.objects.filter(request=self.request.pk, basis=self.basis)
        row = None if self._afresh else stored.values_list("up_to", "matched").first()
        return names.Known(row[0], set(row[1])) if row else names.NOTHING_KNOWN

    def _look_up(self, sought: list[str], among: Collection[Side]) -> list[Hit]:
        return names.look_up(sought, among, known=self._known) if sought else []

    @cached_property
    def namesakes(self) -> list[Hit]:
        """The clients with a name like its client's, who may be the same person."""
        return self._look_up(self.clients, CLIENTS)

    @cached_property
    def standing(self) -> dict[int, list[Hit]]:
        """The other requests with a like name that nobody has cleared, the closest first."""
        against = self._look_up(self.clients, OPPONENTS)
        hits = [
            *self._look_up(self.others, CLIENTS),
            # One word in someone else's story is mostly a given name, which many clients share.
            *(hit for hit in against if hit.side != Side.NAMED or hit.likely or " " in hit.name),
            *self._capitalised(),
        ]
        hits = [hit for hit in hits if hit.request_id != self.request.pk]
        cleared = self.request.clearances.values_list("other", "pairs") if hits else []
        pairs = {(other, pair) for other, listed in cleared for pair in listed}
        found = defaultdict(list)
        for hit in sorted(hits, key=lambda hit: -hit.likeness):
            if (hit.request_id, pair_digest(hit.sought, hit.name)) not in pairs:
                found[hit.request_id].append(hit)
        return dict(found)

    @cached_property
    def _phrases(self) -> list[str]:
        return [*dict.fromkeys(_CAPITALISED.findall(self.request.full_text))][:_MOST_CAPITALISED]

    @property
    def sought(self) -> set[tuple[Side, str]]:
        """Every name that it looks for."""
        return {*self._own, *((Side.NAMED, phrase) for phrase in self._phrases)}

    def _capitalised(self) -> list[Hit]:
        """Full names in the story, which need no model and so are checked from the start."""
        hits = [hit for hit in self._look_up(self._phrases, CLIENTS) if hit.likely]
        listed = [*self.clients, *self.others, *self.not_parties]
        unlisted = {
            phrase
            for phrase in {hit.sought for hit in hits}
            if not any(likeness(phrase, name) >= LIKELY for name in listed)
        }
        return [hit for hit in hits if hit.sought in unlisted]

    @property
    def not_parties(self) -> list[str]:
        return [it.name for it in self.request.parties.all() if it.role == Party.Role.NOT_A_PARTY]

    @cached_property
    def closest(self) -> list[Match]:
        matches = []
        for other in describe(list(self.standing)[:SHOWN_AT_ONCE]):
            hit = self.standing[other.pk][0]
            ours = (it for it, name in self._own if name == hit.sought)
            opposed = (side for side in ours if side.is_client != hit.side.is_client)
            matches.append(Match(other, hit, next(opposed, Side.NAMED)))
        return matches

    @property
    def likely(self) -> bool:
        return any(match.likely for match in self.closest)


def pair_digest(ours: str, theirs: str) -> str:
    return sha256(f"{ours}\0{theirs}".encode()).hexdigest()[:16]


def any_stand(request: Request) -> bool:
    """The check that guards an assignment. It waits for every imported name to be indexed."""
    names.complete_index()
    return bool(_check_afresh(request).standing)


def _check_afresh(request: Request) -> Check:
    """A request that was fetched before its case was locked may hold an old list of parties."""
    return Check(Request.objects.prefetch_related("parties").get(pk=request.pk), afresh=True)


def clear(request: Request, by: User, others: Collection[Request], reason: str) -> None:
    with cases.changing(request):
        standing = _check_afresh(request).standing
        cleared = set(request.clearances.values_list("other", flat=True))
        if any(other.pk not in standing and other.pk not in cleared for other in others):
            raise Refused("One of those requests is not a likely conflict with this one.")
        if new := {other.pk for other in others} & standing.keys():
            Clearance.objects.bulk_create(
                Clearance(
                    request=request,
                    other_id=pk,
                    by=by,
                    reason=reason,
                    pairs=sorted({pair_digest(hit.sought, hit.name) for hit in standing[pk]}),
                )
                for pk in new
            )
            audit.record(by, audit.Action.CHANGED, audit.Kind.CONFLICT_CLEARED, [request.pk])
            names.outdate([request.pk])


@dataclass(frozen=True)
class Found:
    other: Other
    hit: Hit

    @property
    def likely(self) -> bool:
        return self.hit.likely


@dataclass(frozen=True)
class Search:
    """The closest of `count` matches. `unindexed` requests were not compared."""

    compared: list[str]
    matches: list[Found]
    count: int
    unindexed: int


def search(name: str) -> list[Found]:
    """Every stored name that may be this one, on any side, the closest first."""
    hits = names.look_up([name])
    pks = list(dict.fromkeys(hit.request_id for hit in hits))
    others = {other.pk: other for batch in batched(pks) for other in describe(batch)}
    return [Found(others[hit.request_id], hit) for hit in hits if hit.request_id in others]


def search_for(by: User, name: str) -> Search:
    """What a person is shown, and so what goes into the audit trail."""
    if not names.is_name(name):
        raise Refused(names.NOT_A_NAME)
    unindexed, found = names.unindexed().count(), search(name)
    note_search(by, {it.other.pk for it in found[:MOST_FOUND]})
    return Search(split(name), found[:MOST_FOUND], len(found), unindexed)


def note_search(by: User | None, shown: Collection[int]) -> None:
    audit.record(by, audit.Action.VIEWED, "Searched for a name", sorted(shown))
