import pytest

from tests.desk.steps import BRIEF, THREAT, in_days, ready_for_a_lawyer
from tests.factories import make_request, make_user
from triage.accounts import audit
from triage.desk import briefs, cases, deadlines, judgements, matters
from triage.desk.models import Answer, Event, Matter
from triage.intake.models import Contact, Request

NAMES = ("Okafor", "Quibell")
REST = (THREAT, "In English.", "0491 570 006", "From my uncle", "Bisi Adeyo", "CASE-77")


def among(text, *secrets):
    return [secret for secret in secrets if secret in text]


def trail(request):
    return list(audit.events_about(request.pk).order_by("pk").values_list("detail", flat=True))


def test_an_offer_shows_the_need_for_an_interpreter_and_identifies_nobody(
    matter, intake, everything_seen
):
    matters.tell_lawyer(matter.request, intake, "Mornings suit them.")
    seen = everything_seen()
    assert among(seen, *NAMES, *REST) == [] and "<strong>Needed" in seen
    assert seen.count(BRIEF) == seen.count("Vietnamese") == seen.count("Mornings suit") == 2


def test_a_message_that_identifies_someone_is_refused_and_kept(matter, lawyer, do, api):
    names = "Ring ADA first", "It is okafor's third", "v Quibell", "Ask Bisi"
    for message in (*names, "On 0491570006", "ada@example.org"):
        sent = api.post("/api/v1/requests/CASE-77/tell-lawyer/", {"message": message})
        assert sent.status_code == 400, message
    matters.decline(matter)
    page = do(matter.request, "offer", lawyer=lawyer.pk, message=message, hours=24)
    assert "must identify nobody. Reword" in page.text and '"24" selected' in page.text
    assert page.context["typed"]["offer"]["message"] == message
    assert list(Matter.objects.values_list("message", flat=True)) == [""]


def test_a_message_is_withheld_once_it_holds_a_name_that_was_recorded_later(
    lawyer, intake, page_of
):
    matter = matters.offer(ready_for_a_lawyer(), intake, lawyer, "Zelnick is the agent.")
    Request.objects.update(other_party="Ivo Zelnick")
    assert briefs.read(Matter.objects.get(pk=matter.pk)).message == ""
    assert "hidden until they accept" in page_of(matter.request).text


def test_names_are_given_for_a_conflict_check_and_that_is_recorded(
    matter, lawyer, tab, api_for, everything_seen
):
    tab()("ask-for-names")
    assert api_for(lawyer).post(f"/api/v1/matters/{matter.pk}/ask-for-names/").status_code == 204
    assert among(everything_seen(), *NAMES, *REST) == [*NAMES]
    assert matter.request.events.get(kind=Event.Kind.NAMES_DISCLOSED).by == lawyer
    assert trail(matter.request).count(Event.Kind.NAMES_DISCLOSED.label) == 1


def test_accepting_gives_the_real_story_the_answers_and_the_warnings(
    matter, lawyer, intake, tab, client_for, api_for
):
    request = matter.request
    Answer.objects.create(request=request, question="When?", text="Last Friday", own=True)
    judgements.act_on_flag(request, intake, request.flags.get().kind, "She is at a refuge.")
    cases.add_note(request, intake, "For staff alone.")
    tab()("accept")
    for page in (
        client_for(lawyer).get(f"/matters/{matter.pk}/"),
        client_for(lawyer).get(f"/matters/{matter.pk}/intake-record/"),
        client_for(intake).get(f"/requests/{request.pk}/intake-record/"),
        api_for(lawyer).get(f"/api/v1/matters/{matter.pk}/"),
    ):
        wanted = [*NAMES, *REST, f"{in_days(20):%d %B %Y}", "Last Friday", "at a refuge"]
        assert among(page.text, *wanted, "For staff alone", "Seniors") == wanted
    assert "Ada Okafor" in client_for(lawyer).get("/matters/").text
    assert trail(request).count("Opened the intake record") == 2


def test_the_intake_record_says_nothing_of_another_client(matter, intake, client_for):
    make_request(client_name="Max Quibell", reference="OTHER-1")
    matters.withdraw(matter.request, intake)
    cases.close(matter.request, intake, "conflict", "We act in OTHER-1.")
    page = client_for(intake).get(f"/requests/{matter.request_id}/intake-record/").text
    assert "Ada Okafor" in page and among(page.lower(), "other-1", "conflict of") == []


@pytest.mark.parametrize("ending", ["finish", "decline", "withdraw"])
def test_access_is_one_lawyers_and_ends_with_the_matter(matter, intake, everything_seen, ending):
    matters.ask_for_names(matter), matters.accept(matter)
    private = (*NAMES, *REST, BRIEF, "VEVENT")
    assert among(everything_seen(make_user("lawyer")), *private) == []
    if ending == "withdraw":
        matters.withdraw(matter.request, intake)
    else:
        matters.ANSWERS[ending](matter)
    assert among(everything_seen(), *private) == []


CHANGES = {
    "Phone call": lambda *_: Contact.objects.update(safe_channels=["text"]),
    "Phone number": lambda *_: Contact.objects.update(phone=""),
    "Safety flag: Self-harm": lambda it, by: judgements.raise_flag(it, by, "self_harm"),
    "Deadline": lambda it, by: deadlines.add_deadline(it, by, "hearing", in_days(2)),
    "Message from staff": lambda it, by: matters.tell_lawyer(it, by, "Ada has moved."),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_after_accepting_is_shown_until_the_lawyer_confirms_it(
    what, matter, lawyer, intake, tab, api_for, client_for, page_of
):
    api, url = api_for(lawyer), f"/api/v1/matters/{matter.pk}/"
    matters.accept(matter)
    assert api.get(url).json()["changes"] == {}
    older = tab()
    CHANGES[what](matter.request, intake)
    refused = older("acknowledge")
    assert refused.status_code == 409 and "Read this before" in refused.text
    [label] = api.get(url).json()["changes"]
    assert label.startswith(what[:12]) and api.get("/api/v1/matters/").json()[0]["changed"]
    assert "read what has changed" in client_for(lawyer).get("/matters/").text
    assert "not yet confirmed reading" in page_of(matter.request).text
    tab()("acknowledge")
    assert api.get(url).json()["changes"] == {}


def test_the_lawyer_of_a_matter_from_an_earlier_release_confirms_it_all_once(matter):
    matters.accept(matter)
    Matter.objects.update(precautions_read="")
    assert briefs.read(Matter.objects.get()).changes["Voicemail"].startswith("Not safe")
    matters.acknowledge(matter)
    assert briefs.read(Matter.objects.get()).changes == {}
