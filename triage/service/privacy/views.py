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
from triage.desk import related
from triage.desk.models import Event
from triage.intake.models import Labels, Request
from triage.learning.models import Prediction
from triage.service.privacy import client_copy, duplicates, erasure, facts, ledger, personal_data
from triage.service.privacy.models import FINISHED, Retention, Sweep
from triage.service.privacy.periods import PeriodField, in_words
from triage.web.confirmation import ask_first
from triage.web.forms import posted
from triage.web.responses import as_file, done, refusal_as_message
from triage.web.staleness import Facts, Stale, guard, guarded, require_unchanged, seen_by


class RetentionForm(forms.Form):
    days = PeriodField(
        label="Erase finished requests after",
        required=False,
        max_length=30,
        help_text="Such as 7 years, 18 months or 90 days. Counted from when a request arrived or "
        "was last changed, whichever is later. Leave it empty to keep everything.",
    )


class EraseForm(forms.Form):
    also = forms.TypedMultipleChoiceField(
        label="Other requests",
        coerce=int,
        required=False,
        error_messages={"invalid_choice": "One that you ticked has changed or gone. Look again."},
    )
    sure = forms.BooleanField(
        label="I understand that this cannot be undone",
        error_messages={"required": "Tick the box to erase the request."},
    )

    def __init__(self, data: Any, others: list[related.Other]) -> None:
        super().__init__(data)
        self.fields["also"].choices = [(it.pk, it.reference) for it in others]  # type: ignore[attr-defined]


@allow(Role.INTAKE)
def request_page(request: SignedInRequest, pk: int) -> HttpResponse:
    """Shows what can be done, and erases."""
    story = get_object_or_404(Request, pk=pk)
    alike = duplicates.of(story)
    others = [it.other for it in alike]
    form = EraseForm(posted(request), others)
    if form.is_valid():
        also, seen = form.cleaned_data["also"], seen_by(request)

        def require_as_seen() -> None:
            facts.require_erasable(story, seen)
            require_unchanged(seen, _standings(related.describe(also)))

        try:
            chosen = Request.objects.filter(pk__in=[pk, *also])
            erased = erasure.erase(chosen, request.user, hurry=True, check=require_as_seen)
        except Stale as stale:
            form.add_error(None, forms.ValidationError(stale.lines))
        except Refused as error:
            form.add_error(None, f"It has not been erased. {error}")
        else:
            return done(request, " ".join(erased.sentences()), "desk:queue")
    audit.record(request.user, audit.Action.VIEWED, "Viewed its privacy page", [pk])
    if others:
        beside = [it.pk for it in others]
        audit.record(request.user, audit.Action.VIEWED, "Seen beside another request", beside)
    context = {
        "story": story,
        "form": form,
        "facts": {**facts.of_request(pk), **_standings(others)},
        "duplicates": alike,
        "finished": Request.objects.filter(FINISHED, pk=pk).exists(),
        "handed_over": story.events.filter(kind=Event.Kind.HANDED_OVER).exists(),
    }
    return render(request, "privacy/request.html", context)


def _standings(others: list[related.Other]) -> Facts:
    return {f"Request {it.reference}": it.standing for it in others}


@allow(Role.INTAKE)
@require_POST
def consent(request: SignedInRequest, pk: int) -> HttpResponse:
    story, action = get_object_or_404(Request, pk=pk), request.POST.get("action")
    refused = story.consent_changed_at and not story.consent
    with refusal_as_message(request):
        if action == "consent":
            if refused and "changed_mind" not in request.POST:
                require_unchanged(seen_by(request), facts.of_consent(story))
                raise Refused("They said no before. Tick the box if they now agree.")
            facts.set_consent(pk, True, request.user, seen_by(request))
            messages.success(request, "Their consent has been recorded.")
        elif action == "withdraw":
            if not refused and (question := _ask_before_withdrawing(request, story)):
                return question
            facts.set_consent(pk, False, request.user, seen_by(request))
            said = "Their refusal has been recorded."
            messages.success(request, "Consent has been withdrawn." if story.consent else said)
    return redirect("privacy:request", pk)


def _ask_before_withdrawing(request: SignedInRequest, story: Request) -> HttpResponse | None:
    require_unchanged(seen_by(request), facts.of_consent(story))
    if not story.consent:
        if not Labels.objects.filter(pk=story.pk).exists():
            return None
        loss = f"The labels of {story} will be deleted."
        return ask_first(request, "Record their refusal?", loss, "Yes, record their refusal")
    annotations = Annotation.objects.filter(text=story.pk, state__in=SUBMITTED).count()
    versions = Prediction.objects.filter(request=story, learned=True).count()
    loss = (
        f"The labels and annotations ({annotations}) of {story} will be deleted, and the model "
        f"versions that learned from it ({versions}) will be marked. The request itself stays."
    )
    return ask_first(request, "Withdraw their consent?", loss, "Yes, withdraw consent")


@allow(Role.INTAKE)
def copy(request: SignedInRequest, pk: int) -> HttpResponse:
    """The file has only the notes that were ticked, so never one that came after the page."""
    story = get_object_or_404(Request, pk=pk)
    if request.method == "POST":
        ticked = set(request.POST.getlist("note"))
        notes = [it for it in story.events.values_list("pk", flat=True) if str(it) in ticked]
        file = client_copy.as_html([story], request.user, notes)
        return as_file(f"your-copy-{pk}.html", HttpResponse(file))
    audit.record(request.user, audit.Action.EXPORTED, "Opened the person's copy", [pk])
    return render(request, "privacy/copy_page.html", {"copy": client_copy.contents(story)})


@allow(Role.INTAKE)
@require_POST
def export(request: SignedInRequest, pk: int) -> HttpResponse:
    data = personal_data.export(get_object_or_404(Request, pk=pk), request.user)
    content = personal_data.as_json(data, indent=2)
    return as_file(f"request-{pk}.json", HttpResponse(content, "application/json"))


@allow(Role.ADMIN)
@guarded
def settings_page(request: SignedInRequest) -> HttpResponse:
    saved = Retention.load()
    period = in_words(saved.days) if saved.days else ""
    form = guard(RetentionForm(posted(request), initial={"days": period}))
    if form.is_valid():
        return _save_retention(request, saved.days, form.cleaned_data["days"])
    context = {
        "form": form,
        "period": period,
        "held_over": saved.held_over().count(),
        "removals": ledger.counts(),
        "unswept": Sweep.objects.exists(),
    }
    return render(request, "privacy/settings.html", context)


def _save_retention(request: SignedInRequest, before: int | None, days: int | None) -> HttpResponse:
    wanted, period = Retention(days=days), in_words(days) if days else "none"
    if days and (not before or days < before):
        doomed = wanted.expired().count()
        loss = (
            f"This will erase {doomed:,} request{'s' * (doomed != 1)} within ten minutes, with "
            "any labels and annotations, and others as they reach that age."
        )
        question = f"Erase finished requests after {period}?"
        if asking := ask_first(request, question, loss, "Yes, save and erase"):
            return asking
    wanted.save()
    audit.record(request.user, audit.Action.CHANGED, f"Set the retention period: {period}")
    said = f"Finished requests are erased after {period}."
    if not days:
        said = "Retention is off. Requests are kept until someone erases them."
    return done(request, f"Saved. {said}", "privacy:settings")
