"""The order of a request's areas, once the person has said which is closest.

The suggestion itself is never changed, so the answer has no part in training or in accuracy.
"""

from dataclasses import dataclass

from triage.areas.models import Area
from triage.desk.models import QuestionKind
from triage.desk.questions.question import NONE_OF_THESE
from triage.desk.stored import Stored
from triage.nlp import clarification


@dataclass(frozen=True)
class Order:
    """`areas` are the likeliest first. `chosen` is None if they said "None of these"."""

    areas: list[Area]
    chosen: Area | None


def probabilities(stored: Stored) -> dict[Area, float]:
    """The model's, for today's areas. Empty until it has read the story, or if it cannot."""
    suggestion = getattr(stored.request, "suggestion", None)
    if not (suggestion and stored.case.readable and any(suggestion.probabilities.values())):
        return {}
    return {area: suggestion.probabilities.get(str(area.pk), 0) for area in stored.current_areas}


def answered_order(stored: Stored) -> Order | None:
    """None without an answer. Staff get it through `display`, which keeps blind reviews blind."""
    answer = next((it for it in stored.all_answers[::-1] if it.kind == QuestionKind.AREA), None)
    if not (answer and (model := probabilities(stored))):
        return None
    by_id = {area.pk: area for area in model}
    if answer.value == NONE_OF_THESE:
        offered = [by_id[pk] for pk in answer.about if pk in by_id]
        return Order(clarification.ranked(model, offered), None)
    chosen = by_id.get(int(answer.value))
    return Order(clarification.ranked(model, chosen=chosen), chosen)
