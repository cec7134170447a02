"""For admins: the time limits and the directory of services."""

from collections.abc import Sequence
from typing import Any, cast

from django.db.models import Prefetch
from django.forms.models import model_to_dict
from django.utils.decorators import method_decorator
from rest_framework import serializers, viewsets
from rest_framework.permissions import SAFE_METHODS

from triage.accounts.models import Role
from triage.areas.models import Area
from triage.desk import directory, limit_files, postcodes, time_limits
from triage.desk.api.fields import Names
from triage.desk.models import Service, TimeLimit
from triage.desk.models.deadlines import MAX_LENGTH
from triage.intake.models import Group
from triage.nlp.deadlines.limits import UNITS
from triage.web.staleness import facts_of, guarded, require_unchanged, seen_by, tagged


class ServiceSerializer(serializers.ModelSerializer[Service]):
    areas = Names(Area.objects.brief(), required=False)
    groups = Names(Group.objects.filter(approved=True), required=False)

    class Meta:
        model = Service
        fields = ("id", *Service.EDITED)

    def validate_postcodes(self, typed: str) -> str:
        return postcodes.tidy(typed)

    def validate_languages(self, typed: str) -> str:
        return directory.tidy_languages(typed)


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


@method_decorator(cast(Any, guarded), "update")
@method_decorator(cast(Any, guarded), "destroy")
@method_decorator(cast(Any, guarded), "create")
class Guarded(viewsets.ModelViewSet[Any]):
    """A row comes with an `ETag` of its `edited` fields, and a write honours `If-Match`."""

    roles = (Role.ADMIN,)
    edited: Sequence[str]
    request: Any

    def get_object(self) -> Any:
        row = super().get_object()
        if self.request.method not in SAFE_METHODS:
            require_unchanged(seen_by(self.request), facts_of(row, *self.edited))
        return row

    def finalize_response(self, request: Any, response: Any, *args: Any, **kwargs: Any) -> Any:
        serializer = getattr(getattr(response, "data", None), "serializer", None)
        if response.status_code < 300 and isinstance(serializer, serializers.ModelSerializer):
            tagged(response, facts_of(cast(Any, serializer.instance), *self.edited))
        return super().finalize_response(request, response, *args, **kwargs)


class Services(Guarded):
    """The services that people can be referred to. One is retired, never deleted."""

    queryset = Service.objects.prefetch_related(Prefetch("areas", Area.objects.brief()), "groups")
    serializer_class = ServiceSerializer
    edited = Service.EDITED

    def perform_create(self, serializer: Any) -> None:
        directory.save_service(serializer.save, self.request.user)

    perform_update = perform_create


class Limits(Guarded):
    """The time limits that deadlines are worked out from. Open requests follow a change."""

    queryset = TimeLimit.objects.all()
    serializer_class = TimeLimitSerializer
    edited = limit_files.COLUMNS

    def perform_create(self, serializer: Any) -> None:
        """Sending the same limit again adds nothing."""
        sent = TimeLimit(**serializer.validated_data)
        sent.state = sent.state.upper()
        serializer.instance = TimeLimit.objects.filter(**model_to_dict(sent, self.edited)).first()
        if not serializer.instance:
            self.perform_update(serializer)

    def perform_update(self, serializer: Any) -> None:
        time_limits.save_limit(serializer.save, self.request.user)

    def perform_destroy(self, instance: Any) -> None:
        time_limits.delete_limit(instance, self.request.user)
