"""The admins' page for the webhook that hands matters to a case management system."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.desk import hand_off
from triage.desk.models import Delivery, HandOffSettings
from triage.web.confirmation import ask_first
from triage.web.forms import posted, refusals
from triage.web.resending import shows_secret
from triage.web.responses import done, refusal_as_message
from triage.web.staleness import Stale, acts_on, guarded, require_unchanged, seen_by

MOST_LISTED = 100


class AddressForm(forms.Form):
    address = forms.CharField(
        label="Webhook address",
        max_length=2000,
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
        help_text="It starts with https://. It is sent names, stories and contact details.",
    )


@allow(Role.ADMIN)
@guarded
def settings_page(request: SignedInRequest) -> HttpResponse:
    form = AddressForm(posted(request))
    if form.is_valid():
        try:
            require_unchanged(seen_by(request), hand_off.facts())
        except Stale as stale:
            form.add_error(None, forms.ValidationError(stale.lines))
            return _page(request, form, status=409)
        with refusals(form, "address"):
            return _saved(request, hand_off.configure(request.user, form.cleaned_data["address"]))
    return _page(request, form)


def _saved(request: SignedInRequest, secret: str) -> HttpResponse:
    if not secret:
        return done(request, "Saved. The secret is unchanged.", "desk:hand-off")
    return shows_secret(render(request, "desk/hand_off_secret.html", {"secret": secret}))


def _page(request: SignedInRequest, form: AddressForm, status: int = 200) -> HttpResponse:
    failing = Delivery.objects.failing()
    listed = failing.order_by("created_at")[:MOST_LISTED]
    context = {
        "form": form,
        "facts": hand_off.facts(),
        "host": urlsplit(HandOffSettings.load().url).hostname,
        "failing": listed.values("pk", "created_at", "failure", "due_at"),
        "failing_count": failing.count(),
        "last_sent": Delivery.objects.aggregate(at=Max("sent_at"))["at"],
    }
    return render(request, "desk/hand_off.html", context, status=status)


@allow(Role.ADMIN)
@require_POST
@acts_on(lambda request: hand_off.facts())
def renew(request: SignedInRequest) -> HttpResponse:
    loss = "Your system will refuse every matter until it has the new secret."
    if question := ask_first(request, "Make a new secret?", loss, "Make a new secret"):
        return question
    with refusal_as_message(request):
        return _saved(request, hand_off.configure(request.user, "", renew=True))
    return redirect("desk:hand-off")


@allow(Role.ADMIN)
@require_POST
@acts_on(lambda request: hand_off.facts())
def remove(request: SignedInRequest) -> HttpResponse:
    loss = "Its address and secret are forgotten, and matters that are unsent will never be sent."
    if question := ask_first(request, "Remove the webhook?", loss, "Remove it"):
        return question
    hand_off.remove(request.user)
    return done(request, "The webhook is removed.", "desk:hand-off")


@allow(Role.ADMIN)
@require_POST
def send_test(request: SignedInRequest) -> HttpResponse:
    with refusal_as_message(request):
        hand_off.send_test(request.user)
        messages.success(request, "Your system took the test.")
    return redirect("desk:hand-off")


@allow(Role.ADMIN)
@require_POST
def send_again(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    failing = Delivery.objects.failing()
    count = hand_off.send_again(failing if pk is None else failing.filter(pk=pk), request.user)
    sent = f"{count:,} matter{pluralize(count)} will be sent again in a few seconds."
    return done(request, sent if count else "There was nothing left to send.", "desk:hand-off")
