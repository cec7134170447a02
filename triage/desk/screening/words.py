"""Screening by words and reading deadlines. It needs no model, and for a few requests no worker."""

from collections.abc import Sequence
from contextlib import suppress

from django.utils import timezone

from triage.desk.related import duplicates
from triage.desk.screening import storing
from triage.desk.screening.rules import Rules
from triage.intake.backlog import Backlog
from triage.intake.models import Request, Step
from triage.nlp import screening


def screen(requests: Sequence[Request]) -> None:
    """Dates count from the day that each request came, not from today."""
    rules = Rules.load()
    read = {
        it.pk: (
            screening.by_words(it.text),
            rules.deadlines(it.text, timezone.localdate(it.created_at)),
            duplicates.digest(it.text),
        )
        for it in requests
    }
    with storing.locked(read) as held:
        for findings in held:
            flags, deadlines, findings.case.digest = read[findings.case.pk]
            findings.add_flags(flags)
            findings.set_deadlines(deadlines)
            findings.words = Step.Status.DONE


def keep_in_view(requests: Sequence[Request]) -> None:
    """Rank stories that could not be screened as if flagged, with any flags that can be had."""
    texts = {request.pk: request.text for request in requests}
    with storing.locked(texts) as held:
        for findings in held:
            with suppress(Exception):
                findings.add_flags(screening.by_words(texts[findings.case.pk]))


def unscreened() -> Backlog:
    """Those in the queue whose place may still change."""
    return Backlog("words", request__case__open=True)
