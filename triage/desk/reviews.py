"""Reviewing a request's areas: the decision, the next to review, and the choices on offer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from triage.accounts.models import User
from triage.areas.models import Area, check_together
from triage.core.errors import Conflict
from triage.desk import cases
from triage.desk.evidence import Support
from triage.desk.models import Case, Event, Review
from triage.desk.questions.areas import Order
from triage.intake.models import Request
from triage.learning.data import record_decision
from triage.learning.evaluation import TrackRecord, track_records
from triage.learning.models import Suggestion

# A few runners-up save a search when the model has missed an area.
RUNNERS_UP = 3
WORTH_A_LOOK = 0.1


@dataclass(frozen=True)
class Shown:
    """What a reviewer had in front of them: a version, and its suggestions by area id."""

    version: int | None = None
    suggested: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, suggestion: Suggestion | None, unscreened: bool = False) -> "Shown":
        if suggestion is None:
            return cls()
        keys = [str(area.pk) for area in suggested(suggestion, unscreened)]
        return cls(suggestion.version_id, {key: suggestion.probabilities[key] for key in keys})


def suggested(suggestion: Suggestion | None, unscreened: bool) -> list[Area]:
    areas = suggestion.areas.defer("examples") if suggestion else ()
    return [area for area in areas if may_suggest(area, unscreened)]


def may_suggest(area: Area, unscreened: bool) -> bool:
    """A story that the software has not read is never called "not a legal issue"."""
    return not (area.retired or (area.exclusive and unscreened))


def shown_guess(suggestion: Suggestion, unscreened: bool) -> Area | None:
    """The model's best guess, where it suggests nothing. No review records it."""
    guess = suggestion.guess
    return guess if guess and may_suggest(guess, unscreened) else None


def visible_suggestion(request: Request) -> Suggestion | None:
    """The one way in which pages and the API get a suggestion, so that a blind one stays hidden."""
    return None if request.case.blind else getattr(request, "suggestion", None)


def decide(request: Request, by: User, areas: Collection[Area], after: int, shown: Shown) -> Review:
    """Record a review. `after` is the number of the last review that the reviewer saw, or 0.

    If there has been another since, this raises `Conflict`, unless it is this very decision.
    A blind review measures the model, so it is kept out of training. Any other may feed it.
    """
    check_together(areas)
    with cases.changing(request) as case:
        last = request.reviews.filter(latest=True).first()
        number = last.number if last else 0
        if after > number:
            raise Conflict(f"This request has no review number {after}.")
        if last and after < number:
            if last.by != by or set(last.areas.all()) != set(areas):
                raise Conflict(f"{last.by} reviewed this request while you had it open.")
            return last
        request.reviews.update(latest=False)
        review = Review(request=request, number=number + 1, by=by, blind=case.blind)
        if case.blind:
            shown = Shown.of(Suggestion.objects.filter(pk=request.pk).first())
        else:
            record_decision(request.pk, areas)
        review.set_suggested(shown.version, shown.suggested, list(areas))
        review.save()
        review.areas.add(*areas)
        case.blind, case.reviewed_at = False, case.reviewed_at or review.at
        case.read_at = case.read_at or review.at
        if case.state == Case.State.WAITING:
            case.move(Case.State.HAND_OFF)
        cases.log(request, by, Event.Kind.REVIEWED, _in_words(review, areas))
    return review


def _in_words(review: Review, areas: Collection[Area]) -> str:
    names = "; ".join(area.name for area in areas) or "none of the areas"
    if review.blind:
        return f"Chose {names}, with suggestions hidden"
    if review.version_id:
        return f"Chose {names}, with suggestions from version {review.version_id}"
    return f"Chose {names}, without suggestions"


@dataclass(frozen=True)
class Option:
    area: Area
    ticked: bool
    probability: float | None = None
    record: TrackRecord | None = None
    support: Support | None = None


@dataclass
class Picker:
    # What the person's answer puts first, if that is not suggested anyway.
    answered: list[Option] = field(default_factory=list)
    suggested: list[Option] = field(default_factory=list)
    guessed: list[Option] = field(default_factory=list)
    possible: list[Option] = field(default_factory=list)
    added: list[Option] = field(default_factory=list)
    themes: dict[str, list[Option]] = field(default_factory=dict)

    @classmethod
    def build(
        cls,
        areas: list[Area],
        suggestion: Suggestion | None,
        shown: Shown,
        ticked: Collection[str],
        support: Mapping[int, Support],
        unscreened: bool,
        order: Order | None = None,
    ) -> "Picker":
        picker, rest = cls(), list(areas)
        if suggestion:
            records, scores = track_records(suggestion.version), suggestion.probabilities
            likeliest = sorted(areas, key=lambda area: -scores.get(str(area.pk), 0))
            for area in [it for it in order.areas if it in areas] if order else likeliest:
                key = str(area.pk)
                if not may_suggest(area, unscreened):
                    continue
                if key in shown.suggested:
                    section = picker.suggested
                elif order and area == order.areas[0] and key in scores:
                    section = picker.answered
                elif area.pk == suggestion.guess_id:
                    section = picker.guessed
                elif (order and area == order.chosen and key in scores) or (
                    scores.get(key, 0) >= WORTH_A_LOOK and len(picker.possible) < RUNNERS_UP
                ):
                    section = picker.possible
                else:
                    continue
                record = records.get(area.pk, TrackRecord())
                section.append(
                    Option(area, key in ticked, scores[key], record, support.get(area.pk))
                )
                rest.remove(area)
        for area in rest:
            option = Option(area, str(area.pk) in ticked)
            theme = area.theme or "Other areas"
            (picker.added if option.ticked else picker.themes.setdefault(theme, [])).append(option)
        return picker

    @property
    def unmeasured(self) -> bool:
        return any(option.record and not option.record.tier for option in self.suggested)
