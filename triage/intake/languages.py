"""Languages as staff see them."""

from functools import cache

from triage.nlp.language import Language
from triage.tables import fold


@cache
def names() -> dict[str, str]:
    """The English name of each ISO 639-1 code, in the order of the names."""
    from babel import Locale

    known = ((code, name) for code, name in Locale("en").languages.items() if len(code) == 2)
    return dict(sorted(known, key=lambda pair: pair[1]))


def stored_form(typed: str) -> str:
    """A preferred language as it is kept: its code, or else its name as typed, such as Auslan."""
    name = " ".join(typed.split())
    return _codes().get(fold(name), name)


@cache
def _codes() -> dict[str, str]:
    return {fold(it): code for code, name in names().items() for it in (code, name)}


def name_of(preferred: str) -> str:
    return names().get(preferred, preferred)


def describe(code: str | None, other: str | None, foreign: bool) -> str:
    """Such as "Vietnamese" or "English and Spanish". Empty if there is nothing to say."""
    if not foreign:
        return "English" if code == "en" else ""
    first = names().get(code or "", "An unknown language")
    if other or code == "en":
        return f"{first} and {names().get(other or '', 'an unknown language')}"
    return first


def redaction_warning(language: Language) -> str:
    """Empty for a story that is wholly in English."""
    if not language.foreign:
        return ""
    return (
        "De-identification cannot be trusted for this story, since it works only in English. "
        "Someone who reads the story's language must check every word."
    )
