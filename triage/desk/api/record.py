"""What is recorded about the person, as the API reads and writes it."""

from datetime import date
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from triage.desk import editing
from triage.desk.eligibility import Result
from triage.desk.facts import Topic
from triage.intake import groups, languages
from triage.intake.details import CONTACT_FIELDS, MAX_ANSWER_LENGTH, MOST_ANSWERS
from triage.intake.forms import PHONE_FAULT, is_phone_number
from triage.intake.models import MAX_NAME_LENGTH, Contact, Group, Party, Request


class ContactSerializer(serializers.ModelSerializer[Contact]):
    safe_channels = serializers.ListField(
        child=serializers.ChoiceField(Contact.Channel.choices),
        max_length=len(Contact.Channel),
        required=False,
        help_text="Those that they said are safe. No other is.",
    )
    answers = serializers.ListField(
        child=serializers.ListField(
            child=serializers.CharField(max_length=MAX_ANSWER_LENGTH, allow_blank=True),
            min_length=2,
            max_length=2,
        ),
        max_length=MOST_ANSWERS,
        required=False,
        help_text="Their answers to your eligibility questions, as [question, answer] pairs.",
    )

    class Meta:
        model = Contact
        fields = CONTACT_FIELDS

    def validate_language(self, typed: str) -> str:
        return languages.stored_form(typed)


class GroupNames(serializers.ListField):
    """A name that was changed or merged away still finds its group."""

    child = serializers.CharField(max_length=100)

    def __init__(self) -> None:
        super().__init__(max_length=200, required=False, write_only=True)

    def to_internal_value(self, data: Any) -> list[Group]:
        names = super().to_internal_value(data)
        found = groups.find(names)
        if any(name not in found or found[name].retired for name in names):
            choices = "; ".join(map(str, Group.objects.filter(retired=False, approved=True)))
            raise serializers.ValidationError(f"A name is not one of these: {choices}.")
        return list(dict.fromkeys(found.values()))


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


class EditSerializer(serializers.Serializer[Any]):
    """What is left out, in `contact` too, stays as it is."""

    client_name = serializers.CharField(max_length=MAX_NAME_LENGTH, allow_blank=True)
    other_party = serializers.CharField(max_length=MAX_NAME_LENGTH, allow_blank=True)
    former_names = name_list("These replace the client's other names.")
    other_parties = name_list("These replace the parties besides `other_party`.")
    received = Received()
    groups = GroupNames()
    contact = ContactSerializer(
        help_text="A new `phone` or `email` is safe in no way, unless `safe_channels` comes too."
    )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A field that is misspelt, or cannot be edited, must not look as if it had been saved."""
        sent = self.initial_data
        unknown = [*sent.keys() - self.fields.keys()]
        if isinstance(sent.get("contact"), dict):
            unknown += [f"contact.{it}" for it in sent["contact"].keys() - set(CONTACT_FIELDS)]
        if unknown:
            raise serializers.ValidationError({it: ["This cannot be edited."] for it in unknown})
        return fields

    def validate_contact(self, contact: dict[str, Any]) -> dict[str, Any]:
        stored: Request = self.context["stored"]
        is_stored = hasattr(stored, "contact") and stored.contact.phone == contact.get("phone")
        if contact.get("phone") and not (is_stored or is_phone_number(contact["phone"])):
            raise serializers.ValidationError({"phone": [PHONE_FAULT]})
        return contact

    @property
    def rests_on(self) -> list[Topic]:
        topics = dict.fromkeys(editing.NAMES, Topic.NAMES)
        topics |= dict.fromkeys(CONTACT_FIELDS, Topic.CONTACT)
        topics |= {"received": Topic.RECEIVED, "groups": Topic.EDITED, "answers": Topic.ELIGIBILITY}
        sent = {*self.validated_data, *self.validated_data.get("contact", ())}
        return [topic for name, topic in topics.items() if name in sent]


_RESULTS = ", ".join(f"`{value}`" for value in Result.values)


class ReasonSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    answer = serializers.CharField()
    result = serializers.CharField(help_text=f"One of {_RESULTS}.")
    outdated = serializers.BooleanField(
        help_text="The question has changed since its rule was set."
    )


class EligibilityDecisionSerializer(serializers.Serializer[Any]):
    eligible = serializers.BooleanField()
    reason = serializers.CharField()
    by = serializers.EmailField(source="by.email")
    at = serializers.DateTimeField()


class EligibilitySerializer(serializers.Serializer[Any]):
    result = serializers.CharField(allow_null=True, help_text=f"{_RESULTS}, or null with no rules.")
    reasons = ReasonSerializer(many=True)
    decision = EligibilityDecisionSerializer(allow_null=True, help_text="What staff decided.")
