"""The admins' pages about people, their links and how they sign in, and the page behind a link.

A link is shown once, in the answer to the POST.
"""

from base64 import b64encode
from collections.abc import Callable
from datetime import datetime

from allauth.account.utils import perform_login
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.timezone import localdate
from django.views.decorators.http import require_POST

from triage.accounts import audit, people
from triage.accounts.access import SignedInRequest, allow, public
from triage.accounts.forms import (
    FirmForm,
    FirstAdminForm,
    InviteForm,
    JoinForm,
    PeopleFilter,
    PersonForm,
    PolicyForm,
)
from triage.accounts.invitations import (
    MAX_PEOPLE,
    FirmInvitations,
    Invitation,
    deliver,
    find_link,
    invite_firm,
    issue_links,
    use_link,
)
from triage.accounts.models import AuditEvent, Link, Role, SignInPolicy, User
from triage.core.errors import Conflict
from triage.tables import csv_chunks
from triage.web.forms import form_page, posted, refusals
from triage.web.resending import shows_secret
from triage.web.responses import done, for_excel, refusal_as_message
from triage.web.staleness import (
    Facts,
    acts_on,
    facts_of,
    guard,
    guarded,
    require_unchanged,
    seen_by,
)


@allow(Role.ADMIN)
def people_list(request: SignedInRequest) -> HttpResponse:
    form = PeopleFilter(request.GET)
    found = _matching(**form.cleaned_data) if form.is_valid() else User.objects.none()
    found = found.select_related("link").order_by(Lower("name"), "pk")
    context = {
        "form": form,
        "page": Paginator(found, 50).get_page(request.GET.get("page")),
        "policy": SignInPolicy.load(),
        "now": timezone.now(),
    }
    return render(request, "accounts/people.html", context)


def _matching(q: str, role: str, status: str) -> QuerySet[User]:
    joined = User.objects.joined()
    found = {
        "": User.objects.all(),
        "joined": joined,
        "invited": User.objects.filter(is_active=True).exclude(pk__in=joined),
        "inactive": User.objects.filter(is_active=False),
    }[status]
    for word in q.split():
        found = found.filter(
            Q(name__icontains=word) | Q(email__icontains=word) | Q(firm__icontains=word)
        )
    return found.filter(**{f"is_{role}": True}) if role else found


@allow(Role.ADMIN)
@guarded
def person(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(User, pk=pk)
    # The form writes into its instance even when it is invalid, so it gets one of its own.
    form = guard(PersonForm(request.POST or None, instance=User.objects.get(pk=pk)))
    if form.is_valid():
        with refusals(form, "roles"):
            with transaction.atomic():
                people.change_roles(form.instance, form.cleaned_data["roles"], request.user)
                specialities = form.cleaned_data["specialities"]
                people.save_details(form.instance, form.changed_data, specialities, request.user)
            messages.success(request, f"{form.instance} is saved.")
            return _onward(request, "accounts:people")
    history = AuditEvent.objects.filter(about=stored).select_related("user").order_by("-pk")[:10]
    context = {"form": form, "person": stored, "history": history, "now": timezone.now()}
    return render(request, "accounts/person.html", context | {"facts": _signing_in(request, pk)})


def _signing_in(request: HttpRequest, pk: int) -> Facts:
    person, link = get_object_or_404(User, pk=pk), Link.objects.filter(user=pk).first()
    factors = person.authenticator_set.filter(type="totp")  # type: ignore[attr-defined]
    since = factors.values_list("created_at", flat=True).first()
    return facts_of(person, "email") | {
        "Roles": ", ".join(person.role_names),
        "May sign in": "Yes" if person.is_active else "No",
        "Second factor": f"Set up at {_moment(since)}" if since else "Off",
        "Their link": f"Works until {_moment(link.expires_at)}" if link else "None",
    }


def _moment(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%H:%M:%S on %d %B %Y}"


def _onward(request: SignedInRequest, target: str | User) -> HttpResponse:
    """Admins may have just taken their own access away."""
    still_admin = User.objects.filter(pk=request.user.pk, is_admin=True, is_active=True).exists()
    return redirect(target if still_admin else "home")


def _action(change: Callable[[User, User], None], said: str) -> Callable[..., HttpResponse]:
    @allow(Role.ADMIN)
    @require_POST
    @acts_on(_signing_in)
    def view(request: SignedInRequest, pk: int) -> HttpResponse:
        subject = get_object_or_404(User, pk=pk)
        with refusal_as_message(request):
            change(subject, request.user)
            messages.success(request, said.format(subject))
        return _onward(request, subject)

    return view


deactivate = _action(people.deactivate, "{} can no longer sign in.")
reactivate = _action(people.reactivate, "{} may sign in.")
reset_second_factor = _action(
    people.reset_second_factor, "{} is signed out, and can now set up a new second factor."
)


@allow(Role.ADMIN)
@guarded
def policy(request: SignedInRequest) -> HttpResponse:
    form = guard(PolicyForm(posted(request), instance=SignInPolicy.load()))
    required = form.is_valid() and form.instance.second_factor_required
    if required and not request.user.has_second_factor:
        # Going first shows that an admin will still be able to get in.
        form.add_error(None, "Set up your own second factor first.")
    if form.is_valid():
        outcome = "required" if required else "optional"
        if form.has_changed():
            with transaction.atomic():
                form.save()
                audit.record(request.user, audit.Action.CHANGED, f"Second factor made {outcome}")
        return done(request, f"A second factor is {outcome}.", "accounts:people")
    without = User.objects.filter(is_active=True).exclude(authenticator__type="totp")
    context = {
        "form": form,
        "without": without.count(),
        "token_owners": without.filter(tokens__isnull=False).distinct(),
    }
    return render(request, "accounts/policy.html", context)


@allow(Role.ADMIN)
def invite(request: SignedInRequest) -> HttpResponse:
    form = InviteForm(request.POST or None)
    if form.is_valid():
        form.instance.set_roles(form.cleaned_data["roles"])
        with refusals(form, "email"):
            with transaction.atomic():
                people.add_people([form.instance], request.user)
                [invitation] = issue_links([form.instance], request.user)
            return _show_link(request, invitation)
    return form_page(request, form, "Invite a person", submit="Make their link")


@allow(Role.ADMIN)
@require_POST
def new_link(request: SignedInRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    with refusal_as_message(request):
        # Not `acts_on`, which would keep the database locked while the link is e-mailed.
        with transaction.atomic():
            User.objects.select_for_update(no_key=True).get(pk=pk)
            require_unchanged(seen_by(request), _signing_in(request, pk))
            [invitation] = issue_links([person], request.user)
        return _show_link(request, invitation)
    return redirect(person)


def _show_link(request: SignedInRequest, invitation: Invitation) -> HttpResponse:
    deliver([invitation], request.build_absolute_uri("/"))
    context = {"invitation": invitation, "mail_is_on": bool(settings.EMAIL_HOST)}
    return shows_secret(render(request, "accounts/link.html", context))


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
        "download": b64encode(b"".join(for_excel([table.encode()]))).decode(),
    }
    return shows_secret(render(request, "accounts/firm_links.html", context))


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
