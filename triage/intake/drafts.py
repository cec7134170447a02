"""A de-identified text while a person works on it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby
from typing import NamedTuple

import regex

from triage.core.errors import Refused
from triage.intake.differences import Edit, Move, Token, edits, plain_line_ends, tokens
from triage.intake.models import Release, Request
from triage.nlp.redaction.recorded import kind_of
from triage.nlp.redaction.spans import (
    INVISIBLE,
    KINDS,
    PLACEHOLDER,
    Span,
    Visible,
    placeholders,
    replace,
)

REWORDED = "reworded"
NOT_FOUND = "Those words are not in the de-identified text. Check their spelling."
_APOSTROPHES = "'’"
# Letters run on into a word unless a capital starts a new one, as in "callMaria".
_EDGE = r"(?:(?<![\p{L}\p{M}])|(?![\p{L}\p{M}])|(?<=\p{Ll})(?=\p{Lu}))"
_AS_TYPED = re.compile(rf"\[ *({'|'.join(KINDS)}) *0*([0-9]{{1,6}}) *\]", re.IGNORECASE | re.ASCII)
# Stands in a rewording for words that are about to get a placeholder.
_PENDING = "\0"


class Piece(NamedTuple):
    """A stretch of the original, and what stands for it. `kind` is empty if it is unchanged."""

    was: str
    now: str
    kind: str = ""
    start: int = 0


class Occurrence(NamedTuple):
    """Some words in the original, or else in the rewording `typed`, with offsets into either."""

    start: int
    end: int
    typed: Edit | None = None

    @property
    def key(self) -> str:
        """Names it in a form, and stays the same while other words are replaced."""
        return f"{self.typed.start}.{self.start}" if self.typed else str(self.start)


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
        for name in request.recorded_names:
            if kind := kind_of(name):
                draft = draft._hiding(draft._matches(_pattern(name)), kind)
        return draft

    def occurrences(self, words: str) -> list[Occurrence]:
        """Where these words still show, in any case. Raises `Refused` if nowhere."""
        return [found for found in self._find(words) if self._shows(found)]

    def hide(self, words: str, kind: str, only: str = "") -> "Draft":
        """Replace every occurrence, or `only` the one with that key. Raises `Refused` if none."""
        chosen = [found for found in self._find(words) if only in ("", found.key)]
        if not chosen:
            raise Refused("Those words are no longer in that place. Choose them again.")
        return self._hiding(chosen, kind)

    def put_back(self, starts: Iterable[int]) -> "Draft":
        """Undo the replacements that start at these offsets in the original."""
        undone = set(starts)
        return self._with([span for span in self.spans if span.start not in undone], self._edits)

    def with_kinds(self, kinds: Mapping[int, str]) -> "Draft":
        """`kinds` maps the start of a replacement to its new kind."""
        spans = [Span(s.start, s.end, kinds.get(s.start, s.kind)) for s in self.spans]
        return self if spans == list(self.spans) else self._with(spans, self._edits)

    def reworded(self, text: str) -> "Draft":
        typed = plain_line_ends(text).replace(_PENDING, "")
        if typed == plain_line_ends(self.text):
            return self
        own = {match[0] for match in _AS_TYPED.finditer(self.original)}
        typed = _AS_TYPED.sub(lambda m: m[0] if m[0] in own else f"[{m[1].upper()} {m[2]}]", typed)
        return Draft(self.original, self.spans, typed)

    def carried_over(self, story: str, move: Move) -> "Draft":
        """The same work on a story that has changed. Its new words show as they are."""
        spans: list[Span] = []
        for span in self.spans:
            if (to := move(span.start, span.end)) and (not spans or spans[-1].end <= to[0]):
                spans.append(Span(*to, span.kind))
        reworded = []
        for start, end, words in self._edits:
            # Words that were only put in keep their place after the character before them.
            if to := move(start, end) if start < end else move(start - 1, end) if end else (0, 0):
                reworded.append(Edit(to[0] if start < end else to[1], to[1], words))
        text = "".join(piece.now for piece in _pieces(story, _named(story, spans), reworded))
        return Draft(story, spans, text)

    def with_more(self, spans: Iterable[Span]) -> "Draft":
        return self._with(_merged(len(self.original), self.spans, spans), self._edits)

    @property
    def stored_spans(self) -> list[list[int | str]]:
        return [[span.start, span.end, span.kind] for span in self.spans]

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(_pieces(self.original, self._names, self._edits))

    @cached_property
    def _names(self) -> dict[Span, str]:
        return _named(self.original, self.spans)

    @cached_property
    def _edits(self) -> list[Edit]:
        """The rewordings, as offsets into the original. None cuts a replacement in two."""
        if self.text == replace(self.original, self.spans):
            return []
        old: list[Token] = []
        position = 0
        for span, name in self._names.items():
            old += [*tokens(self.original, position, span.start), Token(name, span.start, span.end)]
            position = span.end
        return edits(old + tokens(self.original, position), self.text)

    @cached_property
    def _unchanged(self) -> list[bool]:
        return [not piece.kind for piece in self.pieces for _ in piece.was]

    def _shows(self, found: Occurrence) -> bool:
        return bool(found.typed) or any(self._unchanged[found.start : found.end])

    def _find(self, words: str) -> list[Occurrence]:
        # A selection in the de-identified text may start or end on a placeholder.
        parts = [part for part in PLACEHOLDER.split(words) if Visible(part).text.strip()]
        if len(parts) == 1:
            # Only if they are nowhere as whole words are they taken to be part of a longer one.
            for pattern in (_pattern(parts[0]), regex.compile(regex.escape(parts[0].strip()))):
                if any(map(self._shows, found := self._matches(pattern))):
                    return found
        raise Refused(NOT_FOUND)

    def _matches(self, pattern: "regex.Pattern[str]") -> list[Occurrence]:
        found = [
            Occurrence(match.start(), match.end(), edit)
            for edit, text in [(None, self.original), *((e, e.words) for e in self._edits)]
            for match in pattern.finditer(PLACEHOLDER.sub(lambda m: "\ufffc" * len(m[0]), text))
        ]
        return sorted(found, key=lambda it: (it.typed.start if it.typed else it.start, it.start))

    def _hiding(self, chosen: Sequence[Occurrence], kind: str) -> "Draft":
        found = [Span(it.start, it.end, kind) for it in chosen if not it.typed]
        reworded = {edit: edit.words for edit in self._edits}
        for start, end, edit in reversed(chosen):
            if edit:
                reworded[edit] = reworded[edit][:start] + _PENDING + reworded[edit][end:]
        spans = _merged(len(self.original), self.spans, found)
        return self._with(
            spans,
            [edit._replace(words=words) for edit, words in reworded.items()],
            pending=(kind, found[0].start if found else -1),
        )

    def _with(
        self, spans: Sequence[Span], reworded: Sequence[Edit], pending: tuple[str, int] = ("", -1)
    ) -> "Draft":
        """`pending` is the kind of any words just taken out of the rewordings, and the offset of
        the same words in the original.
        """
        names = _named(self.original, spans)
        name_at = _locator(names)
        renamed = self._renamed(name_at)
        own = PLACEHOLDER.findall(self.original)
        taken = {*own, *names.values()}
        unused = {kind: _series(kind) for kind in KINDS}

        def follow(match: re.Match[str]) -> str:
            typed = match[0]
            if typed == _PENDING and (name := name_at(pending[1])):
                return name
            if typed not in renamed:
                kind = pending[0] if typed == _PENDING else typed[1:].split()[0].lower()
                keeps = typed != _PENDING and typed not in taken
                renamed[typed] = typed if keeps else next(n for n in unused[kind] if n not in taken)
                taken.add(renamed[typed])
            return renamed[typed]

        marks = re.compile(f"{PLACEHOLDER.pattern}|{_PENDING}")
        reworded = [edit._replace(words=marks.sub(follow, edit.words)) for edit in reworded]
        text = "".join(piece.now for piece in _pieces(self.original, names, reworded))
        return Draft(self.original, spans, text)

    def _renamed(self, name_at: Callable[[int], str]) -> dict[str, str]:
        """What each placeholder becomes, so that one typed by hand goes on meaning the same.

        One that is missing here stands for something of its own, and needs a number of its own.
        """
        renamed = {name: name for name in PLACEHOLDER.findall(self.original)}
        fullest_first = sorted(self._names, key=lambda span: span.start - span.end)
        meanings = [(self._names[span], span.start) for span in fullest_first]
        # Words that someone typed a placeholder over have now been replaced everywhere else too.
        was_at = _locator(self._names)
        typed_over = [edit for edit in self._edits if _is_typed_over(edit, name_at)]
        meanings += [(edit.words, edit.start) for edit in typed_over if not was_at(edit.start)]
        for old, start in meanings:
            if new := name_at(start):
                renamed.setdefault(old, new)
        return renamed


def _is_typed_over(edit: Edit, name_at: Callable[[int], str]) -> bool:
    """Whether a placeholder was typed in place of just the words of one replacement."""
    is_one = edit.end > edit.start and name_at(edit.start) == name_at(edit.end - 1)
    return is_one and bool(PLACEHOLDER.fullmatch(edit.words))


def _series(kind: str) -> Iterator[str]:
    return (f"[{kind.upper()} {number}]" for number in count(1))


def _named(original: str, spans: Sequence[Span]) -> dict[Span, str]:
    return dict(zip(spans, placeholders(original, spans), strict=True))


def _locator(names: Mapping[Span, str]) -> Callable[[int], str]:
    """Gives the placeholder that covers an offset in the original, or an empty string."""
    spans = list(names)

    def name_at(offset: int) -> str:
        index = bisect_right(spans, offset, key=lambda span: span.start) - 1
        return names[spans[index]] if index >= 0 and offset < spans[index].end else ""

    return name_at


def _pattern(words: str) -> "regex.Pattern[str]":
    letters = [
        r"\s++" if it == " " else f"[{_APOSTROPHES}]" if it in _APOSTROPHES else regex.escape(it)
        for it in " ".join(regex.sub(INVISIBLE, "", words).split())
    ]
    return regex.compile(f"{_EDGE}(?i:{f'(?:{INVISIBLE})*+'.join(letters)}){_EDGE}")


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


def _pieces(original: str, names: Mapping[Span, str], reworded: Sequence[Edit]) -> Iterator[Piece]:
    """A rewording hides the replacements under it, which keep their numbers all the same."""
    changes = [(edit.start, False, edit.end, edit.words, REWORDED) for edit in reworded]
    changes += [(s.start, True, s.end, name, s.kind) for s, name in names.items()]
    position = 0
    for start, is_span, end, now, kind in sorted(changes):
        if is_span and end <= position:
            continue
        if start > position:
            yield Piece(original[position:start], original[position:start], "", position)
        yield Piece(original[max(start, position) : end], now, kind, max(start, position))
        position = max(position, end)
    if position < len(original):
        yield Piece(original[position:], original[position:], "", position)
