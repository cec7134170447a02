"""The copy of each request's facts from which every figure about groups is worked out.

If one request changed between two reports, the groups whose figures moved would be its groups. So
a batch of copies is brought up to date only when `MIN_GROUP` of its requests have changed.
"""

import random
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from numpy.typing import NDArray

from reporting.models import Batch, Counted
from triage.core.batches import batched
from triage.core.database import lock_until_commit
from triage.intake.models import Group, Request
from triage.learning.data import usable_labels
from triage.learning.models import create_unless_erased
from triage.nlp.fairness.significance import MIN_GROUP

# By request id. Each holds only what JSON gives back unchanged.
Rows = Mapping[int, list[Any]]


def stored(batch: Batch) -> dict[int, list[Any]]:
    return dict(batch.rows.values_list("request", "facts"))


@transaction.atomic
def update(name: str, live: Rows, fewest: int = MIN_GROUP) -> bool:
    """Make the batch a copy of `live`, if it is one already or `fewest` requests have changed."""
    lock_until_commit("census")
    batch = Batch.objects.filter(name=name).first() or Batch(name=name)
    held = stored(batch) if batch.pk else {}
    changed = [pk for pk in held.keys() | live.keys() if held.get(pk) != live.get(pk)]
    erased = batch.size - len(held)
    if len(changed) + erased < fewest and (changed or erased or not batch.pk):
        return False
    batch.taken_at = timezone.now()
    batch.save()
    for ids in batched(changed):
        batch.rows.filter(request__in=ids).delete()
    new = (Counted(batch=batch, request_id=pk, facts=live[pk]) for pk in changed if pk in live)
    create_unless_erased(Counted, new)
    batch.size = batch.rows.count()
    batch.save()
    return True


def counted(batch: Batch) -> dict[int, list[Any]]:
    """Its rows, in the order of their ids.

    An erased request's copy goes at once. So that it does not go alone, a few others are left out
    with it, by a secret lot, until the batch is next brought up to date.
    """
    rows = dict(sorted(stored(batch).items()))
    if erased := batch.size - len(rows):
        lot = salted_hmac("census", f"{batch.pk} {batch.size} {erased} {batch.taken_at}").digest()
        for pk in random.Random(lot).sample([*rows], min(MIN_GROUP - 1, len(rows))):
            del rows[pk]
    return rows


def groups_by_request() -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    links = Request.groups.through.objects.order_by("group")
    for pk, group in links.values_list("request", "group"):
        found.setdefault(pk, []).append(group)
    return found


def members(theirs: list[list[int]], groups: list[Group]) -> NDArray[np.bool_]:
    """A row per request, given the ids of its groups, and a column per group."""
    cells = [[group.pk in ids for group in groups] for ids in theirs]
    return np.array(cells, bool).reshape(len(theirs), len(groups))


class Labelled(NamedTuple):
    """What is counted of one labelled request: its groups, and the areas that apply and do not."""

    groups: list[int]
    yes: list[str]
    no: list[str]

    @property
    def weights(self) -> dict[str, float]:
        return dict.fromkeys(self.no, 0.0) | dict.fromkeys(self.yes, 1.0)


def labels() -> dict[int, Labelled]:
    """The majority labels on which groups are compared, whichever model is being judged."""
    groups = groups_by_request()
    live = {
        pk: [groups.get(pk, []), *(_areas(majority, applies) for applies in (True, False))]
        for pk, majority in usable_labels().values_list("pk", "majority")
    }
    update(Batch.LABELS, live)
    batch = Batch.objects.filter(name=Batch.LABELS).first()
    return {pk: Labelled(*row) for pk, row in counted(batch).items()} if batch else {}


def _areas(weights: Mapping[str, float], applies: bool) -> list[str]:
    return sorted(area for area, weight in weights.items() if bool(weight) == applies)
