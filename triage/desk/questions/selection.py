"""Which questions are worth asking about a request. It reads stored findings, and no model."""

from collections.abc import Callable, Iterator

from triage.desk.models import Answer, AreaQuestion, QuestionKind, QuestionSettings
from triage.desk.questions import areas, wording
from triage.desk.questions.question import NONE_OF_THESE, NOT_SURE, SAFE, UNSAFE, Question
from triage.desk.stored import Stored
from triage.intake.public_languages import register_texts
from triage.nlp import clarification

Kind = QuestionKind
# Even a weak sign of one of these is a reason to ask.
_GRAVEST = ("violence", "self_harm", "child_at_risk")

SAFETY = Question(
    Kind.SAFETY,
    "safety",
    wording.SAFE,
    options=[[SAFE, wording.YES], [UNSAFE, wording.NO], [NOT_SURE, wording.NOT_SURE]],
)
PARTY = Question(Kind.PARTY, "party", wording.WHO, wording.WHO_HINT)


def choose(stored: Stored) -> list[Question]:
    """Those without an answer, first what would most change the outcome.

    Staff get them through `display`, which keeps blind reviews blind.
    """
    if stored.request.is_past_client:
        return []
    settings, answers = QuestionSettings.load(), stored.all_answers
    found = [
        question
        for kind, questions in _QUESTIONS.items()
        if getattr(settings, kind)
        for question in questions(stored, [it for it in answers if it.kind == kind])
    ]
    # A story that touches several limits must not use up every question on dates.
    dates = [it for it in found if it.is_date]
    later = dates if any(it.kind == Kind.DATE for it in answers) else dates[1:]
    return [*(it for it in found if it not in later), *later]


def dangers(stored: Stored) -> list[str]:
    """The kinds of danger that the request shows signs of, the flagged ones first."""
    hinted = (it.kind for it in stored.hints if it.kind in _GRAVEST)
    return [*(it.kind for it in stored.warnings), *hinted]


def _safety(stored: Stored, answers: list[Answer]) -> Iterator[Question]:
    if not answers and dangers(stored):
        yield SAFETY


def _dates(stored: Stored, answers: list[Answer]) -> Iterator[Question]:
    """One for each undated event, that of the shortest limit first."""
    events: dict[tuple[str, str], list[int]] = {}
    for event in (it for it in stored.questions if it.first.to_ask):
        names = [it.limit.name for it in event.limits]
        shipped = next(filter(None, map(wording.WHEN_FOR.get, names)), None)
        # Events that are asked about in the same words are dated together.
        words = (shipped, "") if shipped else (wording.WHEN, names[0])
        events.setdefault(words, []).extend(it.limit_id for it in event.limits)
    dated = {pk for answer in answers for pk in answer.about}
    for (text, hint), limits in events.items():
        if not dated.issuperset(limits):
            yield Question(Kind.DATE, f"date-{min(set(limits) - dated)}", text, hint, about=limits)


def _area(stored: Stored, answers: list[Answer]) -> Iterator[Question]:
    if answers or stored.case.reviewed_at:
        return
    # They are listed by name, since people favour whatever comes first.
    offered = clarification.options(areas.probabilities(stored))
    named = sorted((area.plain_name or area.name, area.pk) for area in offered)
    if ids := [pk for _, pk in named]:
        options = [*([str(pk), name] for name, pk in named), [NONE_OF_THESE, wording.NONE]]
        key = "-".join(map(str, ["area", *ids]))
        yield Question(Kind.AREA, key, wording.CLOSEST, options=options, about=ids)


def _party(stored: Stored, answers: list[Answer]) -> Iterator[Question]:
    if not (answers or stored.request.opponents):
        yield PARTY


def _local(stored: Stored, answers: list[Answer]) -> Iterator[Question]:
    """Admins' own, for the areas that staff have decided on, or else the likely ones."""
    if not (written := list(AreaQuestion.objects.filter(retired=False, area__retired=False))):
        return
    for pk in _likely_areas(stored):
        for it in (it for it in written if it.area_id == pk):
            if (key := f"local-{it.pk}") not in {answer.key for answer in answers}:
                options = [[choice, choice] for choice in it.options]
                yield Question(Kind.LOCAL, key, it.text, options=options)


def _likely_areas(stored: Stored) -> list[int]:
    if stored.review:
        return [area.pk for area in stored.areas]
    order, suggestion = areas.answered_order(stored), getattr(stored.request, "suggestion", None)
    if order and order.chosen:
        return [order.chosen.pk]
    if order or not suggestion:
        return []
    suggested = suggestion.areas.values_list("pk", flat=True)
    return sorted(suggested, key=lambda pk: -suggestion.probabilities[str(pk)])


# Each takes the answers of its own kind.
_QUESTIONS: dict[str, Callable[[Stored, list[Answer]], Iterator[Question]]] = {
    Kind.SAFETY: _safety,
    Kind.DATE: _dates,
    Kind.AREA: _area,
    Kind.PARTY: _party,
    Kind.LOCAL: _local,
}


def _own_texts() -> Iterator[str]:
    for question in AreaQuestion.objects.filter(retired=False):
        yield from (question.text, *question.options)


register_texts("Your follow-up questions", _own_texts)
