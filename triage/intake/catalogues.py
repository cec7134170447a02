"""The translations that come with the software, and the rules that any translation must obey."""

import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils.translation import to_locale

ENGLISH = "en"
# Each language in its own name.
NAMES = {
    ENGLISH: "English",
    "ar": "العربية",
    "zh-hans": "简体中文",
    "vi": "Tiếng Việt",
    "es": "Español",
    "hi": "हिन्दी",
    "fa": "فارسی",
    "el": "Ελληνικά",
    "tr": "Türkçe",
}
TRANSLATED = [code for code in NAMES if code != ENGLISH]

_PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|\{\w+\}")
_LOOKALIKES = {"<": "＜", ">": "＞", '"': "”", "%": "％", "{": "｛", "}": "｝"}
_SYNTAX = re.compile(f"{_PLACEHOLDER.pattern}|[{''.join(_LOOKALIKES)}]")


def path_of(code: str, suffix: str) -> Path:
    return Path(settings.LOCALE_PATHS[0], to_locale(code), "LC_MESSAGES", f"django.{suffix}")


@cache
def shipped(code: str) -> dict[str, str]:
    """By the English. Django's own catalogues are left out: they take "Order" to mean sorting."""
    from babel.messages.pofile import read_po

    with path_of(code, "po").open("rb") as file:
        return {str(it.id): str(it.string) for it in read_po(file) if it.id}


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text))


def inert(translation: str) -> str:
    """Django neither escapes a template's messages nor expects a stray % in one."""
    return _SYNTAX.sub(lambda found: _LOOKALIKES.get(found[0], found[0]), translation)
