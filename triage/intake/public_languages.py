"""The language of a public page. It travels in the address, as `?lang=`, and nowhere else.

The software's own words are marked for gettext, with no markup and no plurals inside a message.
Words that are data, such as an admin's question, go through `wording` or `worded`. Templates get
`worded` and `with_language` as filters by `{% load public_languages %}`.
"""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.core.cache import caches
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import trans_real

from triage.intake.catalogues import ENGLISH, NAMES, inert, placeholders, shipped
from triage.intake.models import PublicLanguage

View = Callable[..., HttpResponse]
Texts = Callable[[], Iterable[str]]

PARAMETER = "lang"
_LAST_READ = "public-languages"
# What admins can translate besides the software's own words, by the heading that they see.
TEXTS: dict[str, Texts] = {}


@dataclass(frozen=True)
class Visit:
    """The public page that is being drawn."""

    language: PublicLanguage
    offered: list[PublicLanguage]
    address: str
    named: bool


_visit: ContextVar[Visit | None] = ContextVar("visit", default=None)


def register_texts(heading: str, texts: Texts) -> None:
    """Let admins translate what `texts()` gives. Mark any that is shipped with `gettext_noop`."""
    TEXTS[heading] = texts


def in_their_language(view: View) -> View:
    """Answer in the offered language that the address names, or else that the browser prefers.

    Whatever the view stores, logs or sends to staff belongs inside `in_english()`.
    """

    @wraps(view)
    def translated(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponse:
        visit = _visit_by(request)
        code = visit.language.code
        token = _visit.set(visit)
        try:
            with in_english() if code == ENGLISH else _with_corrections(code):
                return view(request, *arguments, **named)
        finally:
            _visit.reset(token)

    return translated


def in_english() -> translation.override:
    """A context manager or decorator. Otherwise even a month's name would be translated."""
    return translation.override(settings.LANGUAGE_CODE)


def current_visit() -> Visit:
    return _visit.get() or Visit(PublicLanguage(ENGLISH), [], "", named=False)


def with_language(url: str, code: str | None = None) -> str:
    """The address, in the language of this page unless another is given."""
    visit = current_visit()
    if not code and not visit.named and visit.language.code == ENGLISH:
        return url
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query, True) if pair[0] != PARAMETER]
    query.append((PARAMETER, code or visit.language.code))
    return parts._replace(query=urlencode(query, safe=":")).geturl()


def wording(text: str) -> str:
    """Data in the page's language, as plain text. It stays English if nobody has translated it."""
    return _translation_of(text) or text


def worded(text: str) -> SafeString:
    """`wording` as HTML, fit for a label. English among another language is marked as such."""
    translated = _translation_of(text)
    if translated is None and text:
        return format_html('<span lang="en" dir="ltr">{}</span>', text)
    return escape(translated or "")


def _translation_of(text: str) -> str | None:
    language, text = current_visit().language, str(text)
    if translation.get_language() != language.code:
        return text
    english = text.replace("\r\n", "\n")
    return language.corrections.get(english) or shipped(language.code).get(english) or None


def all_languages() -> dict[str, PublicLanguage]:
    stored = PublicLanguage.objects.in_bulk()
    return {code: stored.get(code) or PublicLanguage(code) for code in NAMES}


def _visit_by(request: HttpRequest) -> Visit:
    try:
        languages = all_languages()
        caches["process"].set(_LAST_READ, languages, timeout=None)
    except DatabaseError:
        # The view meets the same outage, and must still give people their words back.
        untouched = {code: PublicLanguage(code) for code in NAMES}
        languages = caches["process"].get(_LAST_READ, untouched)
    offered = [language for language in languages.values() if language.offered]
    named = request.GET.get(PARAMETER, "").lower()
    accepted = trans_real.parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    wanted = [named] if named else [tag for tag, weight in accepted if weight]
    matches = (it for tag in wanted for it in offered if iso_code(it.code) == iso_code(tag))
    return Visit(next(matches, languages[ENGLISH]), offered, request.get_full_path(), bool(named))


def iso_code(tag: str) -> str:
    """Such as "zh" for "zh-hans"."""
    return tag.partition("-")[0]


class _Corrected(trans_real.DjangoTranslation):
    """Django's catalogues, under the corrections that were read for this very page."""

    def gettext(self, message: str) -> str:
        language = current_visit().language
        own = language.corrections.get(message) if language.code == self.language() else None
        if own and placeholders(own) == placeholders(message):
            return inert(own)
        return super().gettext(message)


def _with_corrections(code: str) -> translation.override:
    # Django has no setting for the class of its catalogues.
    loaded = trans_real._translations  # type: ignore[attr-defined]
    if not isinstance(loaded.get(code), _Corrected):
        loaded[code] = _Corrected(code)
    return translation.override(code)
