import random
import re

import pytest
from django.core import signing

from reporting.blind_reviews import live_accuracy
from tests.desk.steps import THREAT, reviewed
from tests.factories import FAMILY, HOUSING, WORK, area, make_request
from triage.desk.models import Case, Evidence, Neighbour, Review
from triage.desk.reviews import Shown, decide
from triage.learning.models import Decision


@pytest.fixture
def hidden(suggested, blind_share):
    past = reviewed("An older story.", WORK)
    blind_share(1)
    request = suggested({HOUSING: 0.93}, THREAT, reference="hidden")
    Evidence.objects.create(request=request, passages={area(HOUSING).pk: [[0, 5]]})
    request.steps.filter(stage="evidence").update(status="done")
    Neighbour.objects.create(request=request, other=past, likeness=0.6)
    return request


def test_about_a_tenth_of_an_import_is_blind(imported, blind_share):
    blind_share(0.1)
    random.seed(0)
    imported(*({"id": n, "text": "A story."} for n in range(2000)))
    assert 130 < Case.objects.filter(blind=True).count() < 270


def test_nothing_gives_away_a_hidden_suggestion(hidden, page_of, client_for, intake, api, listed):
    page = page_of(hidden)
    assert "Violence or abuse</h2>" in page.text and "Suggestions are hidden" in page.text
    assert not any(sign in page.text for sign in ("93%", "Similar past"))
    assert not re.search(r'name="areas"[^>]* checked', page.text)
    assert signing.loads(page.context["shown"], salt=f"review {hidden.pk}")["suggested"] == {}
    assert client_for(intake).get("/requests/").context["rows"][0].suggested == []
    assert (listed(area=area(HOUSING).pk), listed(area="none")) == ([], ["hidden"])
    urls = ("requests/hidden/", "requests/hidden/context/", "queue/?status=waiting")
    for url in (*urls, "requests/?stage=waiting"):
        response = api.get(f"/api/v1/{url}")
        assert response.status_code == 200
        assert HOUSING not in response.text and WORK not in response.text


def test_a_blind_review_records_the_suggestion_and_stays_out_of_training(hidden, api, version):
    api.post("/api/v1/requests/hidden/reviews/", {"areas": [FAMILY]})
    review = hidden.reviews.get()
    assert (review.blind, review.version) == (True, version)
    assert review.suggested == {str(area(HOUSING).pk): 0.93}
    assert not Decision.objects.filter(pk=hidden.pk).exists()
    assert api.get("/api/v1/requests/hidden/").json()["suggestion"]["suggested"] == [HOUSING]
    context = api.get("/api/v1/requests/hidden/context/").json()
    assert context["evidence"] and context["similar"][0]["areas"] == [WORK]


def test_any_other_review_is_offered_to_training(intake):
    request = make_request()
    decide(request, intake, [area(WORK)], 0, Shown())
    weights = Decision.objects.get(pk=request.pk).weights
    assert [key for key, weight in weights.items() if weight] == [str(area(WORK).pk)]


def test_live_accuracy_comes_from_blind_first_reviews(suggested, blind_share, intake):
    def review(*names):
        request = suggested({HOUSING: 0.9})
        decide(request, intake, [*map(area, names)], 0, Shown.of(request.suggestion))
        return request

    for _ in range(12):
        review(HOUSING)
    blind_share(1)
    assert live_accuracy().blind.f1.value is None
    for _ in range(6):
        review(HOUSING, FAMILY)
        decide(review(WORK), intake, [area(HOUSING)], 1, Shown())
    decide(make_request(), intake, [area(WORK)], 0, Shown())

    found = live_accuracy()
    assert Review.objects.filter(blind=True).count() == 13 and found.blind.reviews == 12
    # 6 suggestions were kept and 6 dropped, and 12 areas were added.
    assert (found.blind.precision.value, found.blind.recall.value) == (6 / 12, 6 / 18)
    assert found.blind.f1.low < found.blind.f1.value == 12 / 30 < found.blind.f1.high
    assert found.deference.value == pytest.approx(0.6) and found.staff_defer
