"""The admins' pages about people and how they sign in."""

from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from triage.accounts import audit, people
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.forms import PeopleFilter, PersonForm, PolicyForm
from triage.accounts.models import AuditEvent, Role, SignInPolicy, User
from triage.web.forms import posted, refusals
from triage.web.responses import done, refusal_as_message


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
def person(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(User, pk=pk)
    # The form writes into its instance even when it is invalid, so it gets one of its own.
    form = PersonForm(request.POST or None, instance=User.objects.get(pk=pk))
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
    return render(request, "accounts/person.html", context)


def _onward(request: SignedInRequest, target: str | User) -> HttpResponse:
    """Admins may have just taken their own access away."""
    still_admin = User.objects.filter(pk=request.user.pk, is_admin=True, is_active=True).exists()
    return redirect(target if still_admin else "home")


def _action(change: Callable[[User, User], None], said: str) -> Callable[..., HttpResponse]:
    @allow(Role.ADMIN)
    @require_POST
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
def policy(request: SignedInRequest) -> HttpResponse:
    form = PolicyForm(posted(request), instance=SignInPolicy.load())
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
