"""The demo's people, and links that sign in as each. Outside the demo the links do nothing."""

from django.conf import settings
from django.contrib.auth import login
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from triage.accounts.access import public
from triage.accounts.models import Role, User

_signer = signing.Signer(salt="demo sign-in", sep=".")
# Only someone with a password can own a request. This one is no hash, so nothing matches it.
_NO_HASH = "by link only"


def person(role: str) -> User:
    fields = {"name": f"Demo {role}", "is_active": True, f"is_{role}": True, "password": _NO_HASH}
    return User.objects.update_or_create(email=f"{role}@example.org", defaults=fields)[0]


def links() -> dict[str, str]:
    return {
        f"Sign in as {role}": reverse("demo-sign-in", args=[_signer.sign(role)])
        for role in Role.values
    }


@public
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    try:
        role = _signer.unsign(token)
    except signing.BadSignature:
        raise Http404 from None
    login(request, person(role))
    return redirect("home")
