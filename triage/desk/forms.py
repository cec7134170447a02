from dataclasses import asdict
from typing import Any

from django import forms
from django.core import signing

from triage.areas.models import Area
from triage.desk.models import DeadlineRules, Service, TimeLimit
from triage.desk.models.cases import MAX_NOTE_LENGTH
from triage.desk.reviews import Shown
from triage.intake.models import Request

DeadlineRulesForm = forms.modelform_factory(DeadlineRules, fields=["day_first"])
TimeLimitForm = forms.modelform_factory(
    TimeLimit,
    fields=["name", "days", "triggers", "source"],
    widgets={"triggers": forms.Textarea({"rows": 8})},
)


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


class AnswerForm(forms.Form):
    note = forms.CharField(max_length=MAX_NOTE_LENGTH, required=False)


class ServiceForm(forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "contact", "description", "areas", "retired"]
        widgets = {
            "description": forms.Textarea({"rows": 3}),
            "areas": forms.CheckboxSelectMultiple,
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["areas"].queryset = Area.objects.current().brief()  # type: ignore[attr-defined]
        if not self.instance.pk:
            del self.fields["retired"]
