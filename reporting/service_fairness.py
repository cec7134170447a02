"""Whether the whole service, and not only its model, treats each group and language alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.conf import settings
from django.db.models import Count, Max
from django.utils import timezone

from reporting import census, journeys, operations
from reporting.journeys import LAWYER, NOTHING, REFERRAL, Journey
from reporting.tables import Row, flat, spans
from triage.desk.models import Case, Event
from triage.intake.models import Group
from triage.jobs.snapshots import KeptFigures, Snapshot
from triage.nlp.evaluation.metrics import Numbers
from triage.nlp.fairness.assessment import shown_groups
from triage.nlp.fairness.disclosure import publishable
from triage.nlp.fairness.journeys import Measure, compare
from triage.nlp.fairness.significance import BETTER, MIN_GROUP

REST = timedelta(minutes=30)
KEPT_FOR = timedelta(days=7)

GROUP, LANGUAGE = "group", "language"
NOT_STATED, OTHER_LANGUAGES = "Not stated", "Less common languages"
# The demo makes this group wait longer. Its name says so there, and so in every page and file.
PLANTED_IN_DEMO = "Seniors"
# In plain words. The two waits are medians in hours, and the rest are shares.
MEASURES = {
    "unreadable": "Stories that the software could not read",
    "no_suggestion": "Requests with no suggested area",
    "missed_danger": "Dangers that staff had to flag themselves",
    "review_wait": "Wait for a first review",
    "outcome_wait": "Wait for an outcome",
    LAWYER: "Got a lawyer",
    REFERRAL: "Got a referral",
    NOTHING: "Got nothing",
}
WAITS = ("review_wait", "outcome_wait")
COLUMNS = {
    "demand": ["kind", "name", "requests"],
    "comparisons": [
        *("kind", "name", "measure", "verdict", "requests", "waiting"),
        *spans("figure", "others"),
        *("expected", "detectable"),
    ],
}


class _Sets(NamedTuple):
    """The kind and name of each column of `members`, and whether it may have figures."""

    names: list[tuple[str, str]]
    members: Numbers
    shown: Numbers


def kept(first: date, last: date) -> KeptFigures[dict[str, Any]]:
    """Only a worker or a command may `refresh` them, since that takes seconds."""
    name = f"service-fairness:{first:%Y-%m}:{last:%Y-%m}"
    return KeptFigures(name, lambda: compute(first, last), REST, _stamp, lifetime=KEPT_FOR)


def latest(first: date, last: date) -> Snapshot[dict[str, Any]] | None:
    """The figures, if they can be had at once."""
    return Snapshot(_figures([])) if _nothing_to_count() else kept(first, last).latest()


def is_due(first: date, last: date) -> bool:
    return not _nothing_to_count() and kept(first, last).is_due()


def _nothing_to_count() -> bool:
    return not operations.demand()[journeys.FEWEST_IN_A_BATCH - 1 :].exists()


def _stamp() -> str:
    cases, events = (
        Case.objects.aggregate(Count("pk"), Max("pk")),
        Event.objects.aggregate(Max("pk")),
    )
    return str((cases, events, [*Group.objects.values_list("pk", "name", "retired", "approved")]))


def compute(first: date, last: date) -> dict[str, Any]:
    """The tables in `COLUMNS`, how many requests they count, and when those were received."""
    journeys.take_census()
    return _figures(journeys.in_period(first, last))


def _figures(counted: Sequence[tuple[Journey, datetime]]) -> dict[str, Any]:
    rows = [row for row, _ in counted]
    sets = _sets(rows)
    measures = _measures(counted)
    results = compare(measures, sets.members, _strata(rows), sets.shown) if rows else {}
    whose = [{"kind": kind, "name": name} for kind, name in sets.names]
    sizes = sets.members.sum(axis=0).tolist()
    zone, times = timezone.get_current_timezone(), [row.received for row in rows]
    days = [datetime.fromtimestamp(end(times), zone).date() for end in (min, max) if times]
    return {
        "requests": len(rows),
        "months": [f"{day:%Y-%m}" for day in days],
        "demand": [
            it | {"requests": size if shown else None}
            for it, size, shown in zip(whose, sizes, sets.shown, strict=True)
        ],
        "comparisons": [
            _comparison(it | {"measure": measure}, found[column], measures[measure])
            for column, it in enumerate(whose)
            for measure, found in results.items()
        ],
    }


def _comparison(about: Row, result: Any, measure: Measure) -> Row:
    row = about | asdict(result) | flat(figure=result.figure, others=result.others)
    # Anyone at the desk knows which few requests are still waiting, and would learn their groups.
    if measure.ended is not None and 0 < np.count_nonzero(~measure.ended) < MIN_GROUP:
        row["waiting"] = None
    return {column: row[column] for column in COLUMNS["comparisons"]}


def _sets(rows: Sequence[Journey]) -> _Sets:
    """The current groups, those in none, each language but English, and the rare ones together."""
    groups = list(Group.objects.filter(retired=False, approved=True))
    inside = census.members([row.groups for row in rows], groups)
    spoken = np.array([row.language for row in rows], str)
    counts = Counter(name for name in spoken.tolist() if name != "English")
    common = [name for name, count in counts.most_common() if count >= MIN_GROUP]
    by_language = [spoken == name for name in common] + [~np.isin(spoken, ["English", *common])]
    members = np.column_stack([inside, ~inside.any(axis=1), *by_language])
    shown = np.append(shown_groups(inside), np.ones(len(by_language), bool))
    shown[shown] = publishable(members[:, shown], MIN_GROUP)
    names = [(GROUP, name) for name in (*map(_name, groups), NOT_STATED)]
    names += [(LANGUAGE, name) for name in (*common, OTHER_LANGUAGES)]
    return _Sets(names, members, shown)


def _name(group: Group) -> str:
    return group.name + " (planted gap)" * (settings.DEMO and group.name == PLANTED_IN_DEMO)


def _strata(rows: Sequence[Journey]) -> Numbers:
    """By area and urgency. One with no area joins the commonest.

    In a stratum of their own, the stories that nobody could read would be compared with each other.
    """
    areas = Counter(row.area for row in rows if row.area)
    commonest = max(areas, key=areas.__getitem__, default=0)
    return np.array([(row.area or commonest) * 3 + row.urgency for row in rows])


def _measures(counted: Sequence[tuple[Journey, datetime]]) -> dict[str, Measure]:
    rows = [row for row, _ in counted]
    now = np.array([at.timestamp() for _, at in counted])

    def column(name: str) -> Numbers:
        return np.array([getattr(row, name) for row in rows], float)

    def wait(until: str) -> Measure:
        ended = ~np.isnan(ends := column(until))
        seconds = np.where(ended, ends, now) - column("received")
        return Measure(np.maximum(seconds, 0) / 3600, ended=ended)

    def got(what: str) -> Numbers:
        return np.array([row.got and row.got == what for row in rows], float)

    return {
        **{
            name: Measure(column(name)) for name in ("unreadable", "no_suggestion", "missed_danger")
        },
        "review_wait": wait("reviewed"),
        "outcome_wait": wait("settled"),
        LAWYER: Measure(got(LAWYER), BETTER),
        REFERRAL: Measure(got(REFERRAL), None),
        NOTHING: Measure(got(NOTHING)),
    }
