"""The tokens that a request is indexed by, and the condition on them that a query stands for.

Tokens are made here alone, so that every database finds the same requests. Each is letters and
digits, and its first letter gives its kind.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from anyascii import anyascii

# A word's stem; a word of a name, which is found by its start; and a phone number backwards, which
# is found by its end.
WORD, NAME, PHONE = "w", "n", "p"
LONGEST = 60
# Phone numbers are compared by this many last digits, which leaves out the country and the 0.
NATIONAL_DIGITS = 9
LOCAL_DIGITS = 8
FEWEST_DIGITS = 3
# "Van der Berg" is also indexed as one word.
MOST_JOINED = 4

# These scripts put no spaces between words, or in Korean none before a particle.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PIECE = regex.compile(rf"[0-9]+|[{_UNSPACED}]+|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+", regex.V1)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]").match
# Accents, Arabic and Hebrew vowel points, and what cannot be seen. Indic vowel signs are letters.
_IGNORED = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0640\p{Cf}]")
_TO_ASCII = regex.compile(r"[[\p{Latin}\p{Nd}\u02b9-\u02bf]--\p{ASCII}]", regex.V1)
_SAME_LETTER = str.maketrans("ىیکة", "ييكه")
_ARABIC_ARTICLE = regex.compile(r"^(?:[وبفك]?ال|لل)(?=...)")
_NUMBER = regex.compile(r"[0-9](?:[ ().-]{0,3}[0-9])*")
_QUERY_TERM = regex.compile(rf"[+(]*(?P<number>{_NUMBER.pattern})\)?(?!\S)|\S+")


class Token(NamedTuple):
    text: str
    is_start: bool = False


class Group(NamedTuple):
    """With `every`, all of its parts must hold. Otherwise any one will do."""

    every: bool
    parts: tuple["Token | Group", ...]


Condition = Token | Group


def tokens(
    reference: str, stories: Iterable[str], names: Iterable[str], phone: str, email: str
) -> set[str]:
    mailbox = email.rpartition("@")[0]
    names = [name for name in (*names, mailbox) if name]
    found = {*_of_chunk("".join(reference.split()))}
    for text in filter(None, (reference, *stories, *names, phone, email)):
        found.update(*map(_of_chunk, set(text.split())))
    for name in names:
        found.update(_of_name(name))
    for story in stories:
        found.update(_of_numbers(story, LOCAL_DIGITS))
    return found.union(_of_numbers(phone, FEWEST_DIGITS))


def condition(query: str) -> Condition | None:
    """Every term must be found, unless the query is one name or id with spaces put into it."""
    query = _folded(query)
    if not (pieces := _PIECE.findall(query)):
        return None
    terms = []
    for term in _QUERY_TERM.finditer(query):
        if words := _PIECE.findall(term[0]):
            phone = _as_phone("".join(words)) if term["number"] else []
            # What stands before an @ is whole.
            each = (_as_piece(word, is_whole="@" in term[0]) for word in words)
            terms.append(_any(_all(*each), *_as_one(words), *phone))
    return _any(_all(*terms), *_as_one(pieces))


def holds(wanted: Condition, found: set[str]) -> bool:
    """What the databases' indexes answer, for tokens that are in none."""
    if isinstance(wanted, Group):
        return (all if wanted.every else any)(holds(part, found) for part in wanted.parts)
    if wanted.is_start:
        return any(token.startswith(wanted.text) for token in found)
    return wanted.text in found


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    bare = _TO_ASCII.sub(lambda it: anyascii(it[0]).lower(), bare)
    return unicodedata.normalize("NFC", bare).translate(_SAME_LETTER)


@lru_cache(50_000)
def _word(word: str) -> str:
    if word.isdigit():
        # A spreadsheet saves the id 0017 as 17.
        return WORD + word.lstrip("0")[:LONGEST]
    if not word.isascii():
        return WORD + _ARABIC_ARTICLE.sub("", word)[:LONGEST]
    from snowballstemmer import stemmer

    return WORD + (
        stemmer("english").stemWord(word[:LONGEST]) if word.isalpha() else word[:LONGEST]
    )


def _name(word: str) -> str:
    return NAME + word[:LONGEST]


def _of_chunk(chunk: str) -> tuple[str, ...]:
    """For what stands between two spaces. Most have been met before."""
    return (_remembered if len(chunk) <= LONGEST else _chunk_tokens)(chunk)


def _chunk_tokens(chunk: str) -> tuple[str, ...]:
    pieces = _PIECE.findall(_folded(chunk))
    found = [_word("".join(pieces))] if len(pieces) > 1 else []
    for piece in pieces:
        if _IS_UNSPACED(piece):
            found += [WORD + it for it in (*piece, *_pairs(piece))]
        else:
            found.append(_word(piece))
    return tuple(found)


_remembered = lru_cache(50_000)(_chunk_tokens)


def _pairs(letters: str) -> list[str]:
    return [letters[at : at + 2] for at in range(max(len(letters) - 1, 1))]


def _of_name(name: str) -> Iterator[str]:
    chunks = [found for chunk in _folded(name).split() if (found := _PIECE.findall(chunk))]
    yield from (_name("".join(chunk)) for chunk in chunks)
    pieces = [piece for chunk in chunks for piece in chunk]
    for start, piece in enumerate(pieces):
        yield _name(piece)
        for end in range(start + 2, min(start + MOST_JOINED, len(pieces)) + 1):
            yield _word("".join(pieces[start:end]))


def _of_numbers(text: str, fewest: int) -> Iterator[str]:
    for number in _NUMBER.findall(_folded(text)):
        # Two numbers may have only a space between them.
        whole = [part for part in number.split() if len(part) >= LOCAL_DIGITS]
        for digits in ("".join(filter(str.isdigit, part)) for part in (number, *whole)):
            if len(digits) >= fewest:
                yield _phone(digits)


def _phone(digits: str) -> str:
    significant = digits.lstrip("0") if len(digits) > LOCAL_DIGITS else digits
    return PHONE + significant[::-1][:NATIONAL_DIGITS]


def _as_phone(digits: str) -> list[Token]:
    if len(digits) < FEWEST_DIGITS:
        return []
    # It may have been stored without its area code.
    local = [Token(_phone(digits[-LOCAL_DIGITS:]))] if len(digits) > LOCAL_DIGITS else []
    return [Token(_phone(digits), is_start=True), *local]


def _as_piece(piece: str, is_whole: bool) -> Condition:
    if _IS_UNSPACED(piece):
        return _all(*(Token(WORD + pair) for pair in _pairs(piece)))
    return _any(
        Token(_word(piece)), Token(_name(piece), is_start=not (is_whole or piece.isdigit()))
    )


def _as_one(pieces: list[str]) -> list[Token]:
    """As if typed without punctuation or spaces."""
    joined = "".join(pieces)
    if len(pieces) == 1 and not _IS_UNSPACED(joined):
        return []
    return [Token(_word(joined)), Token(_name(joined), is_start=not joined.isdigit())]


def _all(*parts: Condition) -> Condition:
    return _group(True, parts)


def _any(*parts: Condition) -> Condition:
    return _group(False, parts)


def _group(every: bool, parts: Iterable[Condition]) -> Condition:
    flat = (it.parts if isinstance(it, Group) and it.every == every else [it] for it in parts)
    distinct = tuple(dict.fromkeys(part for some in flat for part in some))
    return distinct[0] if len(distinct) == 1 else Group(every, distinct)
