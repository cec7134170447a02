import html
import re
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.test import Client

from triage.intake import receipts
from triage.intake.floods import Limit
from triage.intake.models import Group, PublicForm, Request
from triage.intake.views.public_form import CONFIRM
from triage.service.demo.filling import open_public_form

STORY = "My ex took my car & says <he> will\nhurt me if I call anyone."
ANSWERS = {"key": "one", "text": STORY, "phone": "0491 570 156", "safe_channels": ["text"]}


@pytest.fixture
def visitor(db):
    open_public_form()
    return Client(enforce_csrf_checks=True)


def send(visitor, headers=None, **changes):
    return visitor.post("/ask/", ANSWERS | changes, headers=headers, follow=True)


def shown_back(response):
    return html.unescape(re.search(r"<textarea.*?>\n(.*?)</textarea>", response.text, re.S)[1])


def send_again(visitor, response):
    data = {"text": [shown_back(response)]}
    for name, value in re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', response.text):
        data.setdefault(name, []).append(html.unescape(value))
    return visitor.post("/ask/", data, follow=True)


def test_it_is_closed_until_an_admin_opens_it(admin, client_for):
    closed = Client().get("/ask/")
    assert closed.status_code == 404
    assert "<form" not in closed.text
    assert 'href="tel:1800737732"' in closed.text
    client = client_for(admin)
    settings = client.get("/public-form/").context["form"].initial | {"is_open": True}
    assert "service_name" in client.post("/public-form/", settings).context["form"].errors
    settings["service_name"] = "Hill <Legal>"
    wrong = client.post(
        "/public-form/", settings | {"crisis_contacts": "Police", "exit_url": "x:y"}
    )
    assert set(wrong.context["form"].errors) == {"crisis_contacts", "exit_url"}
    client.post("/public-form/", settings)
    assert "Hill &lt;Legal&gt;" in Client().get("/ask/").text


def test_a_request_arrives_whole_and_leaves_nothing_in_the_browser(visitor):
    page = visitor.get("/ask/")
    postcode, card = (field.name for field in page.context["form"].questions[:2])
    group = Group.objects.first()
    sent = send(visitor, other_party="Sam", groups=[group.pk], **{postcode: "3000", card: "No"})
    request = Request.objects.get()
    assert (request.text, request.other_party, request.source) == (STORY, "Sam", "public")
    assert not request.consent
    assert list(request.groups.all()) == [group]
    assert (request.contact.phone, request.contact.safe_channels) == ("0491 570 156", ["text"])
    assert [answer for _, answer in request.contact.answers] == ["3000", "No"]
    assert request.reference in sent.text
    assert request.reference not in sent.redirect_chain[0][0]
    assert not visitor.cookies
    for response in page, sent:
        assert response["Cache-Control"] == "no-store"
        assert "<title>Online form</title>" in response.text


def test_a_story_alone_is_enough(visitor):
    sent = visitor.post("/ask/", {"text": "help\0 me"}, follow=True)
    assert Request.objects.get().text == "help me"
    assert "please contact us" in sent.text


def test_sending_twice_is_one_request_but_a_correction_is_not_dropped(visitor):
    first, second = send(visitor), send(visitor)
    assert first.context["receipt"].reference == second.context["receipt"].reference
    assert Request.objects.count() == 1
    send(visitor, phone="0491 570 157")
    send(visitor, key="someone else")
    assert Request.objects.count() == 3


def test_the_reference_is_not_shown_to_whoever_opens_the_history_later(visitor, monkeypatch):
    address = send(visitor).redirect_chain[0][0]
    monkeypatch.setattr(receipts, "SHOWN_FOR", timedelta(seconds=-1))
    assert Request.objects.get().reference not in visitor.get(address).text


@pytest.mark.parametrize(
    "mistake",
    [{"email": "nope"}, {"phone": ""}, {"safe_channels": []}, {"text": STORY * 1000}],
    ids=["email", "no number", "no safe way", "too long"],
)
def test_a_mistake_keeps_the_story(visitor, mistake):
    response = send(visitor, **mistake)
    assert "Not sent yet" in response.text
    assert shown_back(response) == mistake.get("text", STORY)
    assert not Request.objects.exists()


def test_the_form_closing_meanwhile_keeps_every_answer(visitor):
    PublicForm.objects.update(is_open=False)
    held = send(visitor, safe_channels=["call", "text"])
    assert (held.status_code, Request.objects.count()) == (403, 0)
    assert "front desk" in held.text
    PublicForm.objects.update(is_open=True)
    send_again(visitor, held)
    request = Request.objects.get()
    assert (request.text, request.contact.safe_channels) == (STORY, ["call", "text"])


def test_a_database_that_is_down_keeps_the_story_and_logs_none_of_it(visitor, caplog):
    def down(*_):
        raise OperationalError("gone")

    with connection.execute_wrapper(down):
        held, opened = send(visitor), visitor.get("/ask/")
    assert (held.status_code, shown_back(held)) == (503, STORY)
    assert "tel:000" in held.text and "tel:000" in opened.text
    assert "car" not in " ".join(caplog.messages)
    send_again(visitor, held)
    assert Request.objects.get().text == STORY


def test_another_site_cannot_send_it_unseen(visitor):
    held = send(visitor, {"Sec-Fetch-Site": "cross-site"})
    assert CONFIRM in held.text
    assert not Request.objects.exists()


def test_the_limit_is_for_each_address_and_keeps_the_story(visitor, settings, monkeypatch):
    monkeypatch.setattr(Limit, "rate", "2/hour")
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 1
    library = {"X-Forwarded-For": "192.0.2.1"}
    for _ in range(3):
        send(visitor, library, email="mistakes do not count")
    assert [send(visitor, library, key=key).status_code for key in "aab"] == [200] * 3
    held = send(visitor, {"X-Forwarded-For": "198.51.100.9, 192.0.2.1"}, key="c")
    assert (held.status_code, shown_back(held)) == (429, STORY)
    assert send(visitor, {"X-Forwarded-For": "192.0.2.2"}, key="c").status_code == 200
    with connection.cursor() as cursor:
        cursor.execute("SELECT cache_key FROM cache")
        assert "192.0" not in str(cursor.fetchall())


def test_staff_record_contact_details_too(intake, client_for):
    client_for(intake).post(
        "/add/", {"text": STORY, "email": "a@example.org", "safe_times": "Noon"}
    )
    contact = Request.objects.get().contact
    assert (contact.email, contact.safe_times, contact.safe_channels) == (
        "a@example.org",
        "Noon",
        [],
    )
