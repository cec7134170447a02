"""What every action on a request shares, and the fields that several take."""

from collections.abc import Callable, Collection
from datetime import date
from typing import Any, ClassVar

from django.db import transaction
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from triage.accounts.models import User
from triage.desk import (
    facts,
)
from triage.desk.facts import Topic
from triage.desk.models.cases import MAX_NOTE_LENGTH
from triage.intake.models import Request


def missing(message: str) -> dict[str, Any]:
    codes = ("required", "blank", "null", "empty", "invalid_choice", "does_not_exist")
    return {"error_messages": dict.fromkeys(codes, message)}


def one_of(rows: Any, message: str) -> Any:
    key = serializers.IntegerField()
    return serializers.PrimaryKeyRelatedField(queryset=rows, pk_field=key, **missing(message))


class Day(serializers.DateField):
    default_error_messages = dict.fromkeys(("required", "invalid"), "Enter a date (YYYY-MM-DD).")

    def to_internal_value(self, value: Any) -> date:
        day: date = super().to_internal_value(value)
        if not 1990 <= day.year <= 2100:
            raise serializers.ValidationError("Check the year.")
        return day


@extend_schema_field(str)
class OneOf(serializers.ChoiceField):
    """Documented as a string, since the schema cannot give two lists of choices one name."""

    def __init__(self, values: Collection[str], message: str, **options: Any) -> None:
        described = f"One of: {', '.join(values)}."
        super().__init__([*values], help_text=described, **missing(message), **options)


class Action(serializers.Serializer[Any]):
    """`does` is called with the request, the person and the fields. `done` is then shown.

    It is refused if anything that it `rests_on` has changed since the person saw the request.
    """

    does: ClassVar[Callable[..., object]]
    done: ClassVar[str]
    rests_on: ClassVar[Collection[Topic]]

    @transaction.atomic
    def apply(self, request: Request, by: User, seen: str = "") -> None:
        self.is_valid(raise_exception=True)
        facts.require_as_seen(request, seen, self.rests_on)
        type(self).does(request, by, **self.validated_data)


class Noted(Action):
    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, required=False, allow_blank=True)
