import csv
import io
import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.factories import make_request
from triage.accounts import audit
from triage.accounts.models import AuditEvent

pytestmark = pytest.mark.django_db


@pytest.fixture
def trail(client_for, admin):
    client = client_for(admin)
    return lambda name="accounts:audit", **query: client.get(reverse(name), query)


def details(response):
    return [event.detail for event, _ in response.context["rows"]]


def test_a_request_is_found_in_exactly_the_events_that_hold_it():
    rng = random.Random(1)
    ids = [*range(1, 200), 2**40]
    held = {str(n): rng.sample(ids, rng.choice([0, 1, 2, 20, 190])) for n in range(30)}
    for detail, request_ids in held.items():
        audit.record(None, "viewed", detail, request_ids)
    for request_id in ids:
        found = sorted(audit.events_about(request_id).values_list("detail", flat=True))
        assert found == sorted(detail for detail in held if request_id in held[detail])


def test_the_trail_filters_by_person_action_and_reference(trail, intake):
    one, other = make_request(), make_request()
    audit.record(intake, "viewed", "One", [one.pk])
    audit.record(intake, "changed", "Other", [other.pk])
    audit.record(None, "exported", "Both", [one.pk, other.pk])
    assert details(trail(request=one.reference.lower())) == ["Both", "One"]
    assert details(trail(person=intake.email.upper())) == ["Other", "One"]
    assert details(trail(request=other.reference, action="exported")) == ["Both"]
    assert one.text not in trail().text


@pytest.mark.parametrize(
    "query", [{"request": "NOPE"}, {"person": "who"}, {"before": "9" * 30}, {"request": "\0"}]
)
def test_a_filter_that_names_nothing_shows_nothing(trail, query):
    audit.record(None, "viewed", "Something")
    response = trail(**query)
    assert response.context["form"].errors and not details(response)
    assert trail("accounts:audit-export", **query).status_code == 400


def test_pages_hold_every_event_once_in_a_constant_number_of_queries(trail, intake):
    request = make_request()
    for number in range(120):
        audit.record(intake, "viewed", str(number), [request.pk])
    seen, counts, before = [], set(), ""
    while before is not None:
        with CaptureQueriesContext(connection) as queries:
            response = trail(before=before)
        seen += details(response)
        counts.add(len(queries))
        before = response.context["older"]
    assert seen == [str(number) for number in reversed(range(120))]
    assert len(counts) == 1


def test_the_export_has_a_row_for_each_request_and_is_itself_audited(trail, admin, intake):
    one, erased = make_request(reference="=SUM(A1)"), make_request()
    audit.record(intake, "viewed", "Queue", [one.pk, erased.pk])
    erased.delete()

    def exported(**query):
        text = trail("accounts:audit-export", **query).getvalue().decode("utf-8-sig")
        return [(row["person"], row["id"]) for row in csv.DictReader(io.StringIO(text))]

    viewed = (intake.email, "'=SUM(A1)")
    assert exported() == [(admin.email, ""), viewed, (intake.email, "(erased)")]
    assert exported(request=one.reference) == [viewed]
    assert AuditEvent.objects.filter(user=admin, action="exported").count() == 2
