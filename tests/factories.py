"""Rows for tests. Every story in the tests is model-written."""

import itertools
import json
from pathlib import Path
from unittest import mock

import triage.service.demo
from triage.accounts.models import User
from triage.areas.models import Area
from triage.intake.arrival import admit
from triage.intake.backlog import Lane
from triage.intake.models import Labels, Release, Request, Scheme
from triage.intake.signals import usability_changed
from triage.intake.stages import Trigger

PASSWORD = "correct-horse-battery"
STORY = "My landlord kept my bond and will not fix the broken heater."
HOUSING = "Housing and residential tenancies"
WORK = "Employees and volunteers"
FAMILY = "Family law"
NOT_LEGAL = "Not a legal issue"

_numbers = itertools.count(1)


def area(name):
    return Area.objects.get(name=name)


def make_user(*roles, **fields):
    number = next(_numbers)
    fields = {"email": f"person{number}@example.org", "name": f"Person {number}", **fields}
    user = User(**fields, **{f"is_{role}": True for role in roles})
    user.set_password(PASSWORD)
    user.save()
    return user


def make_request(text=STORY, **fields):
    """Its quick stages have run. The others wait, with no job until a test starts one."""
    request = Request.objects.create(text=text, **{"source": Request.Source.STAFF, **fields})
    with mock.patch.object(Lane, "wake"):
        admit(Trigger.ARRIVED, [request.pk])
    return request


def make_released(text=STORY, **fields):
    """A request that may be annotated and trained on."""
    request = make_request(text, **{"consent": True, **fields})
    Release.objects.create(request=request, state=Release.State.RELEASED, text=text)
    usability_changed.send(Release, request_ids=[request.pk])
    return request


def make_labelled(text, *names, **fields):
    """A usable request on which the named areas are settled as yes, and all others as no."""
    request = make_released(text, **fields)
    areas = Area.objects.current().values_list("pk", "name")
    weights = {str(pk): int(name in names) for pk, name in areas}
    Labels.objects.create(request=request, settled=weights, **dict.fromkeys(Scheme.values, weights))
    return request


def keep_areas(*names):
    Area.objects.exclude(name__in=names).update(retired=True)


def sample_stories(count=60, names=(HOUSING, WORK, FAMILY, NOT_LEGAL)):
    """The demo's model-labelled stories that fall within these areas, as (text, area names)."""
    lines = (
        (Path(triage.service.demo.__file__).parent / "stories.jsonl")
        .read_text("utf-8")
        .splitlines()
    )
    stories = [(story["text"], story["areas"]) for story in map(json.loads, lines)]
    return [story for story in stories if set(story[1]) <= set(names)][:count]
