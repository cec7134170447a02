"""The one screen on which a request is checked, reviewed and handed off."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.core.errors import Conflict, Refused
from triage.desk import dossier, facts, holds, referrals, reviews
from triage.desk.actions.work import REASONS
from triage.desk.models import Level
from triage.desk.reviews import Picker, Shown
from triage.desk.views.queue import filters, move_on, worker_down
from triage.guidance.models import Entry
from triage.intake.models import Party, Request
from triage.jobs.models import Queue
from triage.nlp import deadlines
from triage.nlp.screening import KINDS
from triage.web.forms import posted
from triage.web.staleness import Stale, seen_by

PARTY_ROLES = [
    (Party.Role.OTHER_PARTY, "Other party"),
    (Party.Role.FORMER_NAME, "The client"),
    (Party.Role.NOT_A_PARTY, "Not a party"),
]


class ReviewForm(forms.Form):
    areas = forms.ModelMultipleChoiceField(
        Area.objects.current().brief(),
        required=False,
        error_messages={"invalid_choice": "One of these areas has just been retired."},
    )
    none_applies = forms.BooleanField(required=False)
    after = forms.IntegerField(min_value=0, max_value=2**30, widget=forms.HiddenInput)
    shown = forms.CharField(widget=forms.HiddenInput)

    @staticmethod
    def seal(request: Request, shown: Shown) -> str:
        """The suggestion may change while the page is open, so the page carries its own copy."""
        return signing.dumps(asdict(shown), salt=f"review {request.pk}")

    def __init__(self, data: Any, request: Request) -> None:
        super().__init__(data)
        self.request = request

    def clean_shown(self) -> Shown:
        try:
            return Shown(
                **signing.loads(self.cleaned_data["shown"], salt=f"review {self.request.pk}")
            )
        except signing.BadSignature:
            raise forms.ValidationError("This page was out of date. Check it again.") from None

    def clean_areas(self) -> list[Area]:
        areas = list(self.cleaned_data["areas"])
        if bool(areas) == bool(self.data.get("none_applies")):
            raise forms.ValidationError(
                "Untick the areas, or untick “None of these”." if areas else "Choose at least one."
            )
        return areas


@allow(Role.INTAKE)
def review(request: SignedInRequest, pk: int) -> HttpResponse:
    subject = dossier.fetch(pk=pk)
    form = ReviewForm(None if subject.is_past_client else posted(request), subject)
    status = 200
    if form.is_valid():
        answers = form.cleaned_data
        try:
            with transaction.atomic():
                facts.require_as_seen(subject, seen_by(request), [facts.Topic.STORY])
                reviews.decide(
                    subject, request.user, answers["areas"], answers["after"], answers["shown"]
                )
        except Stale as stale:
            status = 409
            form.add_error(None, forms.ValidationError(stale.lines))
        except Conflict as conflict:
            status = 409
            advice = "Nothing was changed. Their decision is below; save again to replace it."
            form.add_error(None, f"{conflict} {advice}")
        except Refused as refusal:
            form.add_error("areas", str(refusal))
        else:
            names = "; ".join(area.name for area in answers["areas"]) or "none of the areas"
            messages.success(request, f"Saved {subject}: {names}.")
            return back(request, pk) if "stay" in request.POST else move_on(request, pk)
    return page(request, subject, form, status)


def back(request: SignedInRequest, pk: int) -> HttpResponse:
    return redirect(reverse("desk:review", args=[pk]) + filters(request))


def page(
    request: SignedInRequest, subject: Request, form: ReviewForm, status: int, **more: Any
) -> HttpResponse:
    file = dossier.Dossier(subject)
    by_hand = "X-Late" not in request.headers
    file.note_seen(request.user, audit.Kind.OPENED, by_hand)
    context = {
        "subject": subject,
        "case": subject.case,
        "contact": getattr(subject, "contact", None),
        "file": file,
        "facts": facts.of(file),
        "colleague": holds.colleagues(request.user, [subject.pk]).get(subject.pk),
        "hold": holds.take(request.user, subject.pk) if by_hand else "",
        "conflict": status == 409,
        "levels": Level.choices,
        "here": reverse("desk:review", args=[subject.pk]),
        "queue": reverse("desk:queue"),
        "filters": filters(request),
        "flag_kinds": KINDS,
        "deadline_kinds": deadlines.KINDS,
        "party_roles": PARTY_ROLES,
        "reasons": REASONS,
        **_choosing_areas(request, file, form),
        **more,
    }
    template = "desk/past_client.html" if subject.is_past_client else "desk/review.html"
    return render(request, template, context, status=status)


def _choosing_areas(
    request: SignedInRequest, file: dossier.Dossier, form: ReviewForm
) -> dict[str, Any]:
    subject, suggestion = file.request, reviews.visible_suggestion(file.request)
    unscreened = bool(file.unscreened)
    shown, areas = Shown.of(suggestion, unscreened), list(Area.objects.current().brief())
    if form.is_bound:
        ticked = request.POST.getlist("areas")
    else:
        ticked = [str(area.pk) for area in file.areas] if file.review else list(shown.suggested)
    # A form that is only being corrected has not yet been told of any newer review.
    corrected = form.is_bound and not form.non_field_errors() and "after" in form.cleaned_data
    latest = file.review.number if file.review else 0
    unscored = not (suggestion or file.case.blind)
    return {
        "form": form,
        "suggestion": suggestion,
        "picker": Picker.build(areas, suggestion, shown, ticked, file.support, unscreened),
        "offer_none": not any(area.exclusive for area in areas),
        "after": form.cleaned_data["after"] if corrected else latest,
        "shown": ReviewForm.seal(subject, shown),
        "worker_down": unscored and worker_down(Queue.SUGGESTIONS),
    }


@allow(Role.INTAKE)
def ready(request: SignedInRequest, pk: int) -> HttpResponse:
    """The status of each stage, for a page that was opened before the workers had finished."""
    return JsonResponse(dossier.Dossier(dossier.fetch(pk=pk)).stages)


@allow(Role.INTAKE)
def sheet(request: SignedInRequest, pk: int) -> HttpResponse:
    """What staff print or copy for the person. It holds no story and no name."""
    subject = dossier.fetch(pk=pk)
    entries = Entry.objects.filter(attachments__request=subject).order_by("attachments")
    helplines = referrals.crisis_contacts(subject)
    context = {"subject": subject, "entries": entries, "helplines": helplines}
    return render(request, "desk/sheet.html", context)
