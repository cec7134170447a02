"""The period that a report on the service covers, as pages, the API and commands are given it."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from reporting import operations


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        validators=[MinValueValidator(date(1990, 1, 1)), MaxValueValidator(date(2100, 1, 1))],
    )


class PeriodForm(forms.Form):
    first = _day("Received from")
    last = _day("To")

    def __init__(self, query: Any) -> None:
        super().__init__({name: query.get(name) or day for name, day in operations.usual().items()})

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["first"] > self.cleaned_data["last"]:
            raise forms.ValidationError("The first day comes after the last.")

    @property
    def days(self) -> dict[str, str]:
        """For an address or a job."""
        return {name: day.isoformat() for name, day in self.cleaned_data.items()}


def month_of(name: str) -> date:
    """The first day of a month that a table gives as YYYY-MM."""
    return date.fromisoformat(f"{name}-01")
