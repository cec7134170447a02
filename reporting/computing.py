"""Working out a model version's report from its held-out predictions, and storing it."""

from dataclasses import asdict

import numpy as np
from django.db import transaction
from django.utils import timezone

from reporting import accuracy, freshness, mistakes
from reporting.groups import group_tables
from reporting.models import Report
from reporting.tables import Row, shaped
from triage.core.progress import Progress, silent
from triage.intake.models import Group, Request
from triage.learning.gate import memberships
from triage.learning.held_out import HeldOut
from triage.learning.models import ModelVersion
from triage.learning.trust import tier_rules
from triage.nlp.evaluation.metrics import Numbers, area_counts, score
from triage.nlp.fairness.assessment import assess


def up_to_date(version: ModelVersion, progress: Progress = silent) -> Report:
    """The stored report if nothing has changed since, and otherwise a new one."""
    report = freshness.stored(version)
    return (
        report if report and report.sources == freshness.sources() else compute(version, progress)
    )


def compute(version: ModelVersion, progress: Progress = silent) -> Report:
    """Also rewrites `version.evaluation`, so that the review page shows the report's tiers."""
    progress("Reading held-out predictions", 0, 0)
    # Noted first, so that whatever changes during the work leaves the report out of date.
    sources, rules = freshness.sources(), tier_rules()
    held_out = HeldOut.load(version)
    truth, suggested = held_out.truth, held_out.suggested
    counted, scores = area_counts(truth, suggested), score(truth, suggested)
    areas = accuracy.areas(held_out, counted, rules)

    progress("Testing for gaps between groups", 0, 0)
    groups = list(Group.objects.filter(retired=False))
    members = memberships(held_out.request_ids, groups)
    assessment = assess(truth, suggested, members, [area["tier"] for area in areas], progress)

    progress("Storing the report", 0, 0)
    tables = {
        "overall": [accuracy.overall(scores, suggested)],
        "random": _random_share(held_out),
        "areas": areas,
        "tiers": accuracy.tiers(counted, rules),
        "calibration": accuracy.calibration(held_out),
        "confusions": accuracy.confusions(held_out),
        "months": accuracy.months(held_out, _months_of_arrival(version, held_out)),
        **group_tables(assessment, groups, areas),
    }
    mistakes.store(version, held_out, assessment.exposed)
    by_area = {str(area["id"]): asdict(tally) for area, tally in zip(areas, counted, strict=True)}
    version.evaluation = asdict(scores) | {"areas": by_area} if scores.requests else {}
    fields = {
        "computed_at": timezone.now(),
        "sources": sources,
        "tiering": freshness.tiering(version.evaluation, rules),
        "data": {name: [shaped(name, row) for row in rows] for name, rows in tables.items()},
    }
    with transaction.atomic():
        version.save(update_fields=["evaluation"])
        return Report.objects.update_or_create(version=version, defaults=fields)[0]


def _random_share(held_out: HeldOut) -> list[Row]:
    """The overall figures on texts that no model chose, if there are others as well."""
    if held_out.random.all():
        return []
    truth, suggested = held_out.truth[held_out.random], held_out.suggested[held_out.random]
    return [accuracy.overall(score(truth, suggested), suggested)]


def _months_of_arrival(version: ModelVersion, held_out: HeldOut) -> Numbers:
    requests = Request.objects.filter(pk__in=version.predictions.values("request"))
    arrived = dict(requests.values_list("pk", "created_at"))
    # A request erased a moment ago counts in this month until the next run drops it.
    now, zone = timezone.now(), timezone.get_current_timezone()
    times = (arrived.get(pk, now).astimezone(zone) for pk in held_out.request_ids.tolist())
    return np.array([f"{time:%Y-%m}" for time in times])
