import re
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.desk.steps import THREAT, hearing_in, offered
from tests.factories import make_user
from triage.intake.models import Contact, Group


@pytest.fixture
def lawyer(db):
    return make_user("lawyer", name="Lee Ashdown")


@pytest.fixture
def matter(lawyer):
    names = {"client_name": "Ada Okafor", "other_party": "Max Quibell", "reference": "CASE-77"}
    matter = offered(lawyer, f"{THREAT} {hearing_in(20)}", translation="In English.", **names)
    Contact.objects.create(
        request=matter.request,
        phone="0491 570 006",
        email="ada@example.org",
        safe_channels=["call", "text"],
        answers=[["Do you rent?", "From my uncle"]],
        language="vi",
        interpreter=True,
        asked_by="Bisi Adeyo",
        relationship="Sister",
    )
    matter.request.groups.add(Group.objects.get(name="Seniors"))
    return matter


@pytest.fixture
def everything_seen(client_for, api_for, lawyer, matter):
    """Every page and endpoint that a lawyer has, as one text."""

    def seen(person=lawyer):
        paths = "matters/", f"matters/{matter.pk}/"
        more = f"matters/{matter.pk}/intake-record/", "matters/deadlines.ics"
        client, api = client_for(person), api_for(person)
        pages = [client.get(f"/{path}").text for path in (*paths, *more)]
        return " ".join([*pages, *(api.get(f"/api/v1/{path}").text for path in paths)])

    return seen


@pytest.fixture
def tab(client_for, lawyer, matter):
    """Open the matter, and return what presses a button on the page as it then was."""

    def tab():
        client, url = client_for(lawyer), f"/matters/{matter.pk}/"
        seal = re.search('name="as_seen" value="(.*?)"', client.get(url).text)[1]
        return lambda answer, **more: client.post(url, {"answer": answer, "as_seen": seal, **more})

    return tab


@pytest.fixture
def wait(monkeypatch):
    real, passed = timezone.now, [timedelta()]
    monkeypatch.setattr(timezone, "now", lambda: real() + sum(passed, timedelta()))
    return lambda **time: passed.append(timedelta(**time))
