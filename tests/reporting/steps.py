"""A model version with made-up held-out predictions."""

import re

import numpy as np
from django.utils import timezone

from triage.areas.models import Area
from triage.intake.models import Group, Labels, Release, Request, Scheme
from triage.learning.evaluation import store_predictions
from triage.learning.models import ModelVersion

JARGON = re.compile(r"\b(F1|F0\.5|micro|macro|held.out)\b", re.IGNORECASE)
SENIORS, FIRST_NATIONS, TENANTS = (
    "Seniors",
    "Aboriginal and Torres Strait Islander people",
    "Public housing tenants",
)


def make_version(areas=4, **fields):
    area_ids = list(Area.objects.filter(exclusive=False).values_list("pk", flat=True)[:areas])
    fields = {"active": True, "labelled": 1, **fields}
    return ModelVersion.objects.create(trained_at=timezone.now(), area_ids=area_ids, **fields)


def make_measured(truth, probabilities, members=(), **fields):
    """Request `r<row>` is row `row`. `members` maps a group's name to a boolean for each row."""
    version = make_version(truth.shape[1], **fields)
    requests = Request.objects.bulk_create(
        Request(reference=f"r{row}", text=f"Original story {row}.", consent=True, source="file")
        for row in range(len(truth))
    )
    Release.objects.bulk_create(
        Release(request=request, state="released", text=f"Released story {row}.")
        for row, request in enumerate(requests)
    )
    for request, row in zip(requests, truth.tolist(), strict=True):
        weights = {str(pk): int(y) for pk, y in zip(version.area_ids, row, strict=True) if y == y}
        Labels.objects.create(request=request, **dict.fromkeys(Scheme.values, weights))
    for name, inside in dict(members).items():
        group, _ = Group.objects.get_or_create(name=name)
        group.requests.add(*(requests[row] for row in np.flatnonzero(inside)))
    store_predictions(version, [request.pk for request in requests], probabilities, learned=True)
    return version


def biased_service(size=400):
    """A good area, a middling one, a poor one and a rare one. Seniors' areas are often missed."""
    random, rows = np.random.default_rng(0), np.arange(size)
    truth = (random.random((size, 4)) < [0.5, 0.4, 0.15, 0.02]).astype(float)
    members = {SENIORS: rows < 100, TENANTS: rows % 3 == 0, FIRST_NATIONS: rows >= size - 6}
    found = np.where(members[SENIORS][:, None], 0.45, 1) * [0.97, 0.8, 0.4, 1]
    chosen = random.random(truth.shape) < np.where(truth, found, [0.03, 0.15, 0.15, 0])
    probabilities = np.abs(chosen - random.random(truth.shape) * 0.49).astype(np.float32)
    truth[rows % 7 == 0, 1] = np.nan
    return truth, probabilities, members


def by_name(rows):
    return {row["name"]: row for row in rows}
