"""Other requests that bear on this one: similar stories and likely duplicates.

A worker compares the stories' vectors, and pages read what it found.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Left
from django.utils import timezone

from triage.core.batches import batched
from triage.desk import names
from triage.desk.models import Case, Meaning, Neighbour, Review
from triage.desk.models.cases import standing
from triage.desk.names import Hit
from triage.intake.models import Request

EXCERPT = 180
SIMILAR_SHOWN = 3
# So many are kept of the decided requests, and as many again of all, which may be duplicates.
KEPT = 5
WORTH_SHOWING = 0.45
FRESH_FOR = timedelta(days=1)
DUPLICATES_SHOWN = 5
NEARLY_THE_SAME = 0.92
# Stricter than for a conflict: an initial or a lone surname would be noise here.
SAME_NAME = 0.8


@dataclass(frozen=True)
class Other:
    """The little that one request's page shows of another."""

    pk: int
    reference: str
    received_at: datetime
    client_name: str
    other_party: str
    excerpt: str
    standing: str


def describe(pks: Sequence[int]) -> list[Other]:
    """Those that still exist, in the order given."""
    if not pks:
        return []
    own = (
        "pk",
        "reference",
        "case__received_at",
        "client_name",
        "other_party",
        Left("text", EXCERPT + 1),
    )
    rows = Request.objects.filter(pk__in=pks).values_list(*own, "case__state", "case__outcome")
    found = {
        pk: Other(pk, reference, at, client, party, shortened(start), standing(state, outcome))
        for pk, reference, at, client, party, start, state, outcome in rows
    }
    return [found[pk] for pk in pks if pk in found]


def shortened(start: str) -> str:
    return start if len(start) <= EXCERPT else f"{start[:EXCERPT]}…"


def decided_areas(pks: Collection[int]) -> dict[int, list[str]]:
    areas = defaultdict(list)
    if pks:
        links = Review.areas.through.objects.filter(review__request__in=pks, review__latest=True)
        for pk, name in links.order_by("pk").values_list("review__request", "area__name"):
            areas[pk].append(name)
    return areas


@dataclass(frozen=True)
class Similar:
    other: Other
    areas: list[str]


def decided_like(request: Request) -> list[Similar]:
    near = Neighbour.objects.filter(request=request, other__case__reviewed_at__isnull=False)
    pks = list(near.order_by("-likeness").values_list("other", flat=True)[:SIMILAR_SHOWN])
    decided = decided_areas(pks)
    return [Similar(other, decided[other.pk]) for other in describe(pks)]


def stale_before() -> datetime:
    """Others arrive and are decided all the time."""
    return timezone.now() - FRESH_FOR


def compare(requests: Sequence[Request]) -> None:
    """Find these requests' neighbours, in one pass over all vectors and in constant memory."""
    own = list(Meaning.objects.filter(request__in=requests).order_by("encoder"))
    for _, same in groupby(own, key=lambda it: it.encoder):
        _compare(list(same))


def _compare(own: list[Meaning]) -> None:
    from triage.nlp.encoders import unit

    def matrix(vectors: list[bytes | memoryview]) -> np.ndarray:
        return unit(np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1) * 1.0)

    ours = matrix([it.vector for it in own])
    best: dict[tuple[int, bool], list[tuple[float, int]]] = defaultdict(list)
    everyone = Meaning.objects.filter(encoder=own[0].encoder).values_list("pk", "vector")
    decided = set(Review.objects.filter(number=1).values_list("request", flat=True))
    for batch in batched(everyone.iterator(), 2000):
        others = np.array([pk for pk, _ in batch])
        is_decided = np.array([pk in decided for pk, _ in batch])
        for meaning, row in zip(own, ours @ matrix([v for _, v in batch]).T, strict=True):
            for kind in (True, False):
                allowed = (is_decided == kind) & (others != meaning.pk) & (row >= WORTH_SHOWING)
                found = zip(row[allowed].tolist(), others[allowed].tolist(), strict=True)
                best[meaning.pk, kind] = sorted([*best[meaning.pk, kind], *found])[-KEPT:]
    rows = [
        Neighbour(request_id=pk, other_id=other, likeness=likeness)
        for (pk, _), nearest in best.items()
        for likeness, other in nearest
    ]
    _store([it.pk for it in own], rows)


@transaction.atomic
def _store(pks: list[int], rows: list[Neighbour]) -> None:
    # A request may have been erased since its vector was read.
    named = Request.objects.filter(pk__in={*pks, *(row.other_id for row in rows)})
    present = set(named.values_list("pk", flat=True))
    Neighbour.objects.filter(request__in=pks).delete()
    Neighbour.objects.bulk_create(r for r in rows if {r.request_id, r.other_id} <= present)


@dataclass(frozen=True)
class Duplicate:
    other: Other
    why: str


def digest(text: str) -> int:
    """The same for stories that differ only in case, spacing and punctuation."""
    words = " ".join(re.findall(r"\w+", text.casefold())) or text
    return int.from_bytes(hashlib.sha256(words.encode()).digest()[:7])


def duplicates(request: Request, namesakes: Collection[Hit] | None = None) -> list[Duplicate]:
    """The same words, nearly the same meaning, or the same person asking again."""
    same = Case.objects.filter(digest=request.case.digest or -1).values_list("pk", flat=True)
    why = dict.fromkeys(same[: DUPLICATES_SHOWN + 1], "The same story")
    close = Neighbour.objects.filter(
        Q(request=request) | Q(other=request), likeness__gte=NEARLY_THE_SAME
    )
    for pair in close.values_list("request", "other")[: 2 * DUPLICATES_SHOWN]:
        for pk in pair:
            why.setdefault(pk, "Nearly the same story")
    if namesakes is None:
        own = [name for side, name in names.sides(request) if side.is_client]
        namesakes = names.look_up(own, names.CLIENTS)
    for hit in sorted(namesakes, key=lambda hit: (-hit.likeness, -hit.request_id)):
        if hit.likeness >= SAME_NAME:
            why.setdefault(hit.request_id, "A client with a like name")
    why.pop(request.pk, None)
    return [Duplicate(other, why[other.pk]) for other in describe(list(why)[:DUPLICATES_SHOWN])]
