"""The menu. A page appears in it for exactly the people whom its view lets in."""

from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from django.http import HttpRequest
from django.urls import resolve, reverse

# Each section's pages, as (label, URL name). A section opens at the first one that is allowed.
MENU = {
    "Reports": [
        ("Overview", "reporting:overview"),
        ("Board report", "reporting:board"),
        ("Fairness of the service", "reporting:service"),
        ("Tiers", "reporting:tiers"),
        ("Fairness of suggestions", "reporting:fairness"),
        ("Trends", "reporting:trends"),
        ("Operations", "reporting:operations"),
    ],
    "Requests": [
        ("Queue", "desk:queue"),
        ("Add a request", "intake:add"),
        ("Check a name", "desk:name-search"),
        ("Import", "intake:imports"),
        ("De-identify", "intake:releases"),
        ("Guidance", "guidance:library"),
        ("On duty", "alerts:duty"),
    ],
    "Matters": [("My matters", "desk:matters")],
    "Annotate": [("Next text", "annotation:start"), ("My work", "annotation:mine")],
    "Labels": [
        ("Progress", "annotation:progress"),
        ("Disputed texts", "annotation:disputes"),
        ("Annotation settings", "annotation:settings"),
    ],
    "Models": [
        ("Versions", "learning:versions"),
        ("Train", "learning:train"),
        ("Retraining", "learning:retraining"),
    ],
    "Service": [
        ("People", "accounts:people"),
        ("Areas", "areas:list"),
        ("Groups", "intake:groups"),
        ("Public form", "intake:public-settings"),
        ("Eligibility", "desk:eligibility"),
        ("Questions", "desk:questions"),
        ("Time limits", "desk:limits"),
        ("Referrals", "desk:services"),
        ("Hand-off", "desk:hand-off"),
        ("Alerts", "alerts:settings"),
        ("Privacy", "privacy:settings"),
        ("Jobs", "jobs:list"),
        ("Audit trail", "accounts:audit"),
    ],
}


class Link(NamedTuple):
    label: str
    url: str
    current: bool = False


@cache
def sections(roles: frozenset[str]) -> dict[str, list[Link]]:
    """The sections, and the pages in each, that someone with these roles may open."""
    allowed: dict[str, list[Link]] = {}
    for section, pages in MENU.items():
        for label, name in pages:
            url = reverse(name)
            if roles & getattr(resolve(url).func, "roles", frozenset()):
                allowed.setdefault(section, []).append(Link(label, url))
    return allowed


def navigation(request: HttpRequest) -> dict[str, Any]:
    """The menu for this page. The current entry is the one with the longest start of its path."""
    menu = sections(getattr(getattr(request, "user", None), "roles", frozenset()))
    urls = [link.url for links in menu.values() for link in links]
    here = max(filter(request.path.startswith, urls), key=len, default=None)
    top, pages = [], []
    for section, links in menu.items():
        current = any(link.url == here for link in links)
        top.append(Link(section, links[0].url, current))
        if current and len(links) > 1:
            pages = [link._replace(current=link.url == here) for link in links]
    return {"menu": top, "submenu": pages, "demo": settings.DEMO}
