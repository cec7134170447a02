"""The errors behind a figure. They show released text only, and are never chosen by group."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np
from django.db import transaction

from reporting.models import Mistake
from reporting.tables import Row
from triage.areas.models import Area
from triage.core.batches import batched
from triage.intake.models import Request
from triage.learning.data import usable_labels
from triage.learning.held_out import HeldOut
from triage.learning.models import ModelVersion

COLUMNS = ("id", "area", "error", "probability", "labels", "text")


def store(version: ModelVersion, held_out: HeldOut, exposed: Collection[int]) -> None:
    """Make the stored errors those of today's labels, leaving out the `exposed` rows."""
    wrong = ~np.isnan(held_out.truth) & ((held_out.truth == 1) != held_out.suggested)
    wrong[list(exposed)] = False
    rows, columns = np.nonzero(wrong)
    keys = zip(
        held_out.request_ids[rows].tolist(),
        [held_out.areas[column].pk for column in columns],
        (held_out.truth[wrong] == 1).tolist(),
        strict=True,
    )
    wanted = dict(zip(keys, held_out.probabilities[wrong].tolist(), strict=True))
    had = Mistake.objects.filter(version=version).values_list("pk", "request", "area", "missed")
    gone = [row[0] for row in had if wanted.pop(row[1:], None) is None]
    for ids in batched(gone):
        Mistake.objects.filter(pk__in=ids).delete()
    for batch in batched(wanted.items()):
        with transaction.atomic():
            # A request may have been erased during the work.
            present = Request.objects.only("pk").in_bulk([key[0] for key, _ in batch])
            new = (
                Mistake(version=version, request_id=pk, area_id=area, missed=missed, probability=p)
                for (pk, area, missed), p in batch
                if pk in present
            )
            Mistake.objects.bulk_create(new, ignore_conflicts=True)


def describe(found: Iterable[Mistake]) -> Iterator[Row]:
    """Rows of `COLUMNS`, and `request`. A text that is no longer usable is left out at once."""
    names = {str(pk): name for pk, name in Area.objects.values_list("pk", "name")}
    for batch in batched(found):
        labels = usable_labels().filter(pk__in=[mistake.request_id for mistake in batch])
        fields = ("pk", "request__reference", "request__release__text", "majority")
        usable = {pk: rest for pk, *rest in labels.values_list(*fields)}
        for mistake in batch:
            if mistake.request_id in usable:
                reference, text, majority = usable[mistake.request_id]
                yield {
                    "request": mistake.request_id,
                    "id": reference,
                    "area": names[str(mistake.area_id)],
                    "error": "missed" if mistake.missed else "wrongly suggested",
                    "probability": round(mistake.probability, 4),
                    "labels": [name for pk, name in names.items() if majority.get(pk) == 1],
                    "text": text,
                }
