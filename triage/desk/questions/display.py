"""A request's questions and answers, as staff and lawyers see them."""

from dataclasses import dataclass
from datetime import datetime

from triage.desk.models import Answer, Case
from triage.desk.models.questions import FROM_THE_MODEL
from triage.desk.questions import areas, selection
from triage.desk.questions.question import Question
from triage.desk.stored import Stored
from triage.intake.models import Request

WITHHELD = "A further question"


@dataclass(frozen=True)
class ShownAnswer:
    """One that is `typed` may name people, so it is as confidential as the story itself."""

    id: int
    kind: str
    question: str
    text: str
    own: bool
    by: str | None
    at: datetime
    typed: bool
    flagged: bool

    @property
    def source(self) -> str:
        return "Their own answer" if self.own else "Taken down by staff"


def is_hidden(case: Case, kind: str) -> bool:
    """A blind review learns nothing of the questions that the model's view led to."""
    return case.blind and kind in FROM_THE_MODEL


def answers_of(request: Request | Stored) -> list[ShownAnswer]:
    """The one way in which pages and the API get answers, so that a blind review stays blind.

    Words that raised a flag are shown even then, but without their question.
    """
    stored = request if isinstance(request, Stored) else Stored(request)
    return [
        _shown(it, WITHHELD if hidden else it.question)
        for it in stored.all_answers
        if not (hidden := is_hidden(stored.case, it.kind)) or it.flagged
    ]


def _shown(it: Answer, question: str) -> ShownAnswer:
    by = it.by.name if it.by else None
    return ShownAnswer(it.pk, it.kind, question, it.text, it.own, by, it.at, it.typed, it.flagged)


def questions_for(stored: Stored) -> list[Question]:
    """What staff or a program could still usefully ask."""
    return [it for it in selection.choose(stored) if not is_hidden(stored.case, it.kind)]


def area_order(stored: Stored) -> areas.Order | None:
    return None if stored.case.blind else areas.answered_order(stored)
