"""What became of each request, as the census counts it, in batches of whole months."""

from collections import defaultdict
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db.models import Case as SqlCase
from django.db.models import Exists, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from reporting import census, operations
from reporting.models import Batch
from triage.core.database import named_lock
from triage.desk.models import Case, Deadline, Flag, Outcome, Referral, Review, Verdict
from triage.intake import languages
from triage.intake.models import Request
from triage.learning.models import Suggestion
from triage.nlp.fairness.significance import MIN_GROUP

# A month with fewer new requests is counted with the next.
FEWEST_IN_A_BATCH = 30

LAWYER, REFERRAL, ADVICE, NOTHING = "lawyer", "referral", "advice", "nothing"
NO_HURRY, DEADLINE, DANGER = range(3)
UNKNOWN_LANGUAGE = "An unknown language"
_READ = (
    *("pk", "received_at", "reviewed_at", "settled_at", "got", "readable"),
    *("foreign", "language", "other_language", "request__contact__language"),
)


class Journey(NamedTuple):
    """Times are in seconds since 1970. None means not yet, or that it does not apply.

    `urgency` is what the request turned out to hold, and not the level that the software gave it,
    which is among the things on trial.
    """

    groups: list[int]
    language: str
    area: int | None
    urgency: int
    unreadable: bool
    no_suggestion: bool | None
    missed_danger: bool | None
    received: int
    reviewed: int | None
    settled: int | None
    got: str | None


def in_period(first: date, last: date) -> list[tuple[Journey, datetime]]:
    """Those counted in the months that a period touches, each with when it was last looked at."""
    months = _months().filter(name__range=(f"{first:%Y-%m}", f"{last:%Y-%m}"))
    return [
        (Journey(*row), batch.taken_at)
        for batch in months
        for row in census.counted(batch).values()
    ]


def take_census() -> None:
    """A request stays in the batch that first counted it. Until one does, it moves on a month."""
    with named_lock("journeys"):
        live, zone = _live(), timezone.get_current_timezone()
        held = {it.name: [*it.rows.values_list("request", flat=True)] for it in _months()}
        new = defaultdict(list)
        for pk in live.keys() - {pk for ids in held.values() for pk in ids}:
            new[f"{datetime.fromtimestamp(live[pk].received, zone):%Y-%m}"].append(pk)
        uncounted: list[int] = []
        for month in sorted({*held, *new}):
            uncounted += new[month]
            rows = {pk: [*live[pk]] for pk in (*held.get(month, ()), *uncounted) if pk in live}
            if census.update(month, rows, MIN_GROUP if month in held else FEWEST_IN_A_BATCH):
                uncounted = []


def _months() -> QuerySet[Batch]:
    return Batch.objects.exclude(name=Batch.LABELS).order_by("name")


def _live() -> dict[int, Journey]:
    groups, (areas, unsuggested) = census.groups_by_request(), _suggestions()
    dangers = Flag.objects.exclude(verdict=Verdict.FALSE_ALARM)
    missed = dict.fromkeys(dangers.values_list("request", flat=True), True)
    missed |= dict.fromkeys(
        dangers.filter(by_screening=True).values_list("request", flat=True), False
    )
    dated = Deadline.objects.exclude(state=Deadline.State.DISMISSED)
    with_deadline = set(dated.values_list("request", flat=True))
    cases = operations.demand().exclude(outcome=Outcome.DUPLICATE)
    # A translation makes a request readable, but only because its story was not.
    translated = Request.objects.exclude(translation="").only("text", "stated_language")
    unreadable = {it.pk for it in translated if not it.language.readable}
    helped, found = operations.helped_at(cases), {}
    for row in cases.annotate(got=_got()).values_list(*_READ, named=True):
        pk, received, reviewed = row.pk, row.received_at, row.reviewed_at
        settled = helped.get(pk, row.settled_at)
        # Whoever settled it without choosing its areas has still looked at it.
        looked_at = min(filter(None, (reviewed, settled)), default=None)
        found[pk] = Journey(
            groups=groups.get(pk, []),
            language=_language(row),
            area=areas.get(pk),
            urgency=DANGER if pk in missed else DEADLINE if pk in with_deadline else NO_HURRY,
            unreadable=not row.readable or pk in unreadable,
            no_suggestion=unsuggested.get(pk),
            missed_danger=missed.get(pk),
            received=int(received.timestamp()),
            reviewed=_seconds(looked_at),
            settled=_seconds(settled),
            got=LAWYER if pk in helped else row.got,
        )
    return found


def _seconds(moment: datetime | None) -> int | None:
    return int(moment.timestamp()) if moment else None


def _got() -> SqlCase:
    """The most that a request has been given, once it has left the queue."""
    referred = Exists(Referral.objects.filter(request=OuterRef("pk")))
    return SqlCase(
        When(state__in=Case.OPEN, then=None),
        When(Q(state=Case.State.ACCEPTED) | Q(outcome=Outcome.FINISHED), then=Value(LAWYER)),
        When(referred, then=Value(REFERRAL)),
        When(outcome=Outcome.ADVISED, then=Value(ADVICE)),
        default=Value(NOTHING),
    )


def _language(row: Any) -> str:
    """That of the story, or for one in English, the language that the person prefers."""
    if not row.foreign:
        return languages.name_of(row.request__contact__language or "en")
    code = row.other_language if row.language == "en" else row.language
    return languages.name_of(code) or UNKNOWN_LANGUAGE


def _suggestions() -> tuple[dict[int, int], dict[int, bool]]:
    """Each request's area, by staff or else by the model, and whether nothing was suggested."""
    scored = dict(Suggestion.objects.values_list("pk", "guess"))
    links = Suggestion.areas.through.objects.order_by("-pk")
    suggested = dict(links.values_list("suggestion", "area"))
    decided = Review.areas.through.objects.filter(review__latest=True).order_by("-pk")
    areas = scored | suggested | dict(decided.values_list("review__request", "area"))
    nothing = {pk: pk not in suggested for pk in scored}
    # A review keeps what was suggested then, which a later model may have replaced.
    first = Review.objects.filter(number=1, version__isnull=False)
    seen = first.values_list("request", "kept", "dropped")
    return areas, nothing | {pk: not kept + dropped for pk, kept, dropped in seen}
