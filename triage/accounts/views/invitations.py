"""The admins' pages that hand out one-time links, and the page behind a link.

A link is shown once, in the answer to the POST.
"""

from base64 import b64encode

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib.auth import logout
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.timezone import localdate
from django.views.decorators.http import require_POST

from triage.accounts.access import SignedInRequest, allow, public
from triage.accounts.firms import MAX_PEOPLE, FirmInvitations, invite_firm
from triage.accounts.forms import FirmForm, FirstAdminForm, InviteForm, JoinForm
from triage.accounts.invitations import Invitation, deliver, find_link, issue_links, use_link
from triage.accounts.models import Role, User
from triage.accounts.people import add_people
from triage.core.errors import Conflict
from triage.tables import csv_chunks
from triage.web.forms import form_page, refusals
from triage.web.responses import refusal_as_message


@allow(Role.ADMIN)
def invite(request: SignedInRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        form.instance.set_roles(form.cleaned_data["roles"])
        with refusals(form, "email"):
            with transaction.atomic():
                add_people([form.instance], request.user)
                [invitation] = issue_links([form.instance], request.user)
            return _show_link(request, invitation)
    return form_page(request, form, "Invite a person", submit="Make their link")


@allow(Role.ADMIN)
@require_POST
def new_link(request: SignedInRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    with refusal_as_message(request):
        [invitation] = issue_links([person], request.user)
        return _show_link(request, invitation)
    return redirect(person)


def _show_link(request: SignedInRequest, invitation: Invitation) -> HttpResponse:
    deliver([invitation], request.build_absolute_uri("/"))
    context = {"invitation": invitation, "mail_is_on": bool(settings.EMAIL_HOST)}
    return render(request, "accounts/link.html", context)


@allow(Role.ADMIN)
def firm(request: SignedInRequest) -> HttpResponse:
    form = FirmForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with form.on_disk() as (path, name):
            invited = invite_firm(path, name, form.cleaned_data["firm"], request.user)
            return _show_links(request, invited)
    context = {"form": form, "roles": Role.values, "limit": MAX_PEOPLE}
    return render(request, "accounts/firm.html", context)


def _show_links(request: SignedInRequest, invited: FirmInvitations) -> HttpResponse:
    invitations = invited.invitations
    deliver(invitations, request.build_absolute_uri("/"))
    rows = (
        [each.person.email, each.person.name, each.url, localdate(each.expires_at), each.emailed]
        for each in invitations
    )
    table = "".join(csv_chunks(["email", "name", "link", "expires", "emailed"], rows))
    context = {
        **invited._asdict(),
        "emailed": sum(each.emailed for each in invitations),
        "mail_is_on": bool(settings.EMAIL_HOST),
        # The page itself carries the file, since the links are kept nowhere else.
        "download": b64encode(table.encode("utf-8-sig")).decode(),
    }
    return render(request, "accounts/firm_links.html", context)


@public
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link uses nothing up, because mail scanners and chat previews open links."""
    link = find_link(secret)
    if link is None:
        return _dead_link(request)
    returning = bool(link.user and link.user.has_password)
    form = (JoinForm if link.user else FirstAdminForm)(request.POST or None, instance=link.user)
    if not form.is_valid():
        context = {"form": form, "person": link.user, "returning": returning}
        return render(request, "accounts/join.html", context)
    try:
        use_link(link, form.instance)
    except Conflict:
        return _dead_link(request)
    logout(request)
    # This asks for the second factor of anyone who has one.
    response: HttpResponse = perform_login(request, form.instance)
    return response


def _dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)
