"""The two stages that screen a story: by its words, with no model, and then by its meaning."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import timezone

from triage.desk import related
from triage.desk.findings import locked
from triage.desk.models import Meaning
from triage.desk.time_limits import Rules
from triage.intake.backlog import Backlog
from triage.intake.models import Request, Step
from triage.nlp.screening import DEFAULT_SHORTLISTER, Flag, Screen, by_words

if TYPE_CHECKING:
    from triage.nlp.encoders import Encoder


def screen_words(requests: Sequence[Request]) -> None:
    """Dates count from the day that each request came, not from today."""
    rules = Rules.load()
    read = {
        it.pk: (
            by_words(it.text),
            rules.deadlines(it.text, timezone.localdate(it.created_at)),
            related.digest(it.text),
        )
        for it in requests
    }
    with locked(read) as held:
        for pk, findings in held.items():
            flags, deadlines, findings.case.digest = read[pk]
            findings.add_flags(flags)
            findings.set_deadlines(deadlines)
            findings.stages["words"] = Step.Status.DONE


def keep_in_view(requests: Sequence[Request]) -> None:
    """Rank stories that could not be screened as if flagged, with any flags that can be had."""
    texts = {request.pk: request.text for request in requests}
    with locked(texts) as held:
        for pk, findings in held.items():
            with suppress(Exception):
                findings.add_flags(by_words(texts[pk]))


def unscreened() -> Backlog:
    """Those in the queue whose place may still change."""
    return Backlog("words", request__case__open=True)


@cache
def full_screen() -> Screen:
    """It has encoders of its own, and needs no area model."""
    return Screen(settings.SCREENING_ENCODER or None)


@cache
def similarity_encoder() -> "Encoder":
    """A small one, since it reads the whole of every story before the flags are stored."""
    from triage.nlp.encoders import open_encoder

    return open_encoder(settings.SCREENING_ENCODER or DEFAULT_SHORTLISTER)


def warm_up() -> None:
    full_screen().flags(["My landlord will not return my bond."])


def screen_meaning(requests: Sequence[Request]) -> None:
    store(requests, full_screen().flags([request.text for request in requests]))


def store(requests: Sequence[Request], flags: Sequence[list[Flag]]) -> None:
    """Add each request's flags, and keep its story's vector for finding similar ones."""
    encoder, pks = similarity_encoder(), [request.pk for request in requests]
    vectors = encoder.embed_quantised([request.text for request in requests])
    results = dict(zip(pks, zip(flags, vectors, strict=True), strict=True))
    with locked(pks) as held:
        for pk, findings in held.items():
            raised, rows = results[pk]
            findings.add_flags(raised)
            findings.stages["meaning"] = Step.Status.DONE
            Meaning(pk=pk, encoder=encoder.key, vector=rows[0].tobytes()).save()
