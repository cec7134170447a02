"""Comparing two versions of a text, word by word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from triage.nlp.redaction.spans import PLACEHOLDER
from triage.nlp.sentences import sentences

_TOKEN = re.compile(rf"{PLACEHOLDER.pattern}|\w+|\r\n|.", re.DOTALL)
_WORD = re.compile(r"\w")

Move = Callable[[int, int], tuple[int, int] | None]


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Edit(NamedTuple):
    """What lay from `start` to `end` now reads `words`."""

    start: int
    end: int
    words: str


class Stretch(NamedTuple):
    """Its bounds count tokens."""

    same: bool
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match[0], *match.span()) for match in found]


def edits(old: Sequence[Token], text: str) -> list[Edit]:
    """The changes that turn the old tokens into this text, line ends aside."""
    new = tokens(text)
    ends = [0, *(token.end for token in old)]
    return [
        Edit(ends[a], ends[b], "".join(token.text for token in new[c:d]))
        for same, a, b, c, d in _stretches(old, new, plain_line_ends)
        if not same
    ]


def mover(before: str, after: str) -> Move:
    """Gives a span's offsets in `after`, or None if nothing of it is left.

    A span covers its words that are left, what was changed within it, and any placeholder that
    took the place of some of it. It never spreads over other new words, which nobody marked.
    """
    old, new = tokens(before), tokens(after)
    stretches = [it for it in _stretches(old, new, _wording) if it.old_start < it.old_end]
    starts = [token.start for token in old]
    firsts = [old[it.old_start].start for it in stretches]

    def move(start: int, end: int) -> tuple[int, int] | None:
        pieces, recognisable = [], False
        touched = stretches[bisect_right(firsts, start) - 1 : bisect_left(firsts, end)]
        for same, a, b, c, d in touched:
            low, high = max(start, old[a].start), min(end, old[b - 1].end)
            if same:
                first, last = bisect_right(starts, low) - 1, bisect_left(starts, high) - 1
                left, right = new[first + c - a], new[last + c - a]
                pieces.append((left.start + low - starts[first], right.end + high - old[last].end))
                recognisable |= len(touched) == 1 or bool(_WORD.search(before, low, high))
            elif c < d:
                swapped = _only_placeholders(new[c:d]) or _only_placeholders(old[a:b])
                outside = before[old[a].start : low] + before[high : old[b - 1].end]
                if swapped or not outside.strip():
                    pieces.append((new[c].start, new[d - 1].end))
                    recognisable |= swapped
        if not recognisable:
            return None
        start, end = pieces[0][0], pieces[-1][1]
        if len(touched) > 1 or not touched[0].same:
            words = after[start:end]
            start, end = end - len(words.lstrip()), start + len(words.rstrip())
        return (start, end) if start < end else None

    return move


def new_sentences(before: str, after: str) -> Iterator[tuple[int, int, bool]]:
    """The bounds of each sentence that `before` lacks, and whether it took the place of nothing."""
    old, new = (
        [Token(" ".join(text[start:end].split()), start, end) for start, end in sentences(text)]
        for text in (before, after)
    )
    known = {sentence.text for sentence in old}
    for same, a, b, c, d in _stretches(old, new, str):
        if same:
            continue
        start = new[c].start if c < d else 0
        kept = range(0)
        if a < b and c < d:
            # Only what lies before or after all that is left of the old sentences is new.
            was, now = before[old[a].start : old[b - 1].end], after[start : new[d - 1].end]
            kept = _what_is_left(was, now)
        for text, first, last in new[c:d]:
            if text not in known:
                yield first, last, not (first - start < kept.stop and kept.start < last - start)


def _what_is_left(before: str, after: str) -> range:
    """From the first to the last of the old words in `after`. If most have gone, all of it."""
    old, new = ([it for it in tokens(text) if _WORD.match(it.text)] for text in (before, after))
    same = [it for it in _stretches(old, new, str.casefold) if it.same]
    if 2 * sum(it.old_end - it.old_start for it in same) <= len(old):
        return range(len(after))
    first = max(same[0].new_start - same[0].old_start, 0)
    last = min(same[-1].new_end + len(old) - same[-1].old_end, len(new))
    return range(new[first].start, new[last - 1].end)


def _only_placeholders(some: Sequence[Token]) -> bool:
    words = [token.text for token in some if _WORD.search(token.text)]
    return bool(words) and all(map(PLACEHOLDER.fullmatch, words))


def _stretches(
    old: Sequence[Token], new: Sequence[Token], key: Callable[[str], str]
) -> list[Stretch]:
    """Both lists of tokens, cut into what is the same and what is not."""
    numbers: dict[str, int] = {}
    left, right = ([numbers.setdefault(key(t.text), len(numbers)) for t in s] for s in (old, new))
    steps = Levenshtein.opcodes(left, right).as_list()
    found: list[Stretch] = []
    for number, (tag, a, b, c, d) in enumerate(steps):
        # Spaces match by chance, and would cut one rewording into many.
        by_chance = 0 < number < len(steps) - 1 and all(token.text == " " for token in old[a:b])
        same = tag == "equal" and not by_chance
        if found and not same and not found[-1].same:
            found[-1] = found[-1]._replace(old_end=b, new_end=d)
        else:
            found.append(Stretch(same, a, b, c, d))
    return found


def plain_line_ends(text: str) -> str:
    """Browsers rewrite line ends, which changes nothing that anyone wrote."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _wording(text: str) -> str:
    """One more replacement renumbers the placeholders after it, which changes no words either."""
    return PLACEHOLDER.sub(lambda match: match[0].split()[0], plain_line_ends(text))
