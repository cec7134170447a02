from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from playwright.sync_api import expect

from tests.factories import FAMILY, HOUSING, NOT_LEGAL, WORK, area, make_request, make_user
from triage.areas.models import Area
from triage.core.errors import Conflict
from triage.desk.models import Review
from triage.desk.reviews import Shown, decide
from triage.learning.models import Suggestion


def opened(client, request):
    """Open the review page, and return a function that saves it with the named areas."""
    url = f"/requests/{request.pk}/"
    page = client.get(url).context
    hidden = {"after": page["after"], "shown": page["shown"]}
    return lambda *names, **more: client.post(
        url, {"areas": [area(name).pk for name in names], **hidden, **more}
    )


def names(review):
    return {chosen.name for chosen in review.areas.all()}


def test_a_decision_records_what_the_reviewer_was_shown(client_for, intake, suggested, version):
    request = suggested({HOUSING: 0.9, WORK: 0.2})
    save = opened(client_for(intake), request)
    Suggestion.objects.get().areas.set([area(WORK)])
    save(FAMILY)
    review = Review.objects.get()
    assert (review.by, review.version, names(review)) == (intake, version, {FAMILY})
    assert review.suggested == {str(area(HOUSING).pk): 0.9}


def test_the_second_of_two_reviewers_is_told_and_overwrites_nothing(client_for, intake):
    request, colleague = make_request(), make_user("intake", name="Sam")
    mine, theirs = opened(client_for(intake), request), opened(client_for(colleague), request)
    theirs(HOUSING)
    refused = mine(WORK)
    assert refused.status_code == 409 and "Sam reviewed this request" in refused.text
    assert names(Review.objects.get()) == {HOUSING}
    assert [option.area.name for option in refused.context["picker"].added] == [WORK]

    mine(WORK, after=refused.context["after"])
    assert (names(Review.objects.get(latest=True)), Review.objects.count()) == ({WORK}, 2)


def test_correcting_a_mistake_does_not_hide_a_colleagues_review(client_for, intake):
    request = make_request()
    mine = opened(client_for(intake), request)
    decide(request, make_user("intake"), [area(HOUSING)], 0, Shown())
    assert mine(WORK, after=mine().context["after"]).status_code == 409


@pytest.mark.usefixtures("transactional_db")
def test_of_eight_reviewers_at_once_one_succeeds():
    request, housing = make_request(), area(HOUSING)

    def attempt(user):
        try:
            return decide(request, user, [housing], 0, Shown())
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(attempt, [make_user("intake") for _ in range(8)]))
    assert [result for result in results if result] == list(Review.objects.all())
    assert Review.objects.get().latest


def test_a_double_submit_is_one_review(client_for, intake):
    save = opened(client_for(intake), make_request())
    assert [save(HOUSING).status_code, save(HOUSING).status_code] == [302, 302]
    assert Review.objects.count() == 1


@pytest.mark.parametrize(
    ("chosen", "message"), [((), "Choose at least one"), ((NOT_LEGAL, WORK), "together")]
)
def test_an_impossible_choice_is_refused(client_for, intake, chosen, message):
    assert message in opened(client_for(intake), make_request())(*chosen).text
    assert not Review.objects.exists()


def test_none_of_the_areas_is_a_decision_where_no_area_says_so(client_for, intake):
    Area.objects.filter(exclusive=True).update(retired=True)
    opened(client_for(intake), make_request())(none_applies="on")
    assert names(Review.objects.get()) == set()


def test_the_page_says_how_far_each_suggestion_can_be_trusted(
    client_for, intake, suggested, version
):
    version.evaluation = {
        "areas": {
            str(area(HOUSING).pk): {"tp": 41, "fp": 6, "fn": 5, "tn": 100},
            str(area(WORK).pk): {"tp": 5, "fp": 20, "fn": 25, "tn": 100},
        }
    }
    version.save()
    request = suggested({HOUSING: 0.9, WORK: 0.7, FAMILY: 0.6})
    page = client_for(intake).get(f"/requests/{request.pk}/").text
    assert "right 41 of 47 times" in page and "Weak: Tier IV" in page and "Not tested yet" in page


def test_a_story_is_shown_as_text_and_can_be_reviewed_with_no_worker(client_for, intake):
    request = make_request("<script>alert(1)</script>")
    page = client_for(intake).get(f"/requests/{request.pk}/").text
    assert "&lt;script&gt;alert" in page and "No worker is running" in page


def test_reviewing_by_keyboard_alone(page_for, intake, suggested, check_accessible):
    first = suggested({HOUSING: 0.9, WORK: 0.6, FAMILY: 0.3})
    second = suggested({HOUSING: 0.8})
    page = page_for(intake, viewport={"width": 390, "height": 844})
    page.goto("/requests/")
    check_accessible(page)
    page.get_by_role("link", name="Review the next request").press("Enter")
    expect(page.get_by_label("Add an area")).to_be_visible()
    page.keyboard.type("23/migr\n")
    check_accessible(page)
    page.keyboard.press("s")

    expect(page.get_by_role("heading", name=second.reference)).to_be_visible()
    assert names(first.reviews.get()) == {HOUSING, FAMILY, "Migration"}
    expect(page.get_by_label("Add an area")).to_be_visible()
    page.keyboard.type("/not a legal\ns")
    expect(page.locator(".requests").get_by_text("To hand off")).to_have_count(2)
    assert names(second.reviews.get()) == {NOT_LEGAL}


def test_saving_a_note_keeps_unsaved_ticks(page_for, intake, suggested):
    request, page = suggested({HOUSING: 0.9, WORK: 0.6}), page_for(intake)
    page.goto(f"/requests/{request.pk}/")
    expect(page.get_by_label("Add an area")).to_be_visible()
    page.keyboard.type("2/migr\n")
    page.get_by_label("Add a note").fill("Rang them.")
    page.get_by_role("button", name="Save the note").click()
    expect(page.locator(".timeline")).to_contain_text("Rang them.")
    expect(page.get_by_role("checkbox", name="Migration")).to_be_checked()
    page.get_by_role("radio", name="Offer").check()
    page.get_by_role("button", name="Save and choose a lawyer").click()
    expect(page.get_by_role("heading", name="Offer it to a lawyer")).to_be_visible()
    assert names(request.reviews.get()) == {HOUSING, "Migration"}
