"""The page on which staff go on and off duty, and the admins' settings."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac
from django.views.decorators.http import require_POST

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.alerts import delivery, duty
from triage.alerts.digests import MAX_LINKS
from triage.alerts.forms import SettingsForm
from triage.alerts.models import AlertSettings
from triage.web.forms import posted
from triage.web.responses import done, refusal_as_message
from triage.web.staleness import guard, guarded


def _status() -> dict[str, Any]:
    saved = AlertSettings.load()
    return {
        "troubles": delivery.troubles(),
        "routes": delivery.routes(),
        "mail_is_on": bool(settings.EMAIL_HOST),
        "webhook_host": urlsplit(saved.webhook_url).hostname,
        "repeat_minutes": saved.repeat_minutes,
    }


def _webhook(saved: AlertSettings) -> str:
    """Its address and secret are never shown, so a digest stands for them."""
    digest = salted_hmac("webhook", saved.webhook_url + saved.webhook_secret).hexdigest()[:6]
    return saved.webhook_url and f"At {urlsplit(saved.webhook_url).hostname} ({digest})"


@allow(Role.INTAKE, Role.ADMIN)
def duty_page(request: SignedInRequest) -> HttpResponse:
    people = list(duty.on_duty())
    context = {
        "people": people,
        "is_on_duty": request.user in people,
        "staff_are_told": any(person.is_intake for person in duty.people_to_tell()),
    }
    return render(request, "alerts/duty.html", context | _status())


@allow(Role.INTAKE)
@require_POST
def set_duty(request: SignedInRequest, on: bool) -> HttpResponse:
    duty.set_duty(request.user, on)
    return done(request, f"You are {'on' if on else 'off'} duty.", "alerts:duty")


@allow(Role.ADMIN)
@guarded
def settings_page(request: SignedInRequest) -> HttpResponse:
    form = SettingsForm(posted(request))
    guard(form, also={"Webhook": _webhook(form.instance)})
    if form.is_valid():
        form.apply(request.user)
        return done(request, "Saved.", "alerts:settings")
    context = {"form": form, "max_links": MAX_LINKS, "has_public_url": bool(settings.PUBLIC_URL)}
    return render(request, "alerts/settings.html", context | _status())


@allow(Role.ADMIN)
@require_POST
def send_test(request: SignedInRequest) -> HttpResponse:
    with refusal_as_message(request):
        failures = delivery.send_test(request.user)
        if any(failures):
            reached = f"{failures.count('')} of {len(failures)}"
            messages.error(request, f"The test reached {reached}. The reasons are below.")
        else:
            messages.success(request, "The test was sent. Check that it has arrived.")
    return redirect("alerts:settings")
