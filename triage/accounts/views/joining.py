"""The page behind a one-time link."""

from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from triage.accounts.access import public
from triage.accounts.forms import FirstAdminForm, JoinForm
from triage.accounts.invitations import find_link, use_link
from triage.core.errors import Conflict


@public
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link uses nothing up, because mail scanners and chat previews open links."""
    link = find_link(secret)
    if link is None:
        return _dead(request)
    returning = bool(link.user and link.user.has_password)
    form = (JoinForm if link.user else FirstAdminForm)(request.POST or None, instance=link.user)
    if not form.is_valid():
        context = {"form": form, "person": link.user, "returning": returning}
        return render(request, "accounts/join.html", context)
    try:
        use_link(link, form.instance)
    except Conflict:
        return _dead(request)
    logout(request)
    # This asks for the second factor of anyone who has one.
    response: HttpResponse = perform_login(request, form.instance)
    return response


def _dead(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)
