"""Template filters and tags that every page can use."""

from urllib.parse import urlsplit

from django.http import HttpRequest
from django.template import Library
from django.urls import is_valid_path
from django.utils.safestring import SafeString

from triage.web import staleness

register = Library()


@register.filter
def percent(share: float | None) -> str:
    """A share from 0 to 1 as a whole percentage, or a dash where there is no figure."""
    return "–" if share is None or share != share else f"{share:.0%}"


@register.filter
def score(value: float | None, digits: int = 2) -> str:
    """A figure such as F1, or a dash where there is none."""
    return "–" if value is None or value != value else f"{value:.{digits}f}"


@register.filter
def duration(seconds: float) -> str:
    """A length of time, as roughly as an estimate deserves."""
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


@register.simple_tag
def seen(facts: staleness.Facts) -> SafeString:
    """The hidden field by which a form says what its page showed."""
    return staleness.hidden_field(staleness.seal(facts))


@register.filter
def came_from(request: HttpRequest) -> str:
    """The page of ours that the form was on, or else the start."""
    page = urlsplit(request.headers.get("Referer", ""))
    match = is_valid_path(page.path)
    return page._replace(scheme="", netloc="").geturl() if match else "/"
