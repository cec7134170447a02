"""Fields that several serializers use."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from triage.tables import fold


class Names(serializers.ListField):
    """Rows given by name, whatever its case."""

    def __init__(self, rows: QuerySet[Any], **options: Any) -> None:
        super().__init__(child=serializers.CharField(max_length=100), max_length=200, **options)
        self.rows = rows

    def to_representation(self, data: Any) -> list[str]:
        return [row.name for row in data.all()]

    def to_internal_value(self, data: Any) -> list[Any]:
        known = {fold(row.name): row for row in self.rows.all()}
        names = dict.fromkeys(map(fold, super().to_internal_value(data)))
        if not names.keys() <= known.keys():
            choices = "; ".join(row.name for row in known.values())
            raise serializers.ValidationError(f"A name is not one of these: {choices}.")
        return [known[name] for name in names]


class Nullable(serializers.CharField):
    """Null in place of an empty text."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, allow_null=True, **options)

    def get_attribute(self, instance: Any) -> Any:
        return super().get_attribute(instance) or None


Serializer = serializers.Serializer


def texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)
