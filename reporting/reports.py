"""Stored reports: working one out, whether it still holds, and forgetting withdrawn requests."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

from django.core.cache import caches
from django.db import transaction
from django.db.models import Count, Max, Sum
from django.utils import timezone

from reporting.models import Batch, Comparison, Counted, Mistake, Report
from reporting.tables import COLUMNS
from triage.areas.models import Area
from triage.core.progress import Progress, silent
from triage.intake.models import Group, Labels, Request
from triage.jobs import snapshots
from triage.learning.data import usable_labels
from triage.learning.evaluation import HeldOut, predict_unseen, tier_rules, untested
from triage.learning.models import Decision, ModelVersion, Prediction

# Labels arrive all day, so a report is left alone for a while after it is worked out.
REST_ACTIVE = timedelta(minutes=5)
REST_OTHERS = timedelta(days=1)
_RECHECK_SECONDS = 30


def stored(version: ModelVersion) -> Report | None:
    """The version's report, unless its tiers could differ from those on the review page."""
    wanted = _tiering(version.evaluation, _rules_digest())
    report = Report.objects.filter(version=version, tiering=wanted).first()
    if report:
        report.version = version
    return report


def up_to_date(version: ModelVersion, progress: Progress = silent) -> Report:
    """The stored report if nothing has changed since, and otherwise a new one."""
    report = stored(version)
    fresh = report and report.sources == _stamp(sources(), version.active)
    return report if report and fresh else compute(version, progress)


def test_and_update(version: ModelVersion, progress: Progress = silent) -> Report:
    """`up_to_date`, once the version has been tested on every label that came after it."""
    if not untested(version).exists():
        return up_to_date(version, progress)
    predict_unseen(version, progress)
    return compute(version, progress)


def compute(version: ModelVersion, progress: Progress = silent) -> Report:
    """Also rewrites `version.evaluation`, so that the review page shows the report's tiers."""
    # Every command loads this module as it starts, and only this function needs these.
    from reporting import census, figures, mistakes
    from triage.nlp.fairness.assessment import assess

    progress("Reading the test results", 0, 0)
    # Noted first, so that whatever changes during the work leaves the report out of date.
    stamp, rules_digest = _stamp(sources(), version.active), _rules_digest()
    rules = tier_rules()
    held_out = HeldOut.load(version)

    progress("Testing for gaps between groups", 0, 0)
    groups = list(Group.objects.filter(retired=False, approved=True))
    copies = census.labels()
    counted = HeldOut.load(version, labels=((pk, it.weights, True) for pk, it in copies.items()))
    members = census.members([copies[pk].groups for pk in counted.request_ids.tolist()], groups)
    tiers = [rules.tier(counts) for counts in held_out.by_area]
    assessment = assess(counted.truth, counted.suggested, members, tiers, progress)

    progress("Storing the report", 0, 0)
    data = figures.report_tables(held_out, rules, groups, assessment)
    mistakes.store(version, held_out, counted.request_ids[[*assessment.exposed]].tolist())
    version.evaluation = held_out.evaluation
    fields = {
        "computed_at": timezone.now(),
        "sources": stamp,
        "tiering": _tiering(version.evaluation, rules_digest),
        "data": data,
    }
    with transaction.atomic():
        version.save(update_fields=["evaluation"])
        return Report.objects.update_or_create(version=version, defaults=fields)[0]


def forget(request_ids: Sequence[int]) -> None:
    """Delete the reports, errors and comparison that may have counted any of up to 500 requests.

    Call it while their labels, decisions and predictions are still there to show which those are.
    """
    counted = Prediction.objects.filter(request__in=request_ids)
    Report.objects.filter(version__in=counted.values("version")).delete()
    Mistake.objects.filter(request__in=request_ids).delete()
    Counted.objects.filter(batch__name=Batch.LABELS, request__in=request_ids).delete()
    # A comparison trains on the labels of its own day, which no report need have counted.
    labelled = (table.objects.filter(request__in=request_ids) for table in (Labels, Decision))
    if any(rows.exists() for rows in (counted, *labelled)):
        Comparison.objects.all().delete()


def next_outdated() -> int | None:
    """The id of the version whose report is most needed, if any is."""
    rules_digest = _rules_digest()
    versions = ModelVersion.objects.trained().order_by("-active", "-pk")
    fields = ("report__tiering", "report__sources", "report__computed_at")
    due = []
    for pk, active, evaluation, tiers, stamped, at in versions.values_list(
        "pk", "active", "evaluation", *fields
    ):
        if tiers != _tiering(evaluation, rules_digest):
            return pk
        rest = REST_ACTIVE if active else REST_OTHERS
        if snapshots.is_due(at, stamped, rest, partial(_recent_stamp, active)):
            due.append(pk)
    return due[0] if due else None


def sources() -> str:
    """Changes when any usable label, group, membership or area does."""
    links = Request.groups.through.objects
    return _digest(
        usable_labels().aggregate(Count("pk"), Sum("pk"), Max("updated_at")),
        links.aggregate(Count("pk"), Max("pk"), Sum("group")),
        list(Group.objects.values_list("pk", "name", "retired", "approved")),
        list(Area.objects.values_list("pk", "name", "exclusive", "retired")),
    )


def _stamp(sources: str, active: bool) -> str:
    """A version that comes back into use has yet to be tested on the labels that it missed."""
    return _digest(sources, active)


def _recent_stamp(active: bool) -> str:
    """Workers ask every few seconds, and the digest reads every label."""
    recent = caches["process"].get_or_set("report-sources", sources, _RECHECK_SECONDS)
    return _stamp(str(recent), active)


def _rules_digest() -> str:
    """Of how tiers are given, the retired areas that get none, and the shape of a report."""
    retired = Area.objects.filter(retired=True).order_by("pk").values_list("pk", flat=True)
    return _digest(asdict(tier_rules()), list(retired), COLUMNS)


def _tiering(evaluation: dict[str, Any], rules_digest: str) -> str:
    """Changes with anything that decides the tiers that staff see."""
    return _digest(evaluation.get("areas") or {}, rules_digest)


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
