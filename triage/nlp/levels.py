"""The level of urgency that a story gets by itself, with no request or service around it."""

from datetime import date

from triage.nlp.deadlines import read_deadlines
from triage.nlp.deadlines.limits import shortest
from triage.nlp.language import identify
from triage.nlp.screening import Screen
from triage.nlp.urgency import Signs, grade, most_pressing

# A Wednesday. With a fixed day, "on Friday" is always as far off.
_WRITTEN = date(2026, 3, 4)


def urgency_level(text: str, screen: Screen) -> str:
    """The level of a new request with this story, under the default time limits."""
    language = identify(text)
    found = screen.assess(text, language)
    dates = read_deadlines(text, _WRITTEN, language=language.code)
    signs = Signs(
        flags={flag.kind for flag in found.flags},
        imminence=found.imminence,
        watch=not language.readable,
        due=most_pressing([it.date for it in dates.deadlines], _WRITTEN, _WRITTEN),
        received=_WRITTEN,
        running=shortest([it.limit for it in dates.undated], _WRITTEN),
    )
    return grade(signs, _WRITTEN).level
