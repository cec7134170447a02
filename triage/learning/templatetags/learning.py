"""How pages speak of model versions."""

from collections.abc import Collection
from typing import Any

from django.template import Library

from triage.areas.models import Area
from triage.learning import summaries
from triage.learning.models import ModelVersion

register = Library()
register.filter("in_100", summaries.in_100)


@register.filter
def performance(version: ModelVersion) -> summaries.Performance:
    return summaries.Performance.of(version)


@register.filter
def in_percent(share: float | None) -> str:
    return "–" if share is None else f"{summaries.in_100(share)}%"


@register.filter
def short_of_firm(requests: int) -> int:
    return max(summaries.FIRM - requests, 0)


@register.filter
def is_technical(text: str) -> bool:
    return bool(summaries.TECHNICAL.search(text))


@register.inclusion_tag("learning/after_retiring.html")
def model_after_retiring(names: Collection[str] | str) -> dict[str, Any]:
    """What becomes of a trained version if the named areas are retired."""
    active = ModelVersion.objects.active()
    if active is None or not active.labelled:
        return {}
    going = {names} if isinstance(names, str) else set(names)
    known = set(
        Area.objects.current().filter(pk__in=active.area_ids).values_list("name", flat=True)
    )
    return {"version": active, "going": len(known & going), "staying": len(known - going)}
