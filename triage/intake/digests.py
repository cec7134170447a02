"""One-way digests that recognise an erased request when it comes back, and hold nothing of it.

Only someone who already has the whole story can test one. They use no key, so that they still
work after a restore on another machine. A past client has no story and a name can be guessed, so
that digest alone is keyed.

A mark is the digests by which something that arrives could be known, with spaces between them.
"""

import hashlib
import hmac
import re
import unicodedata
from collections.abc import Collection, Iterable

from django.db.models import Q

from triage.core.batches import batched
from triage.intake.models import DigestKey, Removal

# In letters. Two people do not write so long a story alike, whatever names stand beside it.
LONG = 160
# Anyone might write one as short as "I need help with a fine".
SHORT = 30
_TO_KEY = "!"
_NOT_A_LETTER = re.compile(r"[\W_]+")


def by_id(reference: str, text: str) -> str:
    """The very same request. A form or the API goes by this alone, so anyone can ask again."""
    return _exact(text, "id", reference)


def by_row(reference: str, text: str, client_name: str = "", other_party: str = "") -> str:
    """For a row of a file, whatever id it now has. `reference` is empty if it has none."""
    letters = _letters(text)
    story = _digest("story", letters)
    names = (client_name, other_party)
    # Earlier releases kept a digest of the names as they were typed.
    spellings = {names, tuple(" ".join(name.split()) for name in names)}
    found = [story, *(_exact(text, "names", *spelling) for spelling in sorted(spellings))]
    found += _named(story, [client_name], other_party)
    if reference and not (client_name or other_party) and len(letters) < SHORT:
        # Nothing but its id tells it from someone else's.
        found = [story]
    return " ".join([*found, *_same_id(reference, text, story)])


def by_words(text: str, client_name: str = "", other_party: str = "") -> str:
    """For a row that has no id."""
    return by_row("", text, client_name, other_party)


def erased(marks: Collection[str]) -> set[str]:
    """Those of the marks that belong to an erased request."""
    kept = _as_kept(digest for mark in marks for digest in mark.split())
    known: set[str] = set()
    for batch in batched(kept.values(), 450):
        found = Removal.objects.filter(
            Q(by_id__in=batch) | Q(by_words__in=batch), kind=Removal.Kind.ERASED
        )
        known.update(*found.values_list("by_id", "by_words"))
    return {mark for mark in marks if any(kept[digest] in known for digest in mark.split())}


def of_story(text: str) -> str:
    """The same whatever its case, spacing and punctuation. It is how a row's mark starts."""
    return _digest("story", _letters(text))


def to_keep(
    reference: str, text: str, names: Iterable[str], other_party: str, earlier: Iterable[str] = ()
) -> set[str]:
    """The digests that know this request again. `earlier` is `of_story` of its other wordings."""
    letters, names = _letters(text), list(names)
    story = _digest("story", letters)
    found = [story] if len(letters) >= LONG else []
    for wording in {story, *earlier}:
        found += _named(wording, names, other_party)
    return set(_as_kept([*found, *_same_id(reference, text, story)]).values())


def _same_id(reference: str, text: str, story: str) -> list[str]:
    if not reference:
        return []
    return [by_id(reference, text), _digest("story and id", story, reference)]


def _named(story: str, names: Iterable[str], other_party: str) -> list[str]:
    if story == _NO_STORY:
        # The other party tells one past client from their namesake.
        return [_TO_KEY + _digest("past", _name(name), _name(other_party)) for name in names]
    # With a story, the client's own name is enough.
    pairs = [(_name(name), "" if name else _name(other_party)) for name in names]
    return [_digest("story and name", story, *pair) for pair in pairs]


def _as_kept(digests: Iterable[str]) -> dict[str, str]:
    kept = {digest: digest for digest in digests}
    if guessable := [digest for digest in kept if digest.startswith(_TO_KEY)]:
        key = DigestKey.objects.get_or_create(pk=1)[0].key.encode()
        kept |= {it: hmac.digest(key, it.encode(), "sha256").hex() for it in guessable}
    return kept


def _letters(text: str) -> str:
    """Without case, accents, spaces or punctuation, unless nothing would be left."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold()) or text.strip()


def _name(name: str) -> str:
    """In any order, as "Lee, Kim" is Kim Lee."""
    return " ".join(sorted(map(_letters, re.findall(r"[^\s,-]+", name))))


def _exact(text: str, *parts: str) -> str:
    # A trip through a spreadsheet can change the spacing, and add a leading apostrophe.
    return _digest(*parts, " ".join(text.lstrip("' \t\r\n").split()))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


_NO_STORY = of_story("")
