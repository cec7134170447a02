"""What admins set for the public form."""

import re

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.intake.models import PublicForm
from triage.web.forms import posted
from triage.web.responses import done
from triage.web.staleness import guard, guarded

MAX_QUESTIONS = 20
MAX_CHOICE_LENGTH = 200
_PHONE = re.compile(r"[+(]*\d[\d ()-]+", re.ASCII)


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
            "interpreter_line",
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

    def clean_interpreter_line(self) -> str:
        number: str = self.cleaned_data["interpreter_line"]
        if number and not _PHONE.fullmatch(number):
            raise forms.ValidationError("Give only a phone number, or leave it empty.")
        return number

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("is_open") and self.cleaned_data.get("service_name") == "":
            self.add_error("service_name", "People need to know whom they are writing to.")


@allow(Role.ADMIN)
@guarded
def edit_settings(request: SignedInRequest) -> HttpResponse:
    service = PublicForm.load()
    was_open = service.is_open
    form = guard(SettingsForm(posted(request), instance=service))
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
