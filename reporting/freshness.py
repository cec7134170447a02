"""Whether a stored report still holds, and which to work out next."""

import hashlib
import json
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.cache import caches
from django.db.models import Count, Max, Sum

from reporting.models import Report
from reporting.tables import COLUMNS
from triage.areas.models import Area
from triage.intake.models import Group, Request
from triage.jobs import snapshots
from triage.learning.data import usable_labels
from triage.learning.models import ModelVersion
from triage.learning.trust import tier_rules
from triage.nlp.evaluation.tiers import TierRules

# Labels arrive all day, so a report is left alone for a while after it is worked out.
REST_ACTIVE = timedelta(minutes=5)
REST_OTHERS = timedelta(days=1)
_RECHECK_SECONDS = 30


def sources() -> str:
    """Changes when any usable label, group, membership or area does."""
    memberships = Request.groups.through.objects
    return _digest(
        usable_labels().aggregate(Count("pk"), Sum("pk"), Max("updated_at")),
        memberships.aggregate(Count("pk"), Max("pk"), Sum("group")),
        list(Group.objects.values_list("pk", "name", "retired")),
        list(Area.objects.values_list("pk", "name", "exclusive", "retired")),
    )


def tiering(evaluation: dict[str, Any], rules: TierRules) -> str:
    """Changes with anything that decides the tiers that staff see, or the shape of a report."""
    return _digest(evaluation.get("areas") or {}, asdict(rules), COLUMNS)


def stored(version: ModelVersion) -> Report | None:
    """The version's report, unless its tiers could differ from those on the review page."""
    wanted = tiering(version.evaluation, tier_rules())
    report = Report.objects.filter(version=version, tiering=wanted).first()
    if report:
        report.version = version
    return report


def next_outdated() -> int | None:
    """The id of the version whose report is most needed, if any is."""
    rules = tier_rules()
    versions = ModelVersion.objects.trained().order_by("-active", "-pk")
    fields = ("report__tiering", "report__sources", "report__computed_at")
    due = []
    for pk, active, evaluation, tiers, stamped, at in versions.values_list(
        "pk", "active", "evaluation", *fields
    ):
        if tiers != tiering(evaluation, rules):
            return pk
        if snapshots.is_due(at, stamped, REST_ACTIVE if active else REST_OTHERS, _recent_sources):
            due.append(pk)
    return due[0] if due else None


def _recent_sources() -> str:
    """Workers ask every few seconds, and the digest reads every label."""
    return str(caches["process"].get_or_set("report-sources", sources, _RECHECK_SECONDS))


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
