"""The stage that recognises, by their meaning, the events that start time limits.

It only marks them. Screening by words then dates them, as it does those that a phrase names.
"""

from collections.abc import Sequence

from django.conf import settings
from django.db import transaction

from triage.desk import screening
from triage.desk.time_limits import Rules
from triage.intake.models import Request
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.learning.companions import open_multilingual, sparing_english
from triage.nlp.screening import DEFAULT_ENCODER


def triggers(request: Request, rules: Rules) -> list[list[int]]:
    """As `Case.triggers` holds them. A translation is read in place of the story."""
    return [it for part in screening.versions(request)[0] for it in _triggers(part, rules)]


def _triggers(part: screening.Part, rules: Rules) -> list[list[int]]:
    from triage.nlp.deadlines.meaning import find_triggers
    from triage.nlp.encoders import open_encoder

    text, language, offset, _ = part
    if language.mostly_english:
        encoder = open_encoder(settings.SCREENING_ENCODER or DEFAULT_ENCODER)
        shortlister = screening.similarity_encoder()
    elif language.readable:
        encoder = shortlister = open_multilingual()
    else:
        return []
    found = find_triggers(text, [*rules.limits.values()], encoder, shortlister)
    return [[rules.id_of(limit), start + offset, end + offset] for limit, start, end in found]


def warm_up() -> None:
    triggers(Request(text="My landlord will not return my bond."), Rules.load())


def recognise(requests: Sequence[Request]) -> None:
    rules = Rules.load()
    with sparing_english():
        found = {request.pk: triggers(request, rules) for request in requests}
    with transaction.atomic():
        with screening.storing("limits", requests) as held:
            changed = [it.case for _, it in held if (it.case.triggers or []) != found[it.case.pk]]
            for case in changed:
                case.triggers = found[case.pk]
        fire(Trigger.DATED, [case.pk for case in changed])
