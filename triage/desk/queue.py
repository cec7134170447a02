"""What the queue says of each request."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from django.db.models import Count, F, Max
from django.db.models.functions import Left

from triage.areas.models import Area
from triage.desk import comparisons
from triage.desk.models import (
    Case,
    Deadline,
    Event,
    Finding,
    Flag,
    Hint,
    Level,
    Matter,
    RunningLimit,
    Unread,
)
from triage.desk.models.cases import QUEUE_ORDER, standing
from triage.desk.related import EXCERPT, decided_areas, shortened
from triage.desk.reviews import may_suggest, shown_guess
from triage.intake import languages, stages
from triage.intake.models import Request, Step
from triage.learning.models import Suggestion
from triage.nlp.screening import KINDS
from triage.web.staleness import Facts, seal

# Workers find the evidence and similar requests of this many before anyone opens them.
COMING_UP = 25


@dataclass
class Row:
    pk: int
    reference: str
    received_at: datetime
    state: str
    standing: str
    excerpt: str
    due: date | None
    blind: bool
    stages: dict[str, str]
    reviewed: bool
    case: Case
    translated: bool
    past_client: bool
    undated: bool
    client_name: str
    owner: str
    preferred_language: str
    interpreter: bool
    conflict: Finding
    events: int = 0
    changed_at: datetime | None = None
    due_confirmed: bool = False
    due_unanchored: bool = False
    limit_running: bool = False
    came_back: bool = False
    colleague: str = ""
    ticked: str = ""  # The seal that it was ticked with, on a page that is drawn again.
    flags: list[str] = field(default_factory=list)
    acted_on: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    suggested: list[str] = field(default_factory=list)
    guess: Area | None = None
    decided: list[str] = field(default_factory=list)

    @property
    def screened(self) -> bool:
        return self.stages.get("words") == Step.Status.DONE

    @property
    def unread(self) -> Unread | None:
        return self.case.unread(self.stages)

    @property
    def screening(self) -> bool:
        """It is under way, or has failed."""
        done = Step.Status.DONE
        return not self.screened or self.stages.get("meaning", done) != done

    @property
    def opened(self) -> bool:
        return bool(self.case.opened_at or self.case.read_at)

    @property
    def language(self) -> str:
        """The one to speak to them in."""
        return languages.name_of(self.preferred_language) or self.case.language_name

    @property
    def facts(self) -> Facts:
        """What acting on the row rests on. Whatever a person does is on the timeline."""
        return {
            "Where it stands": self.standing,
            "Owner": self.owner,
            "Needs someone now": "Yes" if self.case.level == Level.NOW else "No",
            "Flags": "; ".join(self.flags),
            "Deadline": str(self.due or ""),
            "Lines on its timeline": str(self.events + 1),
        }

    @property
    def seal(self) -> str:
        return seal(self.facts)


def coming_up() -> list[int]:
    waiting = Case.objects.filter(state=Case.State.WAITING, set_aside=False).order_by(*QUEUE_ORDER)
    return list(waiting.values_list("pk", flat=True)[:COMING_UP])


def rows(pks: Sequence[int]) -> list[Row]:
    found = _bare_rows(pks)
    for flag in (
        Flag.objects.warnings().filter(request__in=found).only("request", "kind", "verdict")
    ):
        row = found[flag.request_id]
        (row.flags if flag.live else row.acted_on).append(flag.label)
    for pk, kind in Hint.objects.filter(request__in=found).values_list("request", "kind"):
        found[pk].hints.append(KINDS[kind])
    timelines = Event.objects.filter(request__in=found).values_list("request")
    for pk, count, last in timelines.annotate(Count("pk"), Max("at")):
        found[pk].events, found[pk].changed_at = count, last
    dated = [pk for pk, row in found.items() if row.due]
    shown_days = Deadline.objects.filter(request__in=dated).exclude(state=Deadline.State.DISMISSED)
    for pk, day, state, unanchored in shown_days.values_list(
        "request", "date", "state", "unanchored"
    ):
        confirmed = state == Deadline.State.CONFIRMED
        found[pk].due_confirmed |= confirmed and day == found[pk].due
        found[pk].due_unanchored |= unanchored and not confirmed
    to_ask = RunningLimit.objects.filter(request__in=found, happened=None, dismissed=False)
    for pk in to_ask.values_list("request", flat=True):
        found[pk].limit_running = True
    shown = [pk for pk, row in found.items() if not (row.blind or row.reviewed)]
    links = Suggestion.areas.through.objects.filter(suggestion__in=shown).select_related("area")
    for link in links.only("suggestion", "area__name", "area__exclusive", "area__retired").order_by(
        "pk"
    ):
        row = found[link.suggestion_id]
        if may_suggest(link.area, bool(row.case.unscreened(row.stages))):
            row.suggested.append(link.area.name)
    guesses = Suggestion.objects.filter(pk__in=shown, guess__isnull=False).select_related("guess")
    for unsure in guesses.only("guess__name", "guess__exclusive", "guess__retired"):
        row = found[unsure.pk]
        row.guess = shown_guess(unsure, bool(row.case.unscreened(row.stages)))
    for pk, names in decided_areas([pk for pk, row in found.items() if row.reviewed]).items():
        found[pk].decided = names
    returned = [pk for pk, row in found.items() if row.state == Case.State.HAND_OFF]
    for pk in Matter.objects.filter(request__in=returned).values_list("request", flat=True):
        found[pk].came_back = True
    return [found[pk] for pk in pks if pk in found]


def _bare_rows(pks: Sequence[int]) -> dict[int, Row]:
    stored = Case.objects.filter(pk__in=pks).annotate(
        reference=F("request__reference"),
        start=Left("request__text", EXCERPT + 1),
        english=Left("request__translation", EXCERPT + 1),
        source=F("request__source"),
        received=F("request__received"),
        client_name=F("request__client_name"),
        owner_name=F("owner__name"),
        preferred=F("request__contact__language"),
        interpreter=F("request__contact__interpreter"),
    )
    statuses, conflicts = stages.statuses(pks), comparisons.findings(pks)
    return {
        case.pk: Row(
            pk=case.pk,
            reference=case.reference,
            received_at=case.received_at,
            state=case.state,
            standing=standing(case.state, case.outcome),
            excerpt=shortened(case.english or case.start),
            due=case.due,
            blind=case.blind,
            stages=statuses[case.pk],
            reviewed=case.reviewed_at is not None,
            case=case,
            translated=bool(case.english),
            past_client=case.source == Request.Source.PAST,
            undated=case.received is None,
            client_name=case.client_name,
            owner=case.owner_name or "",
            preferred_language=case.preferred or "",
            interpreter=bool(case.interpreter),
            conflict=conflicts[case.pk],
        )
        for case in stored
    }
