"""For admins: the time limits and the directory of services."""

from typing import Any

from rest_framework import serializers, viewsets

from triage.accounts.models import Role
from triage.areas.models import Area
from triage.desk import referrals, time_limits
from triage.desk.api.serializers import Names
from triage.desk.models import Service, TimeLimit


class ServiceSerializer(serializers.ModelSerializer[Service]):
    areas = Names(Area.objects.brief(), required=False)

    class Meta:
        model = Service
        fields = ("id", "name", "contact", "description", "areas", "retired")


class TimeLimitSerializer(serializers.ModelSerializer[TimeLimit]):
    class Meta:
        model = TimeLimit
        fields = ("id", "name", "days", "triggers", "source")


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
