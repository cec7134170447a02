import time

import pytest
from django.contrib.messages import get_messages
from django.utils import timezone

from tests.desk.steps import THREAT, assessed, hearing_in, in_days, reviewed
from tests.factories import STORY, make_request, make_user
from triage.desk import follow_ups, owners
from triage.desk.models import Hold


@pytest.fixture
def client(client_for, intake):
    return client_for(intake)


@pytest.fixture
def colleague(db, client_for):
    return client_for(make_user("intake", name="Ada"))


def at(request):
    return f"/requests/{request.pk}/"


def said(response):
    return " ".join(map(str, get_messages(response.wsgi_request)))


def test_next_says_what_it_passes_over_and_who_has_it(client, colleague):
    urgent, calm = make_request(THREAT, reference="a"), make_request()
    colleague.get(at(urgent))
    response = client.get("/requests/next/")
    assert (response.url, said(response)) == (
        at(calm),
        "Passed over a (now): Ada is working on it.",
    )
    assert client.get(f"{at(calm)}next/").url == "/requests/"


def test_two_people_who_ask_together_get_different_requests(client, colleague):
    make_request(), make_request()
    assert client.get("/requests/next/").url != colleague.get("/requests/next/").url


@pytest.mark.parametrize("how", ["queue", "another", "lapse"])
def test_a_request_that_was_left_is_next(client, colleague, how):
    urgent, calm = make_request(THREAT), make_request()
    colleague.get(at(urgent))
    if how == "lapse":
        Hold.objects.update(until=timezone.now())
    else:
        colleague.get("/requests/" if how == "queue" else at(calm))
    assert client.get("/requests/next/").url == at(urgent)


def test_leaving_a_page_does_not_release_the_one_that_replaced_it(client):
    request = make_request()
    old, _ = client.get(at(request)).context["hold"], client.get(at(request))
    client.post(f"{at(request)}hold/", {"page": old, "where": "gone"})
    assert Hold.objects.exists()


def test_only_skip_remembers_and_only_until_the_level_changes(client):
    first, second, third = make_request(), make_request(), make_request()
    client.get(at(first))
    assert client.get(f"{at(second)}next/").url == at(first)
    response = client.get(f"{at(first)}next/")
    assert response.url == at(third) and "you skipped it" in said(response)
    assessed(first, ["self_harm"], imminence=0.9)
    assert client.get(f"{at(third)}next/").url == at(first)


def test_a_reviewed_request_that_becomes_now_is_next(client):
    request, _ = reviewed(), make_request()
    assert client.get("/requests/next/").url != at(request)
    assessed(request, ["self_harm"], imminence=0.9)
    assert client.get("/requests/next/").url == at(request)


def test_next_mentions_an_emergency_that_the_search_hides(client):
    make_request(THREAT, reference="a"), make_request()
    assert "a (now): it is outside your search" in said(client.get("/requests/next/?q=bond"))


def test_a_page_renews_its_hold_only_when_used_and_releases_it_when_left(page_for, intake):
    request, page = make_request(), page_for(intake)
    page.clock.install()
    page.goto(at(request))
    until = Hold.objects.get().until
    page.clock.fast_forward(30_000)
    assert Hold.objects.get().until == until
    with page.expect_response("**/hold/"):
        page.keyboard.press("Tab")
    assert Hold.objects.get().until > until
    page.goto("/add/")
    for _ in range(100):
        time.sleep(0.05 * Hold.objects.exists())
    assert not Hold.objects.exists()


def test_an_emergency_that_was_added_by_hand_and_left_is_next(client, colleague):
    make_request("Can I register a trade mark for my bakery?")
    landed = colleague.post("/add/", {"text": THREAT}, follow=True)
    urgent = landed.context["subject"]
    colleague.post(f"{at(urgent)}hold/", {"page": landed.context["hold"], "where": "gone"})
    assert client.get("/requests/next/").url == at(urgent)


@pytest.mark.parametrize(
    ("story", "put_off", "given"),
    [
        (STORY, "owned", False),
        (STORY, "waiting", False),
        (THREAT, "owned", True),
        (THREAT, "waiting", True),
        (hearing_in(10), "waiting", True),
    ],
    ids=range(5),
)
def test_next_leaves_what_is_owned_or_waits_unless_it_presses(client, story, put_off, given):
    request, other = make_request(story), make_user("intake")
    if put_off == "owned":
        owners.take(request, other)
    else:
        follow_ups.set_follow_up(request, other, in_days(30), waiting_for_client=True)
    response = client.get("/requests/next/")
    assert response.url == (at(request) if given else "/requests/")
    assert given or "The rest belong to colleagues" in said(response)


def test_next_gives_a_colleagues_request_to_someone_who_asks_for_theirs(client):
    owners.take(request := make_request(), other := make_user("intake"))
    assert client.get(f"/requests/next/?owner={other.pk}").url.startswith(at(request))
