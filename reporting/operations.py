"""How the service is running, for the requests received in a period. No table names a person.

A small period's figures are live. A worker keeps those of a large one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from reporting import blind_reviews, pro_bono
from triage.areas.models import Area
from triage.desk.models import Case, Event, Flag, Matter, Outcome, Referral, Review
from triage.desk.models.cases import standing
from triage.desk.models.screening import Tally
from triage.intake.models import Request
from triage.jobs.snapshots import KeptFigures, Snapshot
from triage.nlp.evaluation.metrics import wilson
from triage.nlp.screening import KINDS

Figures = dict[str, Any]
Table = list[dict[str, Any]]

# Up to this many requests, a page works everything out for itself.
LIVE_LIMIT = 5000
REFRESH_AFTER = timedelta(minutes=10)
KEPT_FOR = timedelta(minutes=15)
# With fewer, the interval around a flag's precision is too wide to act on.
FEWEST_VERDICTS = 10

_ENDS = ("with_lawyer", "referred", "closed")
# Why a request may be closed without the help that it asked for.
UNMET = tuple(
    map(str, (Outcome.NO_CAPACITY, Outcome.NOT_ELIGIBLE, Outcome.CONFLICT, Outcome.NO_CONTACT))
)
_PRECISION = ("precision", "precision_low", "precision_high")
# Each table's columns.
TABLES = {
    "months": ("month", "received", "reviewed", *_ENDS, "open"),
    "waits": ("wait", "requests", "median_hours", "p90_hours"),
    "areas": ("area", "code", "requests", *_ENDS, "open", "suggested", "kept"),
    "outcomes": ("outcome", "requests"),
    "referrals": ("service", "requests"),
    "unmet": ("area", "code", *UNMET, "open"),
    "pro_bono": ("outcome", *pro_bono.FIGURES),
    "pro_bono_areas": ("area", "code", *pro_bono.FIGURES),
    "sources": ("source", "requests"),
    "flags": ("flag", "raised", "cleared", *Tally._fields, *_PRECISION),
}


def usual() -> dict[str, date]:
    """This month and the twelve before it."""
    today = timezone.localdate()
    return {"first": date(today.year - 1, today.month, 1), "last": today}


def usual_is_due() -> bool:
    return _kept_figures(**usual()).is_due()


def latest(first: date, last: date) -> Figures | None:
    """The figures, if they can be had at once."""
    snapshot = _kept_figures(first, last).latest()
    return _dated(snapshot) if snapshot else None


def keep(first: date, last: date) -> Figures:
    return _dated(_kept_figures(first, last).refresh())


def figures(first: date, last: date) -> Figures:
    return latest(first, last) or keep(first, last)


def _kept_figures(first: date, last: date) -> KeptFigures[Figures]:
    return KeptFigures(
        f"operations:{first}:{last}",
        lambda: _Tables(first, last).figures(),
        REFRESH_AFTER,
        is_small=lambda: not _received_in(first, last)[LIVE_LIMIT:].exists(),
        lifetime=KEPT_FOR,
    )


def _dated(snapshot: Snapshot[Figures]) -> Figures:
    return {"as_of": snapshot.at, **snapshot.figures}


def this_month() -> Figures | None:
    """Requests `received`, and their wait for a `review`, if that can be had at once."""
    snapshot = month_so_far.latest()
    return _dated(snapshot) if snapshot else None


def _of_this_month() -> QuerySet[Case]:
    return _received_in(timezone.localdate().replace(day=1), timezone.localdate())


def _month_so_far() -> Figures:
    times = _of_this_month().values_list("received_at", "reviewed_at", "state", named=True)
    return {
        "received": len(times),
        "to_review": sum(it.state == Case.State.WAITING for it in times),
        "review": _wait("", ((it, it.reviewed_at) for it in times)),
    }


month_so_far = KeptFigures(
    "operations:month",
    _month_so_far,
    REFRESH_AFTER,
    is_small=lambda: not _of_this_month()[LIVE_LIMIT:].exists(),
    lifetime=KEPT_FOR,
)


def demand() -> QuerySet[Case]:
    """Spam, past clients and requests that were imported with labels or as closed are left out."""
    history = Q(state__in=Case.FINISHED, settled_at=None)
    return Case.objects.exclude(history | Q(outcome__in=[Outcome.PAST_CLIENT, Outcome.SPAM]))


def _received_in(first: date, last: date) -> QuerySet[Case]:
    period = {"received_at__gte": _start(first), "received_at__lt": _start(last + timedelta(1))}
    return demand().filter(**period)


def _start(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


class _Journey(NamedTuple):
    """How far one request has got, and when."""

    pk: int
    received_at: datetime
    reviewed_at: datetime | None
    settled_at: datetime | None
    state: str
    outcome: str
    # When a lawyer who went on to finish it accepted it.
    helped_at: datetime | None

    @property
    def end(self) -> str:
        """One that a lawyer finished got a lawyer, whatever has become of it since."""
        if self.helped_at or self.state == Case.State.ACCEPTED or self.outcome == Outcome.FINISHED:
            return "with_lawyer"
        return self.state if self.state in _ENDS else "open"

    @property
    def reason(self) -> str:
        """As `end`, but for a closed one, why."""
        return self.outcome if self.end == "closed" else self.end


def helped_at(cases: QuerySet[Case]) -> dict[int, datetime]:
    """Reopening a request clears its `settled_at`, so the timeline is asked."""
    finished = Matter.objects.filter(request__case__in=cases, state=Matter.State.FINISHED)
    offered = dict(finished.order_by("-pk").values_list("request", "offered_at"))
    events = Event.objects.filter(kind=Event.Kind.ACCEPTED, request__in=finished.values("request"))
    accepted: dict[int, datetime] = {}
    for pk, at in events.order_by("pk").values_list("request", "at"):
        if pk in offered and at >= offered[pk]:
            accepted.setdefault(pk, at)
    return offered | accepted


class _Tables:
    """Each name in `TABLES` is a table."""

    def __init__(self, first: date, last: date) -> None:
        self.first, self.last, self.cases = first, last, _received_in(first, last)
        self.period = _start(first), _start(last + timedelta(1))
        self.finished = pro_bono.finished(*self.period)
        helped = helped_at(self.cases)
        stored = self.cases.values_list(*_Journey._fields[:-1])
        self.rows = [_Journey._make((*row, helped.get(row[0]))) for row in stored]

    def figures(self) -> Figures:
        reasons = Counter(row.reason for row in self.rows)
        return {
            "first": self.first,
            "last": self.last,
            "totals": _volumes(self.rows),
            "accuracy": blind_reviews.live_accuracy(*self.period),
            "advised": reasons[Outcome.ADVISED],
            "unmet_totals": {name: reasons[name] for name in TABLES["unmet"][2:]},
            "pro_bono_totals": pro_bono.total(self.finished),
            **{name: getattr(self, name) for name in TABLES},
        }

    @property
    def months(self) -> Table:
        zone, by_month = timezone.get_current_timezone(), defaultdict(list)
        for row in self.rows:
            received = row.received_at.astimezone(zone)
            by_month[f"{received.year}-{received.month:02}"].append(row)
        return [{"month": month, **_volumes(rows)} for month, rows in sorted(by_month.items())]

    @property
    def waits(self) -> Table:
        """Those still waiting have a row of their own, as the other rows cannot include them."""
        now, rows = timezone.now(), self.rows
        flagged = set(Flag.objects.filter(request__case__in=self.cases).values_list("request"))
        steps: dict[str, list[tuple[_Journey, datetime | None]]] = {
            "Until first review": [(r, r.reviewed_at) for r in rows],
            "Until first review, if flagged": [
                (r, r.reviewed_at) for r in rows if (r.pk,) in flagged
            ],
            "Until a lawyer accepted": [
                (r, r.helped_at or r.settled_at) for r in rows if r.end == "with_lawyer"
            ],
            "Until referred or closed": [(r, r.settled_at) for r in rows if r.end in _ENDS[1:]],
            "So far, if still open": [(r, now) for r in rows if r.end == "open"],
        }
        return [_wait(name, pairs) for name, pairs in steps.items()]

    @property
    def areas(self) -> Table:
        """A request counts in each area of its latest review.

        `suggested` and `kept` are for first reviews made with suggestions in view.
        """
        ends = {row.pk: row.end for row in self.rows}
        reviews = Review.objects.filter(request__case__in=self.cases)
        seen = reviews.filter(number=1, blind=False, version__isnull=False)
        shown = dict(seen.values_list("pk", "suggested"))
        counts = Counter((int(key), "suggested") for keys in shown.values() for key in keys)
        links = Review.areas.through.objects.filter(review__in=reviews)
        for review, request, latest, area in links.values_list(
            "review", "review__request", "review__latest", "area"
        ):
            counts[area, "kept"] += str(area) in shown.get(review, ())
            if latest and request in ends:
                counts.update([(area, "requests"), (area, ends[request])])
        names = TABLES["areas"][2:]
        table = [
            {"area": area.name, "code": area.code, **{n: counts[area.pk, n] for n in names}}
            for area in Area.objects.brief()
            if not area.retired or counts[area.pk, "requests"]
        ]
        return sorted(table, key=lambda row: -row["requests"])

    @property
    def unmet(self) -> Table:
        """Only the areas that have any."""
        names, areas = TABLES["unmet"][2:], pro_bono.area_names()
        reasons = {row.pk: row.reason for row in self.rows if row.reason in names}
        links = Review.areas.through.objects.filter(
            review__latest=True, review__request__case__in=self.cases
        )
        placed: list[tuple[int, int | None]]
        placed = [it for it in links.values_list("review__request", "area") if it[0] in reasons]
        placed += [(pk, None) for pk in reasons.keys() - dict(placed).keys()]
        counts = Counter((area, reasons[pk]) for pk, area in placed)
        most_first = Counter(area for _, area in placed).most_common()
        return [areas[area] | {n: counts[area, n] for n in names} for area, _ in most_first]

    @property
    def pro_bono(self) -> Table:
        return pro_bono.by_outcome(self.finished)

    @property
    def pro_bono_areas(self) -> Table:
        return pro_bono.by_area(self.finished)

    @property
    def outcomes(self) -> Table:
        """Each request counts once. `referrals` counts one under every service."""
        services = defaultdict(list)
        for pk, name in self._referrals.values_list("request", "service__name"):
            services[pk].append(name)

        def wording(row: _Journey) -> str:
            if row.state != Case.State.REFERRED or not (names := services[row.pk]):
                return standing(row.state, row.outcome)
            return f"Referred to {'several services' if names[1:] else names[0]}"

        counts = Counter(map(wording, self.rows))
        return [{"outcome": name, "requests": count} for name, count in counts.most_common()]

    @property
    def _referrals(self) -> QuerySet[Referral]:
        return Referral.objects.filter(request__case__in=self.cases)

    @property
    def referrals(self) -> Table:
        """Every referral, also of a request that stayed open or went on to a lawyer."""
        counts = self._referrals.values_list("service__name").annotate(n=Count("pk"))
        ordered = counts.order_by("-n", "service__name")
        return [{"service": name, "requests": n} for name, n in ordered]

    @property
    def sources(self) -> Table:
        counts = self.cases.values_list("request__source").annotate(n=Count("pk")).order_by("-n")
        return [{"source": Request.Source(name).label, "requests": n} for name, n in counts]

    @property
    def flags(self) -> Table:
        raised = Flag.objects.filter(request__case__in=self.cases).order_by("kind")
        counts = raised.values_list("kind").annotate(Count("pk"), Count("cleared_by"))
        tallies = defaultdict(lambda: Tally(0, 0, 0, 0), raised.tally())
        return [
            {"flag": KINDS[kind], "raised": n, "cleared": gone, **_verdicts(tallies[kind])}
            for kind, n, gone in counts
        ]


def _verdicts(tally: Tally) -> dict[str, float | None]:
    """Precision is the share of screening's judged flags that staff acted on."""
    judged = tally.confirmed + tally.false_alarms
    if judged < FEWEST_VERDICTS:
        return tally._asdict() | dict.fromkeys(_PRECISION)
    estimate = tally.confirmed / judged, *wilson(tally.confirmed, judged)
    return tally._asdict() | dict(zip(_PRECISION, estimate, strict=True))


def _volumes(rows: Sequence[_Journey]) -> dict[str, int]:
    ends = Counter(row.end for row in rows)
    reviewed = sum(row.reviewed_at is not None for row in rows)
    return {"received": len(rows), "reviewed": reviewed, **{n: ends[n] for n in (*_ENDS, "open")}}


def _wait(name: str, pairs: Iterable[tuple[Any, datetime | None]]) -> dict[str, Any]:
    hours = [(at - row.received_at) / timedelta(hours=1) for row, at in pairs if at]
    median = most = None
    if hours:
        # An interpolated figure could have fewer than 9 in 10 within it.
        ends = np.median(hours), np.percentile(hours, 90, method="inverted_cdf")
        median, most = np.round(ends, 2).tolist()
    return {"wait": name, "requests": len(hours), "median_hours": median, "p90_hours": most}
