"""Turning a tool's offsets into code points.

Neither tool's export says how it counts. Label Studio has counted UTF-16 units and code points,
and gives each span's words. doccano counts UTF-16 units, or graphemes if the project says so, and
keeps the offsets of spans that were imported into it. Either may count a CRLF as one.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, compress
from typing import NamedTuple

import regex

from triage.core.errors import Refused

_BEYOND_16_BITS = "[\U00010000-\U0010ffff]"
_PLAIN = re.compile(r"[^\r\u0300-\U0010ffff]*")
Span = tuple[int, int]


class Marked(NamedTuple):
    """A span as the tool gave it. It may lack its offsets or its `quote`."""

    start: int | None
    end: int | None
    quote: str = ""


def code_points(text: str, marks: Sequence[Marked]) -> list[Span]:
    """By the way of counting that fits best. Raises `Refused` if a span is not in the text."""
    readings = ([_at(places, mark) for mark in marks] for places in _countings(text))
    best = max(readings, key=lambda spans: sum(map(_fit, [text] * len(marks), marks, spans)))
    return [_checked(text, mark, span) for mark, span in zip(marks, best, strict=True)]


def _countings(text: str) -> list[Sequence[int]]:
    """For each way to count, the code point at each offset. The likeliest comes first."""
    points = range(len(text) + 1)
    if _PLAIN.fullmatch(text):
        return [points]
    units = sorted([*points, *(it.start() for it in re.finditer(_BEYOND_16_BITS, text))])
    joined = {it.end() - 1 for it in re.finditer("\r\n", text)}
    both: list[Sequence[int]] = [units, points]
    one_for_crlf = [list(compress(places, (at not in joined for at in places))) for places in both]
    graphemes = [0, *accumulate(map(len, regex.findall(r"\X", text)))]
    return [*both, *one_for_crlf, graphemes]


def _at(places: Sequence[int], mark: Marked) -> Span | None:
    if mark.start is None or mark.end is None or not 0 <= mark.start < mark.end < len(places):
        return None
    return places[mark.start], places[mark.end]


def _fit(text: str, mark: Marked, span: Span | None) -> int:
    """Its own words settle it. Without them, people mark from a word's start to a word's end."""
    if span is None:
        return -9
    start, end = span
    if mark.quote:
        return 9 * (_words(text[start:end]) == _words(mark.quote))
    inside = sum(at > 0 and text[at - 1 : at + 1].isalnum() and at < len(text) for at in span)
    return -2 * inside - text[start].isspace() - text[end - 1].isspace()


def _checked(text: str, mark: Marked, span: Span | None) -> Span:
    if mark.quote.strip() and (not span or _words(text[slice(*span)]) != _words(mark.quote)):
        pattern = r"(?:\s|\\[nr])+".join(map(re.escape, _words(mark.quote)))
        found = (match.span() for match in re.finditer(pattern, text))
        span = min(found, key=lambda it: abs(it[0] - (mark.start or 0)), default=None)
    if not span or span[0] >= span[1]:
        raise Refused("A span does not fit its text, which may have been edited since.")
    return span


def _words(quote: str) -> list[str]:
    """Label Studio writes a line break in a quote as a backslash and a letter."""
    return re.sub(r"\\[nr]", " ", quote).split()
