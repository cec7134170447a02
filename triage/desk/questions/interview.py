"""Putting questions to the person who has just sent the public form."""

import re
import threading
import time
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from triage.desk.models import Case, Prompt, QuestionKind
from triage.desk.models.questions import MOST_QUESTIONS
from triage.desk.questions import selection
from triage.desk.questions.question import Question
from triage.desk.stored import Stored
from triage.guidance import readings
from triage.guidance.models import Entry
from triage.intake.models import PublicForm, Request, Step
from triage.intake.stages import STAGES, statuses
from triage.jobs.models import Worker
from triage.nlp.urgency import THREATS_TO_LIFE

PATIENCE = timedelta(seconds=2)
_SECONDS_BETWEEN_LOOKS = 0.05
# Of a web server's eight threads. Whoever finds these taken does not wait.
_waiting_room = threading.BoundedSemaphore(3)

# Crisis contacts are free text, so each is known by the words in its name.
_HELPS_WITH = {
    "violence": "violen|abus|assault|rape|respect|safe steps",
    "self_harm": "suicid|self.harm|lifeline|samaritan|crisis support|mental|beyond blue",
    "child_at_risk": "child|kid|young|youth",
    "homelessness": "homeless|housing|shelter|refuge|accommodation",
    "detention": "custody|arrest|detention|detained",
    "exploitation": "traffick|slavery|exploit|forced",
    "essentials": "food|relief|essential",
}


def wait_for_workers(request: Request) -> None:
    """The time runs from when the request was stored, so reloads and later pages add nothing."""
    left = min(request.created_at + PATIENCE - timezone.now(), PATIENCE).total_seconds()
    if left <= 0 or request.case.set_aside:
        return
    ends, alive = time.monotonic() + left, Worker.objects.by_queue()
    wanted = ["words", "meaning", "areas", "limits"]
    wanted += ["guidance"] if Entry.objects.public().exists() else []
    served = [name for name in wanted if alive[STAGES[name].queue]]
    waiting = request.steps.filter(stage__in=served, status=Step.Status.WAITING)
    if _waiting_room.acquire(blocking=False):
        try:
            while waiting.exists() and time.monotonic() + _SECONDS_BETWEEN_LOOKS < ends:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        finally:
            _waiting_room.release()


def next_prompt(request: Request) -> Prompt | None:
    """The question in front of the person: the one that they have not dealt with, or a new one."""
    put, stored = list(request.prompts.all()), Stored(request)
    answered = {it.key for it in stored.all_answers}
    if open_ := [it for it in put if not it.done and it.question["key"] not in answered]:
        return open_[0]
    if len(put) >= MOST_QUESTIONS:
        return None
    asked = [Question(**it.question) for it in put]
    fresh = (it for it in selection.choose(stored) if not any(_same(it, old) for old in asked))
    if not (question := next(fresh, None)):
        return None
    with transaction.atomic():
        if not Case.objects.select_for_update().filter(pk=request.pk).exists():
            return None
        # Two tabs claim the same number, and both get the first one's question.
        fields = {"question": asdict(question)}
        return request.prompts.get_or_create(number=len(put) + 1, defaults=fields)[0]


def _same(one: Question, other: Question) -> bool:
    """The areas on offer change with the model, but nobody is asked twice to choose among them."""
    both_areas = one.kind == other.kind == QuestionKind.AREA
    return both_areas or one.key == other.key or one.in_full == other.in_full


def urgent_lines(request: Request, service: PublicForm) -> list[tuple[str, list[str]]]:
    """On signs of danger: the first crisis contact, and those that help with that danger."""
    if not (kinds := selection.dangers(Stored(request))):
        return []
    fits = re.compile("|".join(_HELPS_WITH[kind] for kind in kinds), re.IGNORECASE).search
    return [line for place, line in enumerate(service.helplines) if not place or fits(line[0])]


def guidance(request: Request) -> Entry | None:
    """None unless the story has been screened, and shows no sign that a life is at risk."""
    unscreened = request.case.unscreened(statuses([request.pk])[request.pk])
    at_risk = THREATS_TO_LIFE.intersection(selection.dangers(Stored(request)))
    return None if unscreened or at_risk else readings.for_public(request)
