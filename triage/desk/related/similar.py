"""Similar past requests. A worker compares the vectors, and pages read what it found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

import numpy as np
from django.db import transaction
from django.utils import timezone

from triage.core.batches import batched
from triage.desk.models import Meaning, Neighbour, Review
from triage.desk.related.others import Other, decided_areas, describe
from triage.intake.models import Request

SHOWN = 3
# So many are kept of the decided requests, and as many again of all, which may be duplicates.
KEPT = 5
WORTH_SHOWING = 0.45
FRESH_FOR = timedelta(days=1)


@dataclass(frozen=True)
class Similar:
    other: Other
    areas: list[str]


def decided_like(request: Request) -> list[Similar]:
    near = Neighbour.objects.filter(request=request, other__case__reviewed_at__isnull=False)
    pks = list(near.order_by("-likeness").values_list("other", flat=True)[:SHOWN])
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
