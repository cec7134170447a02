"""The public form, and its settings.

Whatever stops a request from being stored, the person gets their words back.
"""

import logging
import re
import secrets
from typing import Any

from django import forms
from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow, public
from triage.accounts.models import Role
from triage.core.errors import Conflict
from triage.intake import floods
from triage.intake.arrival import receive
from triage.intake.models import PublicForm, Request
from triage.intake.public_form import AskForm
from triage.intake.receipts import Receipt
from triage.web.forms import posted
from triage.web.responses import done

logger = logging.getLogger(__name__)

CLOSED = "This form closed while you were writing. Copy your words, and contact us another way."
BUSY = (
    "A lot of requests have come from this internet connection. Keep this page open and try "
    "again in a while, or use another connection, such as mobile data."
)
BROKEN = "Something went wrong at our end. Keep this page open, and try again in a minute."
CONFIRM = "Please check that this is what you want to tell us, then send it."


MAX_QUESTIONS = 20
MAX_CHOICE_LENGTH = 200
_PHONE = re.compile(r"[+(]*\d[\d ()-]+")


# The form acts for no account, so a CSRF token would guard nothing. It would only leave a cookie
# on the person's device, and fail for those who block or clear cookies.
@public
@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def ask(request: HttpRequest) -> HttpResponse:
    service, sent = PublicForm(), _tidied(request.POST) if request.method == "POST" else None
    try:
        service = PublicForm.load()
        return _take(request, service, sent) if sent else _show(request, service)
    except DatabaseError:
        logger.exception("The public form could not reach the database.")
        return _hold(service, sent, BROKEN, 503) if sent else public_page("closed", service, 503)


def _show(request: HttpRequest, service: PublicForm) -> HttpResponse:
    if not service.is_open:
        return public_page("closed", service, 404)
    return public_page("form", service, form=AskForm(service))


def _take(request: HttpRequest, service: PublicForm, sent: QueryDict) -> HttpResponse:
    receipt = Receipt.of(sent)
    sent_page = HttpResponseRedirect(receipt.url, status=303)
    if Request.objects.filter(reference=receipt.reference).exists():
        return sent_page
    if not service.is_open:
        return _hold(service, sent, CLOSED, 403)
    # Another site could otherwise send requests from each of its visitors' addresses.
    if request.headers.get("Sec-Fetch-Site") == "cross-site":
        return _hold(service, sent, CONFIRM, 200)
    form = AskForm(service, sent)
    if not form.is_valid():
        return public_page("form", service, form=form)
    if (load := floods.count(request)) is floods.Load.OVER_CAP:
        return _hold(service, sent, BUSY, 429)
    fields = form.for_arrival()
    fields["set_aside"] = load is floods.Load.OVER_LIMIT
    try:
        receive(by=None, source=Request.Source.PUBLIC, reference=receipt.reference, **fields)
    except Conflict:
        sent["key"] = secrets.token_urlsafe()
        return _hold(service, sent, CONFIRM, 200)
    return sent_page


def _tidied(posted: QueryDict) -> QueryDict:
    """Nobody can see a NUL in what they pasted, so nobody is asked to take it out."""
    sent = QueryDict(mutable=True)
    for name, values in posted.lists():
        sent.setlist(name, [value.replace("\0", "") for value in values])
    if not sent.get("key"):
        sent["key"] = secrets.token_urlsafe()
    return sent


def _hold(service: PublicForm, sent: QueryDict, reason: str, status: int) -> HttpResponse:
    """Show the story back, with every other answer ready to send again. It needs no database."""
    rest = [(name, value) for name, values in sent.lists() if name != "text" for value in values]
    return public_page("held", service, status, reason=reason, text=sent.get("text", ""), rest=rest)


def public_page(name: str, service: PublicForm, status: int = 200, **context: Any) -> HttpResponse:
    # Without the request, so that no session is read and no staff menu is shown.
    context |= {"service": service, "demo": settings.DEMO}
    return HttpResponse(render_to_string(f"intake/ask/{name}.html", context), status=status)


class SettingsForm(forms.ModelForm):
    class Meta:
        model = PublicForm
        fields = (
            "is_open",
            "service_name",
            "reach_us",
            "questions",
            "next_steps",
            "crisis_contacts",
            "exit_url",
        )
        widgets = {
            "questions": forms.Textarea({"rows": 5}),
            "next_steps": forms.Textarea({"rows": 3}),
            "crisis_contacts": forms.Textarea({"rows": 7}),
        }

    def clean_questions(self) -> str:
        service = PublicForm(questions=self.cleaned_data["questions"])
        questions = [question for question, _ in service.asked]
        if len(questions) > MAX_QUESTIONS:
            raise forms.ValidationError(f"Ask at most {MAX_QUESTIONS} questions.")
        if len(set(questions)) < len(questions):
            raise forms.ValidationError("A question is there twice.")
        if any(len(choice) > MAX_CHOICE_LENGTH for _, row in service.asked for choice in row):
            raise forms.ValidationError(f"Keep each choice to {MAX_CHOICE_LENGTH} characters.")
        return service.questions

    def clean_crisis_contacts(self) -> str:
        service = PublicForm(crisis_contacts=self.cleaned_data["crisis_contacts"])
        for name, numbers in service.helplines or [("Who it is", [])]:
            if not numbers or not all(map(_PHONE.fullmatch, numbers)):
                raise forms.ValidationError(f"After “{name}”, put | and then only a phone number.")
        return service.crisis_contacts

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("is_open") and self.cleaned_data.get("service_name") == "":
            self.add_error("service_name", "People need to know whom they are writing to.")


@allow(Role.ADMIN)
def edit_settings(request: SignedInRequest) -> HttpResponse:
    service = PublicForm.load()
    was_open = service.is_open
    form = SettingsForm(posted(request), instance=service)
    if form.is_valid():
        form.save()
        state = "open" if service.is_open else "closed"
        audit.record(request.user, audit.Action.CHANGED, f"Saved the public form, {state}")
        return done(request, f"Saved. The form is {state}.", "intake:public-settings")
    path = reverse("intake:ask")
    address = (
        settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    )
    context = {"title": "Public form", "form": form, "address": address, "is_open": was_open}
    return render(request, "intake/public_settings.html", context)
