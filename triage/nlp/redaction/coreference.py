"""Working out which names in a story belong to the same person.

A name that could be either of two people is given to neither: merging two people misleads a
reader more than splitting one does.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from triage.nlp.redaction.english import TITLES
from triage.nlp.redaction.lexicon import given_names, usual_title
from triage.nlp.redaction.words import LONGEST_NAME, SpellingIndex, split

# Past this many people with one name, a shorter mention is too uncertain to look into.
_MAX_NAMESAKES = 20


@dataclass(frozen=True)
class _Name:
    title: str
    parts: tuple[str, ...]


@dataclass
class _Person:
    number: int
    title: str
    parts: tuple[str, ...]
    forms: set[str]


def identify(mentions: Sequence[str]) -> list[int]:
    """A number for each mention of a name, the same for mentions of the same person."""
    names = _respelled([_parse(mention) for mention in mentions])
    people = _People()
    numbers = {
        name: people.number(name) for name in sorted(dict.fromkeys(names), key=_fullest_first)
    }
    return [numbers[name] for name in names]


def _fullest_first(name: _Name) -> tuple[int, int, bool]:
    return -sum(len(part) > 1 for part in name.parts), -len("".join(name.parts)), not name.title


def _parse(mention: str) -> _Name:
    parts = [word.key.replace("'", "") for word in split(mention) if word.text[0].isalnum()]
    title = TITLES[parts.pop(0)] if len(parts) > 1 and parts[0] in TITLES else ""
    if len(parts) > 2 and all(len(part) == 1 for part in parts):
        parts = ["".join(parts)]
    return _Name(title, tuple(parts) or (mention,))


def _respelled(names: list[_Name]) -> list[_Name]:
    """The names with one spelling for each part, whatever typos the story holds."""
    surnames = {name.parts[-1] for name in names if len(name.parts) > 1 or name.title}
    seen, spelling = SpellingIndex(), dict[str, str]()
    parts = dict.fromkeys(part for name in names for part in name.parts)
    for part in sorted(parts, key=lambda part: part not in given_names()):
        alike = (other for other in seen.near(part) if _is_typo(part, other, other in surnames))
        spelling[part] = next(alike, part)
        seen.add(spelling[part])
    return [_Name(name.title, tuple(spelling[part] for part in name.parts)) for name in names]


def _is_typo(part: str, other: str, is_surname: bool) -> bool:
    """Whether spellings one slip apart are one name. Maria and Mario, Paul and Paula are two."""
    short, long = sorted((part, other), key=len)
    if len(long) < 4 or part[0] != other[0]:
        return False
    if long in (short + "s", short + "h", short + short[-1]):
        return True
    if is_surname:
        return len(long) > 4 or sorted(part) == sorted(other)
    changes_ending = long[:-1] in (short, short[:-1]) and long[-1] in "aeo"
    return not changes_ending and not {part, other} <= given_names()


class _People:
    """The people met so far, who must be introduced fullest name first."""

    def __init__(self) -> None:
        self._numbers = count(1)
        self._by_form: defaultdict[str, list[_Person]] = defaultdict(list)

    def number(self, name: _Name) -> int:
        lists = (self._by_form[form][:_MAX_NAMESAKES] for form in name.parts)
        known = {person.number: person for people in lists for person in people}.values()
        fitting = [person for person in known if _fits(name, person)]
        exact = [person for person in fitting if set(name.parts) <= set(person.parts)]
        candidates = exact or fitting
        if not candidates:
            return self._add(name)
        if len(candidates) > 1:
            return next(self._numbers)
        person = candidates[0]
        person.title = person.title or name.title
        return person.number

    def _add(self, name: _Name) -> int:
        title = name.title or (usual_title(name.parts[0]) if len(name.parts) > 1 else "")
        person = _Person(next(self._numbers), title, name.parts, _forms(name.parts))
        for form in person.forms:
            self._by_form[form].append(person)
        return person.number


def _forms(parts: tuple[str, ...]) -> set[str]:
    """The single words that a name may shrink to: "chris", "c", "christinelee", "clee"."""
    first, last = parts[0], parts[-1]
    forms = {*parts, *(first[:n] for n in range(3, min(len(first) - 2, LONGEST_NAME)))}
    if len(parts) > 1:
        forms |= {"".join(parts), first + last, last + first, first[0] + last}
        forms |= {part[0] for part in parts[:-1]}
    return forms


def _fits(name: _Name, person: _Person) -> bool:
    if name.title and person.title and name.title != person.title:
        return False
    return set(name.parts) <= person.forms
