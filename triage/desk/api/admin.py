"""For admins: the time limits and the directory of services."""

from typing import Any

from rest_framework import serializers, viewsets

from triage.accounts.models import Role
from triage.areas.models import Area
from triage.desk import referrals, time_limits
from triage.desk.api.fields import Names
from triage.desk.models import Service, TimeLimit
from triage.desk.models.deadlines import MAX_LENGTH
from triage.nlp.deadlines.limits import UNITS


class ServiceSerializer(serializers.ModelSerializer[Service]):
    areas = Names(Area.objects.brief(), required=False)

    class Meta:
        model = Service
        fields = ("id", "name", "contact", "description", "areas", "retired")


class Period(serializers.IntegerField):
    """A limit's length, under the name of its unit, and null under the others."""

    def __init__(self) -> None:
        super().__init__(min_value=1, max_value=MAX_LENGTH, required=False, allow_null=True)

    def get_attribute(self, limit: Any) -> int | None:
        return limit.length if limit.unit == self.field_name else None


class TimeLimitSerializer(serializers.ModelSerializer[TimeLimit]):
    """Give just one of `days`, `weeks`, `months` and `years`."""

    days, weeks, months, years = Period(), Period(), Period(), Period()

    class Meta:
        model = TimeLimit
        fields = (
            "id",
            "name",
            *UNITS,
            "state",
            "triggers",
            "examples",
            "source",
            "note",
            "checked",
            "shipped",
        )

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        given = [(unit, length) for unit in UNITS if (length := fields.pop(unit, None))]
        if len(given) > 1 or not (given or self.partial):
            raise serializers.ValidationError({"days": [f"Give just one of: {', '.join(UNITS)}."]})
        return fields | dict(zip(("unit", "length"), given[0], strict=True)) if given else fields


class Services(viewsets.ModelViewSet[Service]):
    """The services that people can be referred to. One is retired, never deleted."""

    roles = (Role.ADMIN,)
    queryset = Service.objects.prefetch_related("areas")
    serializer_class = ServiceSerializer
    request: Any

    def perform_create(self, serializer: Any) -> None:
        referrals.save_service(serializer.save, self.request.user)

    perform_update = perform_create


class Limits(viewsets.ModelViewSet[TimeLimit]):
    """The time limits that deadlines are worked out from. Open requests follow a change."""

    roles = (Role.ADMIN,)
    queryset = TimeLimit.objects.all()
    serializer_class = TimeLimitSerializer
    request: Any

    def perform_create(self, serializer: Any) -> None:
        time_limits.save_limit(serializer.save, self.request.user)

    perform_update = perform_create

    def perform_destroy(self, instance: Any) -> None:
        time_limits.delete_limit(instance, self.request.user)
