"""A de-identified text while a person works on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import regex

from triage.core.errors import Refused
from triage.intake.differences import Edit, Token, edits, plain_line_ends, tokens
from triage.intake.models import Release, Request
from triage.nlp.redaction.spans import PLACEHOLDER, Span, placeholders, replace

REWORDED = "reworded"
_APOSTROPHE = "['’]"
# Letters run on into a word unless a capital starts a new one, as in "callMaria".
_EDGE = r"(?:(?<![\p{L}\p{M}])|(?![\p{L}\p{M}])|(?<=\p{Ll})(?=\p{Lu}))"


class Piece(NamedTuple):
    """A stretch of the original, and what stands for it. `kind` is empty if it is unchanged."""

    was: str
    now: str
    kind: str = ""


@dataclass(frozen=True)
class Draft:
    """`spans` are the replacements in `original`. Where `text` differs from their result, someone
    reworded it, and those rewordings last through later changes to the replacements.
    """

    original: str
    spans: Sequence[Span]
    text: str

    @classmethod
    def of(cls, request: Request, release: Release | None) -> "Draft":
        """What is stored. Without a proposal, only the names on the request are replaced."""
        if release and release.text:
            return cls(request.text, sorted(Span(*span) for span in release.spans), release.text)
        draft = cls(request.text, [], request.text)
        for name in filter(None, map(str.strip, [request.client_name, request.other_party])):
            draft = draft._hiding(_pattern(name), "person")
        return draft

    def hide(self, words: str, kind: str) -> "Draft":
        """Replace these words wherever they stand, in any case. Raises `Refused` if nowhere."""
        # A selection in the de-identified text may start or end on a placeholder.
        parts = [part.strip() for part in PLACEHOLDER.split(words) if part.strip()]
        if len(parts) == 1:
            # Only if they are nowhere as whole words are they taken to be part of a longer one.
            for pattern in (_pattern(parts[0]), regex.compile(regex.escape(parts[0]))):
                if (draft := self._hiding(pattern, kind)).text != self.text:
                    return draft
        raise Refused("Those words are not in the de-identified text. Check their spelling.")

    def put_back(self, words: str, kind: str) -> "Draft":
        return self._with([s for s in self.spans if self._key(s) != (words, kind)], self._edits)

    def with_kinds(self, kinds: Mapping[tuple[str, str], str]) -> "Draft":
        """`kinds` maps a replacement's words and kind to its new kind."""
        spans = [Span(s.start, s.end, kinds.get(self._key(s), s.kind)) for s in self.spans]
        return self if spans == list(self.spans) else self._with(spans, self._edits)

    def reworded(self, text: str) -> "Draft":
        typed = plain_line_ends(text)
        return (
            self if typed == plain_line_ends(self.text) else Draft(self.original, self.spans, typed)
        )

    @property
    def stored_spans(self) -> list[list[int | str]]:
        return [[span.start, span.end, span.kind] for span in self.spans]

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(_pieces(self.original, self.spans, self._edits))

    def _key(self, span: Span) -> tuple[str, str]:
        return self.original[span.start : span.end], span.kind

    @cached_property
    def _edits(self) -> list[Edit]:
        """The rewordings, as offsets into the original. None cuts a replacement in two."""
        if self.text == replace(self.original, self.spans):
            return []
        old: list[Token] = []
        position = 0
        for span, name in zip(self.spans, placeholders(self.original, self.spans), strict=True):
            old += [*tokens(self.original, position, span.start), Token(name, span.start, span.end)]
            position = span.end
        return edits(old + tokens(self.original, position), self.text)

    def _hiding(self, pattern: "regex.Pattern[str]", kind: str) -> "Draft":
        found = [
            Span(match.start(), match.end(), kind)
            for match in _outside_placeholders(pattern, self.original)
        ]
        spans = _merged(len(self.original), self.spans, found)
        names = zip(spans, placeholders(self.original, spans), strict=True)
        name = next(
            (name for span, name in names if pattern.search(self._key(span)[0])),
            f"[{kind.upper()}]",
        )
        reworded = [
            edit._replace(words=_without(pattern, edit.words, name)) for edit in self._edits
        ]
        return self._with(spans, reworded)

    def _with(self, spans: Sequence[Span], reworded: Sequence[Edit]) -> "Draft":
        text = "".join(piece.now for piece in _pieces(self.original, spans, reworded))
        return Draft(self.original, spans, text)


def _pattern(words: str) -> "regex.Pattern[str]":
    spelling = r"\s+".join(regex.escape(word) for word in words.split())
    spelling = regex.sub(_APOSTROPHE, _APOSTROPHE, spelling)
    return regex.compile(f"{_EDGE}(?i:{spelling}){_EDGE}")


def _outside_placeholders(pattern: "regex.Pattern[str]", text: str) -> list["regex.Match[str]"]:
    return list(pattern.finditer(PLACEHOLDER.sub(lambda match: "\0" * len(match[0]), text)))


def _without(pattern: "regex.Pattern[str]", text: str, placeholder: str) -> str:
    for match in reversed(_outside_placeholders(pattern, text)):
        text = text[: match.start()] + placeholder + text[match.end() :]
    return text


def _merged(length: int, old: Iterable[Span], new: Iterable[Span]) -> list[Span]:
    """A new span swallows the old ones that it overlaps, unless it lies within one."""
    owners: list[Span | None] = [None] * length
    for span in old:
        owners[span.start : span.end] = [span] * (span.end - span.start)
    for span in new:
        first, last = owners[span.start], owners[span.end - 1]
        if first is None or first is not last:
            wider = Span((first or span).start, (last or span).end, span.kind)
            owners[wider.start : wider.end] = [wider] * (wider.end - wider.start)
    return [span for span, _ in groupby(owners) if span]


def _pieces(original: str, spans: Sequence[Span], reworded: Sequence[Edit]) -> Iterator[Piece]:
    """A rewording hides the replacements under it, which keep their numbers all the same."""
    names = placeholders(original, spans)
    changes = [(edit.start, False, edit.end, edit.words, REWORDED) for edit in reworded]
    changes += [(s.start, True, s.end, name, s.kind) for s, name in zip(spans, names, strict=True)]
    position = 0
    for start, is_span, end, now, kind in sorted(changes):
        if is_span and end <= position:
            continue
        if start > position:
            yield Piece(original[position:start], original[position:start])
        yield Piece(original[max(start, position) : end], now, kind)
        position = max(position, end)
    if position < len(original):
        yield Piece(original[position:], original[position:])
