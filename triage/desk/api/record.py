"""What is recorded about the person, as the API reads and writes it."""

from datetime import date
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from triage.intake.models import (
    MAX_NAME_LENGTH,
    Contact,
    Party,
)


class ContactSerializer(serializers.ModelSerializer[Contact]):
    safe_channels = serializers.ListField(
        child=serializers.ChoiceField(Contact.Channel.choices),
        max_length=len(Contact.Channel),
        required=False,
        help_text="Those that they said are safe. No other is.",
    )
    answers = serializers.ListField(
        child=serializers.ListField(
            child=serializers.CharField(max_length=2000, allow_blank=True),
            min_length=2,
            max_length=2,
        ),
        max_length=100,
        required=False,
        help_text="Their answers to your eligibility questions, as [question, answer] pairs.",
    )

    class Meta:
        model = Contact
        fields = ("phone", "email", "safe_channels", "safe_times", "answers")


class Received(serializers.DateField):
    """Other systems keep a moment, with or without its zone, as often as a day."""

    def to_internal_value(self, value: Any) -> date:
        if isinstance(value, str) and len(value) > len("2027-01-31"):
            return timezone.localdate(serializers.DateTimeField().to_internal_value(value))
        day: date = super().to_internal_value(value)
        return day


def name_list(help_text: str) -> serializers.ListField:
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)
    most = Party.MOST_RECORDED
    return serializers.ListField(child=name, max_length=most, required=False, help_text=help_text)
