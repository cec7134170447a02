"""How the figures move from one model version to the next."""

from django.utils import timezone

from reporting.tables import Row, flat, shaped
from triage.learning.models import ModelVersion
from triage.learning.trust import tier_rules
from triage.nlp.evaluation.metrics import MEASURES, Counts, Estimate
from triage.nlp.evaluation.tiers import TRUSTED_TIERS

LATEST = 20


def trend_tables() -> dict[str, list[Row]]:
    """The latest measured versions, oldest first. Each is scored on its own held-out requests."""
    measured = ModelVersion.objects.trained().filter(evaluation__requests__gt=0).order_by("-pk")
    fields = ("pk", "trained_at", "labelled", "evaluation", "report__data__groups")
    rules, versions, groups = tier_rules(), [], []
    for pk, at, labelled, evaluation, rows in reversed(measured.values_list(*fields)[:LATEST]):
        tiers = [rules.tier(Counts(**outcomes)) for outcomes in evaluation["areas"].values()]
        version = {
            "version": pk,
            "trained": timezone.localdate(at).isoformat(),
            "labelled": labelled,
            "requests": evaluation["requests"],
            **flat(**{name: Estimate(**evaluation[name]) for name in MEASURES}),
            "trusted_areas": sum(tier in TRUSTED_TIERS for tier in tiers),
        }
        versions.append(version)
        for row in rows or ():
            whose = {"version": pk, "group_id": row["id"], "group": row["name"]}
            groups.append(shaped("version_groups", row | whose))
    return {"versions": versions, "version_groups": groups}
