"""Model-written stories, and requests at each stage."""

from datetime import timedelta

from django.utils import timezone

from tests.factories import HOUSING, STORY, area, make_request, make_user
from triage.desk import findings, matters
from triage.desk.models import Case
from triage.desk.reviews import Shown, decide
from triage.intake.models import Release
from triage.nlp.screening import Assessment, Flag

THREAT = "My ex said he will kill me if I leave."
BRIEF = "[PERSON 1] kept my bond."


def in_days(days):
    return timezone.localdate() + timedelta(days)


def hearing_in(days):
    return f"My hearing is on {in_days(days):%d %B %Y}."


def case_of(request):
    return Case.objects.get(pk=request.pk)


def assessed(request, flags=(), hints=(), imminence=0.0):
    """Store this as the model's reading. Each kind points to the story's first word."""
    signs = ([Flag(kind, 0, 2) for kind in kinds] for kinds in (flags, hints))
    request.steps.filter(stage="meaning").update(status="done")
    with findings.locked([request.pk]) as held:
        held[request.pk].take(Assessment(*signs, imminence))
    return request


def reviewed(text=STORY, name=HOUSING, **fields):
    request = make_request(text, **fields)
    decide(request, make_user("intake"), [area(name)], 0, Shown())
    return request


def ready_for_a_lawyer(text=STORY, **fields):
    """Reviewed and released, without consent to training."""
    request = reviewed(text, **fields)
    Release.objects.create(request=request, state=Release.State.RELEASED, text=BRIEF)
    return request


def offered(lawyer, text=STORY, **fields):
    return matters.offer(ready_for_a_lawyer(text, **fields), make_user("intake"), lawyer)
