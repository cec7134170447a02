"""A story in one plain spelling, so that the patterns that read it can stay simple.

`Story.words` is in lower case, with one space between tokens and a full stop after each sentence.
Numbers are in figures, contractions are spelled out, and times of day are left out.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from dateutil.parser import parserinfo
from rapidfuzz import process
from rapidfuzz.distance import OSA
from text_to_num import find_numbers

from triage.nlp.sentences import Span, sentences
from triage.nlp.spelling import corrections

MONTHS = [names[-1].lower() for names in parserinfo.MONTHS]
WEEKDAYS = [names[-1].lower() for names in parserinfo.WEEKDAYS]

_TOKEN = re.compile(
    r"(?P<time>(?:\b(?:at|@) )?(?:(?<![\d/.])\d\d?(?:[.:]?\d\d)? ?(?:[ap]\.m\.?|[ap]m\b|o'?clock)"
    r"|(?:(?<=\d)T|(?<!\d))\d\d?:\d\d(?::[\d.]{2,9})?(?:Z|[+-]\d\d:\d\d)?"
    r"|\b(?:noon|midday|midnight|close of business|cob|eod)\b))"
    r"|[$£€] ?\d[\d,]*(?:\.\d+)?|\d{1,4}(?P<mark>[/.-])\d\d?(?P=mark)\d{1,4}(?!\d)"
    r"|\d+(?:,\d{3})+(?!\d)|\d+(?:[/.]\d+)+|2(?:moro|morrow|day)\b|\d+(?:st|nd|rd|th)(?![a-z])|\d+"
    r"|[^\W\d_½]+(?:['’][^\W\d_]+)?"
    r"|[,;:()&%?½~]|(?<![^\W\d_])[-–—](?![^\W\d_])|(?<=\d[a-z]{2})[-–—](?=\d)|(?<=[a-z])/(?=[a-z])",
    re.IGNORECASE,
)
_SPELLINGS = {
    spelling: word
    for word, spellings in {
        "tomorrow": "tmr tmrw tmw tomoz tomoro tomorro 2moro 2morrow tomo tommorow",
        "yesterday": "yday yest ystrdy",
        "today": "2day tonight tonite",
        "september": "sept",
        "tuesday": "tue tues",
        "wednesday": "weds wensday wendsday",
        "thursday": "thu thur thurs",
        "christmas": "xmas chrissy",
        "days": "dys",
        "week": "wk",
        "weeks": "wks",
        "month": "mth",
        "months": "mths mnths mos",
        "year": "yr",
        "years": "yrs",
        "hours": "hrs",
        "next": "nxt",
        "last": "lst",
        "before": "b4",
        "until": "till til untill",
        "have": "hav",
        "and": "&",
        "or": "/",
        "about": "~ abt approx approximately roughly",
        "-": "– —",
        "1/2": "½",
        "going to": "gonna",
        "have to": "gotta hafta",
        "want to": "wanna",
        "i am": "im",
        "i have": "ive",
        "it is": "its it's",
        "that is": "thats that's",
        "he is": "hes he's",
        "she is": "shes she's",
        "they are": "theyre",
        "can not": "cant can't cannot",
        "will not": "wont won't",
        "because": "cos coz cuz bc",
        "texted": "txtd txted",
        "text": "txt sms msg",
    }.items()
    for spelling in spellings.split()
} | {name[:3]: name for name in (*MONTHS, "monday", "wednesday", "friday")}
_ENDINGS = {"ll": "will", "m": "am", "re": "are", "ve": "have", "d": "would", "s": "'s"}
_NEGATED = re.compile(r"(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t|(\w+)n't")
# No other word is one slip away from any of these.
_OFTEN_MISSPELLED = [name for name in (*MONTHS, *WEEKDAYS) if len(name) > 6]
_OFTEN_MISSPELLED += ["tomorrow", "yesterday", "fortnight"]
_CLAUSE_BREAK = (
    r"[,;.()-]|and|but|because|so|after|when|while|although|then|saying|that|which|now|or|if|unless"
)
# A sentence is read no further than this from any word, however long it runs.
_REACH = 240


class Word(NamedTuple):
    """Code points `start` to `end` of the story, in plain spelling."""

    spelling: str
    start: int
    end: int

    # text2num reads a sequence of tokens through these three methods.
    def text(self) -> str:
        return self.spelling

    def nt_separated(self, previous: "Word") -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


@cache
def pattern(words: str) -> re.Pattern[str]:
    """A pattern that matches whole tokens only."""
    return re.compile(rf"(?<![^ ])(?:{words})(?![^ ])")


class Story:
    """Positions are into `words`. `translated` replaces parts of the text with English words."""

    def __init__(self, text: str, translated: Sequence[Word] = ()) -> None:
        self._tokens = _in_figures(list(_tokens(text, translated)))
        self.words = " ".join(token.spelling for token in self._tokens)
        self._starts = [0]
        for token in self._tokens:
            self._starts.append(self._starts[-1] + len(token.spelling) + 1)
        self._stops = [-2, *(stop.start() for stop in pattern(r"\.").finditer(self.words))]
        self._breaks = [(-2, -1), *(b.span() for b in pattern(_CLAUSE_BREAK).finditer(self.words))]

    def sentence_number(self, position: int) -> int:
        return bisect_left(self._stops, position)

    def sentence(self, position: int) -> Span:
        number = min(self.sentence_number(position), len(self._stops) - 1)
        return self._within_reach(position, self._stops[number - 1] + 2, self._stops[number] - 1)

    def neighbour(self, position: int, step: int) -> Span | None:
        """The sentence that is `step` after the one at a position, if there is one."""
        number = self.sentence_number(position) + step
        if not 0 < number < len(self._stops):
            return None
        start, end = self._stops[number - 1] + 2, self._stops[number] - 1
        near = min(max(position, start), end)
        return self.sentence(near) if start < end and abs(near - position) < 2 * _REACH else None

    def clause(self, position: int) -> Span:
        number = min(bisect_left(self._breaks, (position,)), len(self._breaks) - 1)
        start, end = self._breaks[number - 1][1] + 1, self._breaks[number][0] - 1
        return self._within_reach(position, start, end)

    def breaks(self, start: int, end: int) -> int:
        """How many times a new clause begins between two positions."""
        return max(0, bisect_left(self._breaks, (end,)) - bisect_left(self._breaks, (start,)))

    def says(self, words: str, start: int, end: int) -> re.Match[str] | None:
        return pattern(words).search(self.words, max(0, start), max(0, start, end))

    def before(self, words: str, position: int) -> re.Match[str] | None:
        """Matches words that end just before a position."""
        return self.says(f"(?:{words})$", max(0, position - 80), position - 1)

    def after(self, words: str, position: int) -> re.Match[str] | None:
        """Matches words that begin just after a position."""
        return pattern(words).match(self.words, position + 1, position + _REACH)

    def quote(self, *positions: int) -> Span:
        """The code points of the sentences that hold these positions."""
        start, end = self.sentence(min(positions))[0], self.sentence(max(positions))[1]
        if self.after(r"\.", end):
            end += 2
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
        return self._tokens[first].start, self._tokens[last].end

    def locate(self, start: int, end: int) -> Span | None:
        """The positions of the words within these code points, if there are any."""
        first = bisect_right(self._tokens, start, key=lambda token: token.end)
        last = bisect_left(self._tokens, end, key=lambda token: token.start)
        while first < last and self._tokens[first].spelling == ".":
            first += 1
        while first < last and self._tokens[last - 1].spelling == ".":
            last -= 1
        return (self._starts[first], self._starts[last] - 1) if first < last else None

    def _within_reach(self, position: int, start: int, end: int) -> Span:
        if position - start > _REACH:
            start = self._starts[bisect_left(self._starts, position - _REACH)]
        if end - position > _REACH:
            end = self._starts[bisect_right(self._starts, position + _REACH) - 1] - 1
        return start, end


def spelt_out_words(text: str) -> list[Word]:
    """The words of a story in phone spelling. A digit stays, since it may be part of a date."""
    return [
        Word(" ".join(map(_spelling, word.split())), start, end)
        for start, end, word in corrections(text)
        if not (typed := text[start:end].lower()).isdigit() and _spelling(typed) == typed
    ]


def _tokens(text: str, translated: Sequence[Word]) -> Iterator[Word]:
    masked = list(text)
    for word in translated:
        masked[word.start : word.end] = " " * (word.end - word.start)
    blanked = "".join(masked)
    words = list(translated)
    for found in _TOKEN.finditer(blanked):
        if not found["time"]:
            words.append(Word(_spelling(found[0][:40]), *found.span()))
    for _, end in sentences(text):
        # The dot of "9 a.m. on Friday" or "Wed. 3 March" ends no sentence.
        abbreviated = re.search(
            r"(?i)\b(?:[ap]\.m|mon|tues?|wed|thur?s?|fri)\.$", text[max(0, end - 6) : end]
        )
        if not abbreviated or text[end + 1 : end + 2].isupper() or end >= len(text.rstrip()):
            words.append(Word(".", end, end))
    for word in sorted(words, key=lambda word: word[1:]):
        yield from (Word(part, word.start, word.end) for part in word.spelling.split())
    yield Word(".", len(text), len(text))


@lru_cache(maxsize=20_000)
def _spelling(token: str) -> str:
    word = unicodedata.normalize("NFKC", token).lower().replace("’", "'").replace("⁄", "/")
    word = re.sub(r"\d", lambda digit: str(int(digit[0])), word).replace(" ", "")
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    if negated := _NEGATED.fullmatch(word):
        return f"{negated[1] or negated[2]} not"
    stem, _, ending = word.partition("'")
    if ending in _ENDINGS:
        return f"{_spelling(stem)} {_ENDINGS[ending]}"
    if len(word) > 5 and not word.endswith("s"):
        meant = process.extractOne(word, _OFTEN_MISSPELLED, scorer=OSA.distance, score_cutoff=1)
        return meant[0] if meant else word
    return word


def _in_figures(tokens: list[Word]) -> list[Word]:
    plain: list[Word] = []
    done = 0
    for number in find_numbers(tokens, "en", 0):
        plain += tokens[done : number.start]
        plain.append(Word(number.text, tokens[number.start].start, tokens[number.end - 1].end))
        done = number.end
    return plain + tokens[done:]
