"""A lawyer's own pages. Every matter is fetched through the lawyer, so no other can be opened."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.core.errors import Conflict, Refused
from triage.desk import briefs, calendars, hours, matters, precautions
from triage.desk.models import Matter
from triage.desk.models.cases import MAX_NOTE_LENGTH
from triage.web.staleness import Stale, seen_by

DONE = {
    "ask-for-names": "The names are below. Use them only for your firm's conflict check.",
    "accept": "Thank you. The matter is yours, and their story and contact details are below.",
    "acknowledge": "Thank you. The details below are the current ones.",
    "decline": "It has gone back to the intake team.",
    "finish": "Thank you. The matter is closed.",
}
ENDED: dict[str, str] = {
    Matter.State.DECLINED: "has gone back to the intake team",
    Matter.State.WITHDRAWN: "was taken back by the intake team",
    Matter.State.FINISHED: "is finished",
    Matter.State.EXPIRED: "was not answered in time, and the offer has expired",
}


class HoursField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            max_length=hours.MAX_LENGTH,
            help_text="Such as 1.5, 1:30 or 90 min.",
            error_messages={"required": hours.ADVICE},
            widget=forms.TextInput({"class": "govuk-input govuk-input--width-10"}),
            **options,
        )

    def clean(self, value: Any) -> int | None:
        try:
            return hours.minutes_in(typed) if (typed := super().clean(value)) else None
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class NoteForm(forms.Form):
    note = forms.CharField(
        label="Note for the intake team (optional)",
        max_length=MAX_NOTE_LENGTH,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )


class DeclineForm(NoteForm):
    minutes = HoursField(label="Hours that you spent (optional)", required=False)


class FinishForm(NoteForm):
    outcome = forms.ChoiceField(
        choices=Matter.Result.choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose how it ended."},
    )
    minutes = HoursField(label="Hours that you spent")


FORMS: dict[str, type[forms.Form]] = {
    "accept": NoteForm,
    "decline": DeclineForm,
    "finish": FinishForm,
}


def _form(answer: str, data: Any = None) -> forms.Form:
    return FORMS.get(answer, forms.Form)(data, auto_id=f"{answer}-%s")


@allow(Role.LAWYER)
def matter_list(request: SignedInRequest) -> HttpResponse:
    mine = briefs.summaries(request.user)
    context = {
        "offered": [it for it in mine if it.state == Matter.State.OFFERED],
        "accepted": [it for it in mine if it.state == Matter.State.ACCEPTED],
        "changed": [it for it in mine if it.changed],
    }
    return render(request, "desk/matters.html", context)


@allow(Role.LAWYER)
def calendar(request: SignedInRequest) -> HttpResponse:
    return calendars.for_lawyer(request.user)


def _own(request: SignedInRequest, pk: int) -> Matter:
    return get_object_or_404(precautions.fetched(request.user.matters.all()), pk=pk)


def _ended(own: Matter) -> str:
    return f"{own} {ENDED[own.standing]}. You can no longer open it."


@allow(Role.LAWYER)
def matter(request: SignedInRequest, pk: int) -> HttpResponse:
    own = _own(request, pk)
    if request.method == "POST":
        return _answer(request, own, request.POST.get("answer", ""))
    if not own.is_live:
        messages.warning(request, _ended(own))
        return redirect("desk:matters")
    return _page(request, own)


def _answer(request: SignedInRequest, own: Matter, answer: str) -> HttpResponse:
    if answer not in DONE:
        raise Http404
    form, status = _form(answer, request.POST), 200
    if form.is_valid():
        try:
            matters.ANSWERS[answer](own, **form.cleaned_data, seen=seen_by(request))
        except Refused as refusal:
            lines = refusal.lines if isinstance(refusal, Stale) else [str(refusal)]
            form.add_error(None, forms.ValidationError(lines))
            status = 409 if isinstance(refusal, Conflict) else 200
        else:
            spent = f" Your time: {hours.in_words(own.minutes)}." if own.minutes is not None else ""
            messages.success(request, DONE[answer] + spent)
            return redirect("desk:matter", own.pk) if own.is_live else redirect("desk:matters")
    own = _own(request, own.pk)
    if own.is_live:
        return _page(request, own, status, form=form, refused=answer)
    typed = [it for name in ("note", "minutes") if (it := request.POST.get(name))]
    return render(
        request, "desk/matter_ended.html", {"why": _ended(own), "typed": typed}, status=409
    )


def _page(request: SignedInRequest, own: Matter, status: int = 200, **more: Any) -> HttpResponse:
    brief, blank = briefs.read(own), {answer: _form(answer) for answer in FORMS}
    if "form" in more:
        blank[more["refused"]] = more["form"]
    context = {"brief": brief, "facts": briefs.facts(own, brief), "forms": blank, **more}
    return render(request, "desk/matter.html", context, status=status)
