"""The time that lawyers gave. A matter counts when it is finished, so that periods add up."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from django.db.models import Count, QuerySet, Sum

from reporting.tables import Row
from triage.areas.models import Area
from triage.desk.models import Matter, Review

NO_AREA = "No area chosen"
# `timed` is how many of the matters came with the lawyer's time.
FIGURES = ("matters", "timed", "hours")
_SUMS = {"matters": Count("pk"), "timed": Count("minutes"), "spent": Sum("minutes", default=0)}


def finished(start: datetime, end: datetime) -> QuerySet[Matter]:
    return Matter.objects.filter(
        state=Matter.State.FINISHED, changed_at__gte=start, changed_at__lt=end
    )


def total(matters: QuerySet[Matter]) -> Row:
    sums = matters.aggregate(**_SUMS, lawyers=Count("lawyer", distinct=True))
    return _figures(sums) | {"lawyers": sums["lawyers"]}


def by_outcome(matters: QuerySet[Matter]) -> list[Row]:
    labels = dict(Matter.Result.choices)
    sums = matters.values("outcome").annotate(**_SUMS).order_by("outcome")
    rows = [{"outcome": labels.get(it["outcome"], "Not recorded"), **_figures(it)} for it in sums]
    return sorted(rows, key=lambda row: -row["matters"])


def by_area(matters: QuerySet[Matter]) -> list[Row]:
    """A matter's time is shared equally among its areas, so that no hour is claimed twice."""
    links = Review.areas.through.objects.filter(
        review__latest=True, review__request__in=matters.values("request")
    )
    theirs: dict[int, list[int | None]] = defaultdict(list)
    for request, chosen in links.values_list("review__request", "area"):
        theirs[request].append(chosen)
    sums: dict[int | None, dict[str, float]] = defaultdict(lambda: dict.fromkeys(_SUMS, 0))
    for request, minutes in matters.values_list("request", "minutes"):
        for area in (areas := theirs[request] or [None]):
            sums[area]["matters"] += 1
            sums[area]["timed"] += minutes is not None
            sums[area]["spent"] += (minutes or 0) / len(areas)
    names = area_names()
    rows = [names[area] | _figures(it) for area, it in sums.items()]
    return sorted(rows, key=lambda row: (-row["hours"], row["area"]))


def area_names() -> dict[int | None, Row]:
    """How tables name each area, and the lack of one."""
    names: dict[int | None, Row] = {None: {"area": NO_AREA, "code": ""}}
    return names | {it.pk: {"area": it.name, "code": it.code} for it in Area.objects.brief()}


def _figures(sums: Any) -> Row:
    return {
        "matters": sums["matters"],
        "timed": sums["timed"],
        "hours": round(sums["spent"] / 60, 2),
    }
