"""What blind reviews show: how accurate the model is in service, and how far staff defer to it.

Only first reviews count, and only those for which a model had made its suggestion. Intervals are
95% percentile bootstraps over requests.
"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import Count, QuerySet

from triage.desk.models import Review
from triage.nlp.evaluation.metrics import (
    MEASURES,
    Bootstrap,
    Counts,
    Estimate,
    Numbers,
    bootstrap_estimate,
)

# With fewer reviews than this, resampling gives intervals that are too narrow to trust.
FEWEST = 10
UNKNOWN = Estimate(None, None, None)


@dataclass(frozen=True)
class Agreement:
    """Suggestions against staff's choices, over all areas. Figures are None below `FEWEST`."""

    reviews: int
    precision: Estimate = UNKNOWN
    recall: Estimate = UNKNOWN
    f1: Estimate = UNKNOWN


@dataclass(frozen=True)
class LiveAccuracy:
    """`blind` is the model's accuracy. `deference` is `seen.f1` minus `blind.f1`.

    Requests are drawn at random, so beyond chance only seeing the suggestions explains a gap.
    """

    blind: Agreement
    seen: Agreement
    deference: Estimate = UNKNOWN
    fewest: int = FEWEST

    @property
    def staff_defer(self) -> bool:
        return self.deference.low is not None and self.deference.low > 0


def live_accuracy(start: datetime | None = None, end: datetime | None = None) -> LiveAccuracy:
    """For the requests received from `start` up to `end`, or for all."""
    reviews = Review.objects.filter(number=1, version__isnull=False)
    if start:
        reviews = reviews.filter(request__case__received_at__gte=start)
    if end:
        reviews = reviews.filter(request__case__received_at__lt=end)
    random = np.random.default_rng(0)
    blind, blind_f1 = _agreement(reviews.filter(blind=True), random)
    seen, seen_f1 = _agreement(reviews.filter(blind=False), random)
    if blind.f1.value is None or seen.f1.value is None:
        return LiveAccuracy(blind, seen)
    return LiveAccuracy(blind, seen, bootstrap_estimate(seen_f1 - blind_f1))


def _agreement(reviews: QuerySet[Review], random: np.random.Generator) -> tuple[Agreement, Numbers]:
    """Also returns the F1 of the reviews and of each resample."""
    results = ("kept", "dropped", "added")
    rows = np.array(reviews.values_list(*results).annotate(Count("pk")).order_by(*results))
    total = int(rows[:, 3].sum()) if len(rows) else 0
    if total < FEWEST:
        return Agreement(total), np.empty(0)
    counts = Counts.unstack(Bootstrap.of_frequencies(rows[:, 3], random).sums(rows[:, :3]))
    figures = {name: bootstrap_estimate(counts.measure(name)) for name in MEASURES}
    return Agreement(total, **figures), counts.f1
