"""Correcting a story's language, and translating it. Either has the story read again."""

from django.db import transaction

from triage.accounts.models import User
from triage.desk import cases, findings, screening
from triage.desk.models import Event
from triage.guidance.models import Reading
from triage.intake import languages
from triage.intake.models import Request
from triage.intake.stages import Trigger
from triage.intake.triggers import fire

_EDITABLE = ["translation", "stated_language"]
_READ = [*_EDITABLE, "text", "stored_changes"]


@transaction.atomic
def set_language(request: Request, by: User, language: str) -> None:
    """An empty `language` hands it back to the detector."""
    with cases.changing(request):
        request.refresh_from_db(fields=_READ)
    if language != request.stated_language:
        request.stated_language = language
        what = f"Set the language to {languages.names()[language]}" if language else ""
        cases.log(request, by, Event.Kind.LANGUAGE_SET, what or "Left the language to the software")
        _read_again(request)


@transaction.atomic
def translate(request: Request, by: User, translation: str) -> None:
    """An empty `translation` removes it."""
    translation = translation.replace("\r\n", "\n")
    with cases.changing(request):
        request.refresh_from_db(fields=_READ)
        if translation == request.translation:
            return
    done = "Removed" if not translation else "Changed" if request.translation else "Added"
    cases.log(request, by, Event.Kind.TRANSLATED, f"{done} the translation")
    request.translation = translation
    with findings.locked([request.pk]) as held:
        held[request.pk].move(lambda start, end: (start, end) if end <= len(request.text) else None)
    _read_again(request)


def _read_again(request: Request) -> None:
    request.save(update_fields=_EDITABLE)
    with cases.changing(request) as case:
        screening.note_language(case, request)
    forget_summary(request)
    fire(Trigger.EDITED, [request.pk])


def forget_summary(request: Request) -> None:
    """The story may no longer be one that gets a summary, and then nothing would replace it."""
    Reading.objects.filter(pk=request.pk).update(summary="")
    request.steps.filter(stage="summary").delete()
