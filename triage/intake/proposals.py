"""The model's first go at de-identifying a request, and how that follows changes to the request.

Only workers and `redact` load the model.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from triage.accounts.models import User
from triage.intake import release
from triage.intake.differences import Move
from triage.intake.drafts import Draft
from triage.intake.models import Release, Request
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.nlp.redaction.spans import Span, replace

if TYPE_CHECKING:
    from triage.nlp.redaction.redactor import Redactor

State = Release.State
STORY_CORRECTED = "The story has been corrected since this was released. Check that it still fits."
NOW_IDENTIFIES = "It holds a name or contact detail that has since been put on the record."


@cache
def redactor() -> "Redactor":
    from triage.nlp.redaction.redactor import Redactor

    return Redactor(settings.NER_MODEL, settings.CASELESS_NER_MODEL)


def redact(text: str, known_names: Iterable[str] = ()) -> tuple[str, list[Span]]:
    """The text with placeholders, and the spans of the original that they stand for."""
    [spans] = redactor().find([text], [[name for name in known_names if name]])
    return replace(text, spans), spans


def propose(requests: Sequence[Request]) -> None:
    """A text that a person has worked on gains only what is found in the story's new words."""
    for request in Request.objects.filter(pk__in=[it.pk for it in requests]):
        if request.changes or not Release.objects.filter(pk=request.pk).exists():
            names = request.recorded_names
            _store(request, names, *redact(request.text, names))


def leave_to_staff(requests: Sequence[Request]) -> None:
    """A proposal without a text tells staff to do it by hand."""
    for request in requests:
        _store(request, request.recorded_names, "", [])


@transaction.atomic
def _store(request: Request, names: list[str], text: str, spans: list[Span]) -> None:
    """Unless the request has been erased or edited, which starts this stage again."""
    now = Request.objects.filter(pk__in=Request.objects.lock([request.pk])).first()
    if not now or (now.text, now.recorded_names) != (request.text, names):
        return
    made = {"state": State.PROPOSED, "spans": Draft("", spans, "").stored_spans, "text": text}
    row, is_new = Release.objects.select_for_update().get_or_create(request=now, defaults=made)
    if not is_new and row.text:
        changes = now.changes
        later = [s for s in spans if any(s.start < it.end and it.start < s.end for it in changes)]
        _keep(row, Draft.of(now, row).with_more(later))
    if text:
        fire(Trigger.REDACTED, [request.pk])


def _keep(row: Release, draft: Draft) -> None:
    """A text that has ever been released may have annotations, so only a person changes it."""
    text = draft.text if row.state == State.PROPOSED else row.text
    if (row.text, row.spans) != (text, draft.stored_spans):
        row.text, row.spans, row.revision = text, draft.stored_spans, row.revision + 1
        row.save()


def _is_untouched(row: Release) -> bool:
    return row.state == State.PROPOSED and not row.revision


def follow_story(
    request: Request, before: str, move: Move, is_addition: bool, by: User | None
) -> None:
    """An addition leaves a released text as it is. A correction has it checked again."""
    if not (row := Release.objects.select_for_update().filter(pk=request.pk).first()):
        return
    if _is_untouched(row):
        row.delete()
        return
    was = Draft(before, sorted(Span(*span) for span in row.spans), row.text)
    _keep(row, was.carried_over(request.text, move))
    if not is_addition:
        release.pull_back(request.pk, by, STORY_CORRECTED)


def follow_record(request: Request, by: User | None) -> None:
    """Call this when names or contact details have changed, and then fire their trigger."""
    row = Release.objects.select_for_update().filter(pk=request.pk).first()
    if not (row and (found := release.findings(Request.objects.get(pk=request.pk), row.text))):
        return
    if _is_untouched(row):
        row.delete()
    elif any(_is_plain(it, row.text) for it in found):
        release.pull_back(request.pk, by, NOW_IDENTIFIES)


def _is_plain(found: release.Finding, text: str) -> bool:
    """It is no ordinary word in lower case that happens to be spelt like a name."""
    firsts = (text[span.start] for span in found.spans)
    return not found.may_be_word or any(it.isupper() or it.isdigit() for it in firsts)
