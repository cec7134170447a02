"""Deadlines in a story: dates that it gives, and dates worked out from time limits."""

from collections.abc import Sequence
from datetime import date

from triage.nlp.deadlines.deadline import KINDS, RECENT, Deadline, Reading
from triage.nlp.deadlines.events import Events
from triage.nlp.deadlines.languages import translate_dates
from triage.nlp.deadlines.limits import DEFAULT_LIMITS, TimeLimit, Trigger
from triage.nlp.deadlines.mentions import find_mentions
from triage.nlp.deadlines.stated import stated_deadlines, unread_deadlines
from triage.nlp.deadlines.story import Story, spelt_out_words
from triage.nlp.deadlines.triggers import find_occurrences, limit_deadline, time_limits

__all__ = [
    "DEFAULT_LIMITS",
    "KINDS",
    "Deadline",
    "Reading",
    "TimeLimit",
    "Trigger",
    "limit_deadline",
    "read_deadlines",
]

_MAX_DEADLINES = 20
# The arithmetic looks some years to either side of the day of writing.
_EARLIEST, _LATEST = date(200, 1, 1), date(9800, 1, 1)


def read_deadlines(
    text: str,
    written: date,
    limits: Sequence[TimeLimit] = DEFAULT_LIMITS,
    day_first: bool = True,
    triggers: Sequence[Trigger] = (),
    language: str | None = None,
) -> Reading:
    """The deadlines in a story, earliest first, and the limits that may be running.

    `triggers` are events that were recognised by meaning. `language` is an ISO 639-1 code.
    """
    written = min(max(written, _EARLIEST), _LATEST)
    is_foreign = language not in (None, "", "en")
    story = Story(
        text, translate_dates(text, language) if language and is_foreign else spelt_out_words(text)
    )
    occurrences = find_occurrences(story, limits, triggers)
    places = {place for found in occurrences.values() for place in found}
    cues = [place.cue for place in places if not place.is_passage]
    events = Events(story, find_mentions(story, written, day_first), cues)
    limited, undated = time_limits(events, occurrences, written)
    # Of two deadlines on one day, the one that says more about it is kept.
    stated = sorted(stated_deadlines(events, written), key=lambda d: (d.kind == "other", d.rough))
    unread = (
        unread_deadlines(events, [place.cue for place in places], written) if is_foreign else ()
    )
    found: dict[tuple[date, str], Deadline] = {}
    for deadline in (*stated, *limited, *unread):
        if deadline.date >= written - RECENT:
            found.setdefault((deadline.date, deadline.limit), deadline)
    nearest = sorted(found.values(), key=lambda deadline: abs(deadline.date - written))
    return Reading(sorted(nearest[:_MAX_DEADLINES], key=lambda deadline: deadline.date), undated)
