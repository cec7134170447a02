"""Which follow-up questions the service asks, and its own questions for an area."""

from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from triage.accounts import audit
from triage.accounts.access import SignedInRequest, allow
from triage.accounts.models import Role
from triage.areas.models import Area
from triage.desk.models import AreaQuestion, QuestionKind, QuestionSettings
from triage.web.forms import form_page, posted
from triage.web.responses import done
from triage.web.staleness import guard, guarded

MOST_CHOICES = 10
MAX_CHOICE_LENGTH = 200


class SettingsForm(forms.ModelForm):
    class Meta:
        model = QuestionSettings
        fields = QuestionKind.values


class AreaQuestionForm(forms.ModelForm):
    class Meta:
        model = AreaQuestion
        fields = ("area", "text", "choices", "retired")
        widgets = {"choices": forms.Textarea({"rows": 4})}

    def __init__(self, data: Any, instance: AreaQuestion | None) -> None:
        super().__init__(data, instance=instance)
        offered = Q(retired=False) | Q(pk=self.instance.area_id)
        self.fields["area"].queryset = Area.objects.brief().filter(offered)  # type: ignore[attr-defined]
        if not instance:
            del self.fields["retired"]

    def clean_choices(self) -> str:
        question = AreaQuestion(choices=self.cleaned_data["choices"])
        if question.options and not 2 <= len(question.options) <= MOST_CHOICES:
            raise forms.ValidationError(f"Give from 2 to {MOST_CHOICES} choices, or none.")
        if any(len(choice) > MAX_CHOICE_LENGTH for choice in question.options):
            raise forms.ValidationError(f"Keep each choice to {MAX_CHOICE_LENGTH} characters.")
        return question.choices

    def clean(self) -> None:
        area, text = self.cleaned_data.get("area"), self.cleaned_data.get("text", "")
        if AreaQuestion.objects.filter(area=area, text__iexact=text).exclude(pk=self.instance.pk):
            self.add_error("text", "This area has that question already.")


@allow(Role.ADMIN)
@guarded
def settings(request: SignedInRequest) -> HttpResponse:
    form = guard(SettingsForm(posted(request), instance=QuestionSettings.load()))
    if form.is_valid():
        form.save()
        asked = ", ".join(kind for kind, is_on in form.cleaned_data.items() if is_on) or "none"
        audit.record(request.user, audit.Action.CHANGED, f"Follow-up questions: {asked}")
        return done(request, "Saved.", "desk:questions")
    own = AreaQuestion.objects.select_related("area").defer("area__examples")
    context = {"title": "Follow-up questions", "form": form, "own": own}
    return render(request, "desk/questions/settings.html", context)


@allow(Role.ADMIN)
@guarded
def edit(request: SignedInRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(AreaQuestion, pk=pk)
    form = guard(AreaQuestionForm(posted(request), stored))
    if form.is_valid():
        saved = form.save()
        audit.record(request.user, audit.Action.CHANGED, f"Saved follow-up question {saved.pk}")
        return done(request, "The question is saved.", "desk:questions")
    return form_page(request, form, "Edit a question" if stored else "Add a question")
