"""The little that one request's page shows of another."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models.functions import Left

from triage.desk.models import Review
from triage.desk.models.cases import standing
from triage.intake.models import Request

EXCERPT = 180


@dataclass(frozen=True)
class Other:
    pk: int
    reference: str
    created_at: datetime
    client_name: str
    other_party: str
    excerpt: str
    standing: str


def describe(pks: Sequence[int]) -> list[Other]:
    """Those that still exist, in the order given."""
    if not pks:
        return []
    rows = Request.objects.filter(pk__in=pks).values_list(
        *("pk", "reference", "created_at", "client_name", "other_party"),
        *(Left("text", EXCERPT + 1), "case__state", "case__outcome"),
    )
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
