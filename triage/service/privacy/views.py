from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.models import SUBMITTED, Annotation
from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Refused
from triage.intake import release
from triage.intake.models import Request
from triage.learning.models import Prediction
from triage.service.privacy import erasure, ledger, personal_data
from triage.service.privacy.models import FINISHED, Retention, Sweep
from triage.web.forms import posted
from triage.web.responses import as_file, done

RetentionForm = forms.modelform_factory(Retention, fields=["days"])


class EraseForm(forms.Form):
    sure = forms.BooleanField(
        label="I understand that this cannot be undone",
        error_messages={"required": "Tick the box to erase the request."},
    )


@allow(Role.INTAKE)
def request_page(request: SignedInRequest, pk: int) -> HttpResponse:
    """Shows what can be done, and erases."""
    story = get_object_or_404(Request, pk=pk)
    one = Request.objects.filter(pk=pk)
    form = EraseForm(posted(request))
    if form.is_valid():
        try:
            erased = erasure.erase(one, request.user, hurry=True)
        except Refused as error:
            form.add_error(None, f"It has not been erased. {error}")
        else:
            return done(request, " ".join(erased.sentences()), "desk:queue")
    audit.record(request.user, audit.Action.VIEWED, "Viewed its privacy page", [pk])
    context = {
        "story": story,
        "form": form,
        "finished": one.filter(FINISHED).exists(),
        "annotations": Annotation.objects.filter(text=pk, state__in=SUBMITTED).count(),
        "versions": Prediction.objects.filter(request=pk, learned=True).count(),
    }
    return render(request, "privacy/request.html", context)


@allow(Role.INTAKE)
@require_POST
def consent(request: SignedInRequest, pk: int) -> HttpResponse:
    get_object_or_404(Request.objects.only("pk"), pk=pk)
    if (action := request.POST.get("action")) in ("consent", "withdraw"):
        try:
            release.set_consent(pk, action == "consent", request.user)
        except Refused as error:
            messages.error(request, f"Nothing has changed. {error}")
        else:
            outcome = "recorded" if action == "consent" else "withdrawn"
            messages.success(request, f"Consent has been {outcome}.")
    return redirect("privacy:request", pk)


@allow(Role.INTAKE)
@require_POST
def export(request: SignedInRequest, pk: int) -> HttpResponse:
    data = personal_data.export(get_object_or_404(Request, pk=pk), request.user)
    content = personal_data.as_json(data, indent=2)
    return as_file(f"request-{pk}.json", HttpResponse(content, "application/json"))


@allow(Role.ADMIN)
def settings_page(request: SignedInRequest) -> HttpResponse:
    saved = Retention.load().days
    form = RetentionForm(posted(request), initial={"days": saved})
    context: dict[str, Any] = {}
    if form.is_valid():
        days = form.cleaned_data["days"]
        doomed = form.instance.expired().count()
        if doomed and request.POST.get("confirmed") != str(days):
            context = {"doomed": doomed, "days": days}
        else:
            form.save()
            period = f"{days:,} days" if days else "none"
            audit.record(request.user, audit.Action.CHANGED, f"Set the retention period: {period}")
            return done(
                request, f"Saved. The retention period is now {period}.", "privacy:settings"
            )
    context |= {
        "form": form,
        "saved": saved,
        "held_over": Retention(days=saved).held_over().count(),
        "removals": ledger.counts(),
        "unswept": Sweep.objects.exists(),
    }
    return render(request, "privacy/settings.html", context)
