"""Screening by wording alone. It needs no model, so it runs as a request is stored."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from triage.nlp.screening.flags import Flag, fewest
from triage.nlp.screening.phrases import HARMLESS, LISTS, PHRASES
from triage.nlp.sentences import Span, sentences
from triage.nlp.spelling import corrections

# A quote holds this many words of its sentence on each side of the phrase.
_CONTEXT_WORDS = 20

_WORD = re.compile(r"[^\W_]+(?:['’`´][^\W_]+)?")

_APOSTROPHES = str.maketrans("", "", "'’`´")
_VARIANTS = {
    variant: standard
    for standard, variants in {
        "i am": "im iam",
        "i have": "ive",
        "he is": "hes",
        "she is": "shes",
        "they are": "theyre",
        "do not": "dont dnt",
        "does not": "doesnt dosnt",
        "did not": "didnt",
        "can not": "cant cannot",
        "will not": "wont",
        "would not": "wouldnt",
        "could not": "couldnt",
        "is not": "isnt",
        "was not": "wasnt",
        "going to": "gonna gunna",
        "want to": "wanna",
        "myself": "myslef meself mysef",
        "kill": "kil kiil killl",
        "kill myself": "kms",
        "knife": "nife knive knif knfie",
        "scared": "scard scaredd skared",
        "afraid": "afriad affraid afrade",
        "hit": "hitted hited hti",
        "beat": "beated",
        "hurt": "hurted",
        "choked": "chokd choaked",
        "abuse": "abuze abus abbuse",
        "jail": "gaol jale",
        "nowhere": "nowere noware",
        "suicide": "suiside sucide suecide",
        "threatened": "threatend threatned thretened thretend treatened threated",
        "you": "u",
        "are": "r",
    }.items()
    for variant in variants.split()
}
# Words that are worth recognising through one slip of the finger.
KEYWORDS = """abusive assaulted violence violent threatened threatening threatens strangled
    strangling frightened terrified restraining intervention molested bruises punched suicide
    suicidal overdose homeless evicted eviction evicting detention detained deported deportation
    arrested prison husband boyfriend girlfriend partner daughter children neglected"""
_BY_FIRST_LETTER = {
    letter: [word for word in KEYWORDS.split() if word[0] == letter] for letter in set(KEYWORDS)
}
# The real words that are one slip from a keyword and no form of it. A test checks a dictionary.
REAL_WORDS = """amusive arrestee arrester assaulter braises bruiser bruisers departed deportee
    detailed detainee detection detrained hopeless molester neglecter overdoes overdone overdos
    pardner pinched poison puncher retraining straggled straggling strangler violet"""
_REAL_WORDS = frozenset(REAL_WORDS.split())


def by_words(text: str, context: int = _CONTEXT_WORDS) -> list[Flag]:
    """The flags that a story's wording raises, a few of each kind at most."""
    # Phone spelling is also read as it stands, so that a wrong correction can hide nothing.
    mended = {start: word for start, _, word in corrections(text)}
    return fewest(
        flag
        for reading in ([{}, mended] if mended else [{}])
        for span in sentences(text)
        for flag in _in_sentence(text, span, context, reading)
    )


def respelt(text: str) -> str:
    """The text with the misspellings that `by_words` knows mended, for an encoder to read."""

    def mend(found: re.Match[str]) -> str:
        word, mended = found[0].lower(), _normalise(found[0])
        # Another form of a keyword is no misspelling, and nor is a contraction.
        same = word not in _VARIANTS and word[:-1] in (mended[:-1], mended, mended[:-2])
        return found[0] if same or not (word + mended).isalpha() else mended

    return _WORD.sub(mend, text)


def _in_sentence(text: str, span: Span, context: int, mended: dict[int, str]) -> Iterator[Flag]:
    words = list(_WORD.finditer(text, *span))
    normalised = [
        " ".join(map(_normalise, mended.get(word.start(), word[0]).split())) for word in words
    ]
    line = " " + " ".join(normalised)
    starts = list(accumulate((len(word) + 1 for word in normalised), initial=0))
    for kind, found in _phrases_in(line):
        first = bisect_right(starts, found.start()) - 1 - context
        last = bisect_right(starts, found.end() - 1) - 1 + context
        start = words[first].start() if first > 0 else span[0]
        yield Flag(kind, start, words[last].end() if last < len(words) - 1 else span[1])


def _normalise(word: str) -> str:
    """The word in lower case, spelt out and corrected. The result may be two words."""
    word = word.lower().translate(_APOSTROPHES)
    if word in _VARIANTS:
        return _VARIANTS[word]
    if len(word) < 6 or not (near := _BY_FIRST_LETTER.get(word[0])) or word in _REAL_WORDS:
        return word
    found = extractOne(word, near, scorer=OSA.distance, score_cutoff=1)
    return found[0] if found else word


def _phrases_in(line: str) -> Iterator[tuple[str, re.Match[str]]]:
    # Few sentences hold any phrase, so only those are searched for figures of speech.
    kinds = [kind for kind, phrases in PHRASES.items() if _compile(phrases).search(line)]
    if kinds:
        line = _compile(HARMLESS).sub(lambda found: " " + "_" * (len(found[0]) - 1), line)
    for kind in kinds:
        yield from ((kind, found) for found in _compile(PHRASES[kind]).finditer(line))


@cache
def _compile(phrases: str) -> re.Pattern[str]:
    pattern = "|".join(phrases.strip().splitlines())
    pattern = re.sub(r"~(\d+) ", r"(?:\\w+ ){0,\1}?", pattern)
    for name, words in reversed(LISTS.items()):
        pattern = pattern.replace(name, f"(?:{words})")
    # Opening with a literal space lets the engine skip from word to word.
    return re.compile(rf" (?:{pattern})\b")
