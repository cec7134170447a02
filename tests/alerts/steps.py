"""Requests at the level that a test needs, whatever screening makes of their stories."""

from django.utils import timezone

from tests.factories import make_request
from triage.desk.models import Case


def emergency(*story, weighed=True, imported=False, **fields):
    request = make_request(*story, **fields)
    status = "done" if weighed else "waiting"
    request.steps.filter(stage="meaning").update(status=status, bulk=imported)
    turn_now(request)
    return request


def turn_now(request):
    Case.objects.filter(pk=request.pk).update(level="now", now_since=timezone.now())


def calm(request):
    Case.objects.filter(pk=request.pk).update(level="soon", now_since=None)
