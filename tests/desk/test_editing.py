"""Staff correct what is recorded about a person, on a page and through the API."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.factories import make_released, make_request
from triage.accounts import audit
from triage.desk import conflicts, editing
from triage.intake import proposals, release
from triage.intake.arrival import receive
from triage.intake.forms import is_phone_number
from triage.intake.models import Contact, Group, PublicForm, Release, Request

PHONE, NEW_PHONE = "0491 570 156", "0491 570 157"
REACH = {"phone": PHONE, "email": "kim@example.org", "safe_channels": ["call", "text", "email"]}


@pytest.fixture
def kim(intake):
    story = "I must move out in 30 days."
    return receive(by=intake, source="api", text=story, client_name="Kim Lee", contact=REACH)[0]


def drawn(response):
    """What a browser would send from the page's form."""
    form = response.context["form"]
    fields = {it.name: it.value() for it in form if it.value() not in (None, False)}
    return fields | {"as_seen": str(getattr(form, "seal", 'value=""')).split('"')[-2]}


def address(request):
    return f"/requests/{request.pk}/edit/"


def safe():
    return sorted(Contact.objects.get().safe_channels)


def test_an_edit_runs_the_checks_again_and_is_recorded_without_its_content(kim, intake, client_for):
    make_request(other_party="Zoltan Vereb")
    client, day = client_for(intake), timezone.localdate() - timedelta(5)
    typed = {
        "client_name": "Zoltan Vereb",
        "received": day,
        "language": "auslan",
        "postcode": "3000",
    }
    client.post(address(kim), drawn(client.get(address(kim))) | typed)
    kim = Request.objects.get(pk=kim.pk)
    assert conflicts.Check(kim).standing and kim.deadlines.get().date == day + timedelta(30)
    what = "Changed the details: their name, date received, postcode, preferred language"
    assert list(kim.events.values_list("what", "note")) == [(what, "")]
    assert "Vereb" not in str(list(audit.events_about(kim.pk).values()))
    assert kim.reference in client.get("/requests/", {"q": "vereb"}).text


def test_saving_the_page_untouched_changes_nothing_even_with_untidy_details(intake, client_for):
    contact = {"phone": "04", "language": "vi", "answers": [["Old\nquestion?", "One\nTwo"]]}
    groups = [Group.objects.create(name="New", approved=False), Group.objects.first()]
    Group.objects.filter(approved=True).update(retired=True)
    added, _ = receive(by=intake, source="api", text="Hi", contact=contact, groups=groups)
    client = client_for(intake)
    assert client.post(address(added), drawn(client.get(address(added)))).status_code == 302
    assert not added.events.exists() and added.groups.count() == 2


def test_a_new_number_is_not_safe_until_it_is_ticked_again(kim, intake, client_for):
    client = client_for(intake)
    asked = client.post(address(kim), drawn(client.get(address(kim))) | {"phone": NEW_PHONE})
    assert "ticks have been cleared" in asked.text and drawn(asked)["safe_channels"] == ["email"]
    client.post(address(kim), drawn(asked) | {"safe_channels": ["email", "text"]})
    assert (Contact.objects.get().phone, safe()) == (NEW_PHONE, ["email", "text"])


def test_an_old_tab_cannot_tick_a_number_that_it_never_showed(kim, intake, client_for):
    client = client_for(intake)
    old = drawn(client.get(address(kim))) | {"safe_channels": ["call", "voicemail"]}
    editing.edit(kim, intake, {"phone": NEW_PHONE})
    refused = client.post(address(kim), old | {"other_party": "Acme Pty Ltd"})
    assert NEW_PHONE in refused.text and safe() == ["email"]
    client.post(address(kim), drawn(refused))
    kim.refresh_from_db()
    assert (kim.other_party, Contact.objects.get().phone, safe()) == ("Acme Pty Ltd", NEW_PHONE, [])


def test_the_api_edits_only_what_is_sent(kim, intake, api_for):
    api, url = api_for(intake), f"/api/v1/requests/{kim.reference}/"
    tag = api.get(url)["ETag"]
    sent = {"contact": {"email": "k@example.org", "language": "Arabic"}, "former_names": ["Kim Wu"]}
    shown = api.patch(url, sent, HTTP_IF_MATCH=tag).json()
    assert (shown["client_name"], shown["former_names"]) == ("Kim Lee", ["Kim Wu"])
    assert (shown["contact"]["language"], safe()) == ("ar", ["call", "text"])
    assert api.patch(url, sent).status_code == 200 and kim.events.count() == 1
    for stale in ({"contact": {"interpreter": True}}, {"client_name": "K"}, {"groups": []}):
        assert api.patch(url, stale, HTTP_IF_MATCH=tag).status_code == 412
    for bad in ({"text": "x"}, {"contact": {"fone": "1"}}, {"contact": {"phone": "04"}}, []):
        assert api.patch(url, bad).status_code == 400


def test_a_past_clients_names_can_be_edited_but_not_emptied(intake, client_for):
    past = make_request("", source="past", client_name="Ann Smyth")
    client = client_for(intake)
    fields = drawn(client.get(address(past)))
    assert "no name" in client.post(address(past), fields | {"client_name": ""}).text
    client.post(
        address(past), fields | {"client_name": "Ann Okafor", "other_parties": "A Ltd\nB Ltd"}
    )
    assert conflicts.Check(make_request(other_party="Ann Okafor")).standing
    assert past.other_parties == ["A Ltd", "B Ltd"]


def test_a_name_that_is_taken_off_is_no_longer_a_conflict(kim, intake):
    other = make_request(other_party="Kim Lee")
    editing.edit(kim, intake, client_name="")
    assert not conflicts.Check(other).standing


def test_a_released_text_that_holds_a_newly_recorded_name_is_pulled_back(intake):
    request = make_released("Thandiwe rang for me about the rent.")
    editing.edit(request, intake, {"asked_by": "Thandiwe Dube"})
    row = Release.objects.get()
    assert (row.state, row.flag_note) == ("flagged", proposals.NOW_IDENTIFIES)
    assert release.findings(Request.objects.get(), row.text)[0].words == "Thandiwe"


def test_a_proposal_that_missed_a_newly_recorded_name_is_made_again(intake):
    request = make_request("sunny kept my bond")
    proposals._store(request, [], request.text, [])
    request.steps.update(status="done")
    editing.edit(request, intake, other_party="Sunny Rao")
    assert not Release.objects.exists() and request.steps.get(stage="redaction").status == "waiting"


@pytest.mark.parametrize(
    ("typed", "passes"),
    [
        *((it, False) for it in ("04", "0412 345", "none", "+61 4", "+999 1234 5678", "٠٤")),
        *((it, True) for it in (PHONE, "(03) 5550 1234 x12", "+44 20 7946 0958", "٠٤٩١٥٧٠١٥٦")),
        *(
            (it, True)
            for it in ("sister: 0491570156", "０４９１５７０１５６", f"{PHONE} / {NEW_PHONE}")
        ),
    ],
)
def test_a_phone_number_must_be_one_that_could_be_dialled(typed, passes):
    assert is_phone_number(typed) == passes


def test_the_staff_form_keeps_an_answer_whose_question_was_reworded(intake, client_for):
    PublicForm(questions="Do you rent? | Yes | No").save()
    client = client_for(intake)
    page = client.get("/add/")
    [name] = page.context["form"].questions
    PublicForm(questions="Are you a tenant? | Yes | No").save()
    typed = {"text": "Hi", name: "Yes", "language": "Vietnamese", "interpreter": "on"}
    client.post("/add/", drawn(page) | typed | {"came_by": "phone", "asked_by": "Mai Tran"})
    contact = Contact.objects.get()
    assert (contact.answers, contact.language) == ([["Do you rent?", "Yes"]], "vi")
    assert (contact.interpreter, contact.came_by, contact.asked_by) == (True, "phone", "Mai Tran")


def test_a_used_form_that_comes_back_whole_passes_nothing_on(intake, client_for):
    client, groups = client_for(intake), [it.pk for it in Group.objects.all()[:2]]
    first = {"text": "One", "phone": PHONE, "safe_channels": ["voicemail"], "consent": "on"}
    first = drawn(client.get("/add/")) | first | {"groups": groups[:1], "came_by": "letter"}
    client.post("/add/", first)
    again = client.post("/add/", first | {"text": "Two", "client_name": "Bo Li", "groups": groups})
    client.post("/add/", drawn(again))
    second = Request.objects.get(text="Two")
    assert (second.client_name, second.consent) == ("Bo Li", False)
    assert [it.pk for it in second.groups.all()] == groups[1:] and not hasattr(second, "contact")


@pytest.mark.parametrize("scripts", [True, False])
def test_back_after_adding_a_request_gives_an_empty_form(intake, page_for, scripts):
    page = page_for(intake, java_script_enabled=scripts)
    page.goto("/add/")
    page.get_by_label("Their story", exact=True).fill("My boss owes me wages.")
    page.get_by_label("Phone number").fill(PHONE)
    for label in ("Voicemail", "Seniors", "They agree"):
        page.get_by_label(label).check()
    page.get_by_role("button", name="Add request").click()
    expect(page.get_by_text("has been added")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Their story", exact=True)).to_be_empty()
    expect(page.locator("input:checked")).to_have_count(0)


def test_two_people_edit_one_request_and_add_to_its_story(kim, intake, page_for, check_accessible):
    one, other = page_for(intake), page_for(intake, viewport={"width": 390, "height": 800})
    for page in (one, other):
        page.goto(f"/requests/{kim.pk}/")
        page.get_by_role("link", name="Edit details").click()
    one.get_by_label("Text message").uncheck()
    one.get_by_role("button", name="Save").click()
    expect(one.get_by_text("The details are saved")).to_be_visible()
    other.get_by_label("Preferred language").fill("Dari")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("changed while you had it open")).to_be_visible()
    check_accessible(other)
    other.get_by_role("button", name="Save").click()
    other.get_by_text("Add to the story").click()
    other.get_by_label("What they have told you since").fill("My hearing is tomorrow.")
    other.get_by_role("button", name="Add it").dblclick()
    expect(other.get_by_text("Due tomorrow")).to_be_visible()
    assert (safe(), Contact.objects.get().language) == (["call", "email"], "Dari")
    assert Request.objects.get().text.count("hearing") == 1
