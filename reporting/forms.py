"""The tier settings, and the choice of errors to list."""

from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.db.models import F, QuerySet
from django.db.models.functions import Abs
from django.utils import timezone

from reporting.accuracy import BANDS
from reporting.models import Mistake, Report
from triage.learning.models import TierSettings
from triage.nlp.evaluation.tiers import TIERS
from triage.nlp.interface import THRESHOLD


def _cut_off(tier: str) -> forms.FloatField:
    step = forms.NumberInput({"step": "0.01"})
    return forms.FloatField(label=f"Tier {tier} from", min_value=0, max_value=1, widget=step)


class TierSettingsForm(forms.ModelForm):
    first, second, third = _cut_off("I"), _cut_off("II"), _cut_off("III")

    class Meta:
        model = TierSettings
        fields = ["first", "second", "third", "minimum"]

    def clean_minimum(self) -> int:
        if not 1 <= self.cleaned_data["minimum"] <= 10_000:
            raise forms.ValidationError("Enter a number from 1 to 10,000.")
        return self.cleaned_data["minimum"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        for higher, lower in (("first", "second"), ("second", "third")):
            if higher in data and lower in data and data[lower] >= data[higher]:
                self.add_error(lower, "Enter a lower score than the tier above needs.")
        return data


class MistakeFilter(forms.Form):
    """Narrows a report's errors to those behind one figure. There is no choice of group."""

    area = forms.ChoiceField(required=False)
    error = forms.ChoiceField(
        required=False, choices=[("", "Any"), ("wrong", "Wrongly suggested"), ("missed", "Missed")]
    )
    instead = forms.ChoiceField(label="Also wrongly suggested", required=False)
    tier = forms.ChoiceField(required=False, choices=[("", "Any"), *((t, t) for t in TIERS)])
    band = forms.ChoiceField(label="Probability", required=False)
    month = forms.ChoiceField(label="Arrived", required=False)

    def __init__(self, report: Report, data: Any) -> None:
        super().__init__(data)
        self.report, tables = report, report.data
        areas = [(area["id"], area["name"]) for area in tables["areas"]]
        options: dict[str, list[Any]] = {
            "area": areas,
            "instead": areas,
            "band": [
                (b["band"], f"{b['start']:.0%} to {b['end']:.0%}") for b in tables["calibration"]
            ],
            "month": [(row["month"], row["month"]) for row in tables["months"]],
        }
        for name, choices in options.items():
            self.fields[name].choices = [("", "Any"), *choices]  # type: ignore[attr-defined]

    def mistakes(self) -> QuerySet[Mistake]:
        """Those of which the model was surest come first. The form must be valid."""
        chosen = self.cleaned_data
        found = every = Mistake.objects.filter(version=self.report.version_id)
        if chosen["area"]:
            found = found.filter(area=chosen["area"])
        if chosen["error"]:
            found = found.filter(missed=chosen["error"] == "missed")
        if chosen["instead"]:
            offered = every.filter(area=chosen["instead"], missed=False)
            found = found.filter(request__in=offered.values("request"))
        if chosen["tier"]:
            areas = self.report.data["areas"]
            found = found.filter(area__in=[a["id"] for a in areas if a["tier"] == chosen["tier"]])
        if chosen["band"]:
            band = int(chosen["band"])
            found = found.filter(probability__gte=band / BANDS)
            if band + 1 < BANDS:
                found = found.filter(probability__lt=(band + 1) / BANDS)
        if chosen["month"]:
            # A range, because SQLite would call back into Python to find each row's month.
            start = timezone.make_aware(datetime.fromisoformat(f"{chosen['month']}-01"))
            end = (start + timedelta(days=32)).replace(day=1)
            found = found.filter(request__created_at__gte=start, request__created_at__lt=end)
        return found.order_by(Abs(F("probability") - THRESHOLD).desc(), "pk")
