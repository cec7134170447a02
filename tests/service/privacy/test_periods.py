import pytest
from django.core.exceptions import ValidationError

from tests.pages import Page
from triage.service.privacy.models import Retention
from triage.service.privacy.periods import MOST_DAYS, PeriodField, in_words

clean = PeriodField(required=False).clean


def test_a_period_is_read_as_people_write_it():
    days = {"7 years": 2557, " 7YRS. ": 2557, "2,557": 2557, "18 months": 548, "1.5 years": 548}
    days |= {"6 weeks": 42, "90d": 90, "": None}
    assert {typed: clean(typed) for typed in days} == days
    for typed in (
        "seven years",
        "7 m",
        "0",
        "-1",
        "1,5 years",
        "7 years 6 months",
        "101 years",
        "1e3",
    ):
        with pytest.raises(ValidationError):
            clean(typed)


def test_every_period_is_shown_in_words_that_read_back_the_same():
    assert [in_words(days) for days in (1, 30, 183, 2557)] == [
        "1 day",
        "30 days",
        "6 months",
        "7 years",
    ]
    assert all(clean(in_words(days)) == days for days in range(1, MOST_DAYS + 1, 3))


def test_only_shortening_asks_first_and_nothing_turns_it_off_unsaid(admin, client_for):
    Retention(days=3653).save()
    page = Page(client_for(admin), "/privacy/")
    assert "Give a number in digits" in page.send(days="seven years").text
    asking = page.send(days="7 years")
    assert "This will erase 0 requests" in asking.text and Retention.load().days == 3653
    asking.send()
    assert "changed while you had it open" in page.send(days="").text
    assert Retention.load().days == 2557
    Page(page.client, "/privacy/").send(days="8 years")
    assert Retention.load().days == 2922
    Page(page.client, "/privacy/").send(days="")
    assert "Retention is off." in page.client.get("/privacy/").text
