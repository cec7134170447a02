"""Finding the requests that hold a name, without reading every name."""

import math
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from triage.core.database import insert_rows
from triage.desk.models import NameKey, Side
from triage.desk.related import names
from triage.intake.backlog import Backlog
from triage.intake.models import Request, Step


@transaction.atomic
def add(requests: Sequence[Request]) -> None:
    present = set(Request.objects.lock(it.pk for it in requests))
    NameKey.objects.filter(request__in=present).delete()
    rows = (
        (it.pk, side, key, name)
        for it in requests
        if it.pk in present
        for side, name in zip(
            Side.values, map(names.tidy, (it.client_name, it.other_party)), strict=True
        )
        for key in names.index_keys(name)
    )
    insert_rows(NameKey, ["request", "side", "key", "name"], rows)


def is_complete() -> bool:
    return not _unindexed().exists()


def complete() -> None:
    """Index whatever an import has left, without waiting for a worker to get to it."""
    if not is_complete():
        Backlog("names").take_turn(math.inf)
        # A worker's batch is done again here, since nothing says when the worker will finish it.
        add(list(Request.objects.filter(pk__in=_unindexed().values("request"))))


def _unindexed() -> QuerySet[Step]:
    return Step.objects.filter(stage="names", status__in=[Step.Status.WAITING, Step.Status.FAILED])


def holders(name: str, side: Side) -> dict[int, float]:
    """The ids of requests with a name like this on that side, and how like it each is."""
    if not (name := names.tidy(name)):
        return {}
    near = NameKey.objects.filter(side=side, key__in=names.probes(name))
    found = list(near.values_list("name", "request_id"))
    scores = {other: names.likeness(name, other) for other in {other for other, _ in found}}
    return {pk: scores[other] for other, pk in found if scores[other]}
