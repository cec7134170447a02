"""Ordering new texts by what they would teach the model, ahead of time, so that "next" need not."""

from collections import Counter
from datetime import timedelta

import numpy as np
from django.db import connection, transaction
from django.db.models import Count, QuerySet

from annotation import summary
from annotation.models import Policy, Text
from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.progress import Progress, silent
from triage.intake.models import Labels, Request
from triage.jobs.snapshots import KeptFigures
from triage.learning.data import matrix
from triage.learning.models import Suggestion
from triage.nlp import selection
from triage.nlp.interface import Matrix

# What is rare changes slowly, so it takes this many new labels to be worth another look.
_NEW_LABELS = 50


def rank(progress: Progress = silent) -> None:
    """Give a turn to each text that is not started and has a suggestion. Others stay at random."""
    area_ids = list(Area.objects.current().values_list("pk", flat=True))
    ids, lots, blocks = [], [], []
    columns = ("pk", "lot", "request__suggestion__probabilities")
    for batch in batched(_candidates().values_list(*columns).iterator()):
        ids += [row[0] for row in batch]
        lots += [row[1] for row in batch]
        blocks.append(np.nan_to_num(matrix((row[2] for row in batch), area_ids)))
    if ids:
        cases = summary.cases("majority")
        values = selection.informativeness(
            np.concatenate(blocks), np.array([cases[str(pk)] for pk in area_ids]), _group_sizes(ids)
        )
        share = Policy.load().random_percent / 100
        turns, random = selection.turns(values, np.array(lots), share, np.random.default_rng())
        _store(sorted(zip(ids, turns.tolist(), random.tolist(), strict=True)), progress)


def _candidates() -> QuerySet[Text]:
    waiting = Text.objects.filter(usable=True, open_at__isnull=False, turn__range=(0, 1))
    return waiting.filter(request__suggestion__isnull=False)


def _stamp() -> str:
    scored = Suggestion.objects.values_list("version").annotate(Count("pk")).order_by("-version")
    sizes = Text.objects.count(), Labels.objects.count() // _NEW_LABELS
    return repr((list(scored[:3]), sizes, Policy.load().random_percent))


def _group_sizes(request_ids: list[int]) -> Matrix:
    """For each request, how many labelled texts its smallest group has."""
    memberships = Request.groups.through.objects
    labelled = Counter(
        memberships.filter(request__labels__isnull=False).values_list("group", flat=True)
    )
    sizes = dict.fromkeys(request_ids, np.inf)
    for request_id, group in memberships.values_list("request", "group"):
        if request_id in sizes:
            sizes[request_id] = min(sizes[request_id], labelled[group])
    return np.array(list(sizes.values()))


def _store(rows: list[tuple[int, float, bool]], progress: Progress) -> None:
    for done, batch in enumerate(batched(rows, 1000)):
        progress("Ordering texts", done * 1000, len(rows))
        # `bulk_update` would hold the write lock over 100 times as long.
        with transaction.atomic(), connection.cursor() as cursor:
            # A text that was started meanwhile keeps its turn, and the reason why it was chosen.
            cursor.executemany(
                "UPDATE annotation_text SET turn = %s, random = %s "
                "WHERE request_id = %s AND turn BETWEEN 0 AND 1",
                [(turn, random, pk) for pk, turn, random in batch],
            )


# Only the stamp is kept, since the order is in the texts' own rows.
order = KeptFigures(
    "annotation.ranking", rank, timedelta(minutes=2), _stamp, lambda: not _candidates().exists()
)
