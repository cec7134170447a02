from django.urls import path
from rest_framework import generics, serializers

from triage.accounts.models import Role
from triage.guidance.models import Entry


class GuidanceSerializer(serializers.ModelSerializer[Entry]):
    class Meta:
        model = Entry
        fields = ("id", "question", "answer", "explanation", "public", "updated_at")


class Guidance(generics.ListAPIView[Entry]):
    """The library of vetted guidance, without retired entries."""

    roles = (Role.INTAKE, Role.ADMIN)
    queryset = Entry.objects.current()
    serializer_class = GuidanceSerializer


urlpatterns = [path("guidance/", Guidance.as_view(), name="api-guidance")]
