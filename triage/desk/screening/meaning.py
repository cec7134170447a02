"""Screening by meaning, in a worker. It has encoders of its own, and needs no area model."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

from triage.desk.models import Meaning
from triage.desk.screening import storing
from triage.intake.models import Request
from triage.nlp.screening import DEFAULT_SHORTLISTER, Flag, Screen

if TYPE_CHECKING:
    from triage.nlp.encoders import Encoder


@cache
def full_screen() -> Screen:
    return Screen(settings.SCREENING_ENCODER or None)


@cache
def similarity_encoder() -> "Encoder":
    """A small one, since it reads the whole of every story before the flags are stored."""
    from triage.nlp.encoders import open_encoder

    return open_encoder(settings.SCREENING_ENCODER or DEFAULT_SHORTLISTER)


def warm_up() -> None:
    full_screen().flags(["My landlord will not return my bond."])


def screen(requests: Sequence[Request]) -> None:
    store(requests, full_screen().flags([request.text for request in requests]))


def store(requests: Sequence[Request], flags: Sequence[list[Flag]]) -> None:
    """Add each request's flags, and keep its story's vector for finding similar ones."""
    encoder, pks = similarity_encoder(), [request.pk for request in requests]
    vectors = encoder.embed_compactly([request.text for request in requests])
    results = dict(zip(pks, zip(flags, vectors, strict=True), strict=True))
    with storing.locked(pks) as held:
        for findings in held:
            raised, rows = results[findings.case.pk]
            findings.add_flags(raised)
            Meaning(pk=findings.case.pk, encoder=encoder.key, vector=rows[0].tobytes()).save()
