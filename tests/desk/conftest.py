import pytest
from django.utils import timezone

from tests.factories import STORY, area, make_request
from triage.areas.models import Area
from triage.intake.importing import import_requests
from triage.intake.models import Request
from triage.learning.models import ModelVersion, Suggestion
from triage.tables import jsonl_chunks


@pytest.fixture
def blind_share(settings):
    """No request is blind, until a test calls this with another share."""
    return lambda share: setattr(settings, "BLIND_SHARE", share)


@pytest.fixture
def api(api_for, intake):
    return api_for(intake)


@pytest.fixture
def listed(client_for, intake):
    """The ids on the queue page, in order."""

    def listed(**query):
        return [
            row.reference for row in client_for(intake).get("/requests/", query).context["rows"]
        ]

    return listed


@pytest.fixture
def do(client_for, intake):
    """Submit one of the review page's forms."""

    def do(request, action, **fields):
        return client_for(intake).post(f"/requests/{request.pk}/do/{action}/", fields)

    return do


@pytest.fixture
def page_of(client_for, intake):
    return lambda request: client_for(intake).get(f"/requests/{request.pk}/")


@pytest.fixture
def imported(db, tmp_path):
    """Import these rows as a file, and return the requests by id."""

    def imported(*rows):
        file = tmp_path / "requests.jsonl"
        file.write_text("".join(jsonl_chunks(rows)), "utf-8")
        import_requests(file)
        return Request.objects.in_bulk(field_name="reference")

    return imported


@pytest.fixture
def version(db):
    area_ids = list(Area.objects.values_list("pk", flat=True))
    return ModelVersion.objects.create(trained_at=timezone.now(), area_ids=area_ids, active=True)


@pytest.fixture
def suggested(version):
    """A waiting request with the given probabilities, by area name."""

    def suggested(probabilities, text=STORY, **fields):
        request = make_request(text, **fields)
        scores = {str(area(name).pk): p for name, p in probabilities.items()}
        stored = Suggestion.objects.create(request=request, version=version, probabilities=scores)
        stored.areas.set(area(name) for name, p in probabilities.items() if p >= 0.5)
        request.steps.filter(stage="areas").update(status="done")
        return request

    return suggested
