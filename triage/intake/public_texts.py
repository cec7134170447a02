"""Everything that the public can read, and how far each language has been checked."""

from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b

from django.db import Error as DatabaseError
from django.utils import timezone

from triage.areas.models import Area, default_areas
from triage.intake.catalogues import ENGLISH, TRANSLATED, shipped
from triage.intake.models import Group, PublicForm, PublicLanguage
from triage.intake.models.requests import DEFAULT_GROUPS
from triage.intake.public_languages import TEXTS, register_texts

OWN_WORDS = "The pages' own words"
# A service that writes one of these, as the demo does, finds it translated already.
COMMON = (
    "Yes",
    "No",
    "Not sure",
    "What is your postcode?",
    "Do you have a concession or health care card?",
    "Do you already have a lawyer for this problem?",
    "A person will read your request, usually within two working days.",
    "You can visit our front desk on weekdays, from 9 am to 5 pm.",
)


def _groups() -> list[str]:
    return list(Group.objects.filter(retired=False, approved=True).values_list("name", flat=True))


def _areas() -> list[str]:
    names = Area.objects.current().values_list("plain_name", "name")
    return [everyday or name for everyday, name in names]


register_texts("Crisis contacts, your service and your questions", lambda: PublicForm.load().texts)
register_texts("Groups", _groups)
register_texts("Areas", _areas)


def shipped_data() -> list[str]:
    """What the catalogues translate in case a service's database holds it."""
    areas = [area["plain_name"] for area in default_areas()]
    return [*filter(None, PublicForm().texts), *COMMON, *DEFAULT_GROUPS, *areas]


def english_texts() -> dict[str, str]:
    """Each text once, with its heading."""
    data = set(shipped_data())
    headings = {text: OWN_WORDS for text in shipped(TRANSLATED[0]) if text not in data}
    for heading, texts in TEXTS.items():
        for text in filter(None, texts()):
            headings.setdefault(text.replace("\r\n", "\n"), heading)
    return headings


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(), digest_size=6).hexdigest()


@dataclass(frozen=True)
class Text:
    heading: str
    english: str
    # What the public reads. Empty if they read the English.
    translation: str
    corrected: bool
    # Whether a person wrote it, or has seen it since it last changed.
    checked: bool


def texts_in(language: PublicLanguage, english: dict[str, str] | None = None) -> list[Text]:
    seen, texts = set(language.checked), []
    for text, heading in (english or english_texts()).items():
        own = language.corrections.get(text, "")
        translation = own or shipped(language.code).get(text, "")
        checked = bool(own) or digest(text, translation) in seen
        texts.append(Text(heading, text, translation, bool(own), checked))
    return texts


def correct(language: PublicLanguage, translations: dict[str, str]) -> None:
    """An empty translation goes back to the one that is supplied."""
    for english, translation in translations.items():
        language.corrections[english] = translation
        if translation in ("", shipped(language.code).get(english)):
            del language.corrections[english]
    language.save()


def mark_checked(language: PublicLanguage, checked: bool) -> None:
    texts = texts_in(language) if checked else []
    language.checked = [digest(text.english, text.translation) for text in texts]
    language.checked_on = timezone.localdate() if checked else None
    language.save()


def standing(language: PublicLanguage) -> str:
    """One of `unchecked`, `checked`, and `changed` since it was checked."""
    if language.code == ENGLISH:
        return "checked"
    if language.checked_on:
        with suppress(DatabaseError):
            return "checked" if all(it.checked for it in texts_in(language)) else "changed"
    return "unchecked"
