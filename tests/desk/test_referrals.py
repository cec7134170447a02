import pytest
from django.utils import timezone

from tests.desk.steps import THREAT, case_of, offered, ready_for_a_lawyer, reviewed
from tests.factories import FAMILY, HOUSING, NOT_LEGAL, WORK, area, make_request, make_user
from tests.pages import Page
from triage.desk import matters
from triage.desk.models import Review, Service
from triage.guidance.models import Entry
from triage.intake.models import PublicForm


@pytest.fixture
def tenants(db):
    service = Service.objects.create(name="Tenants Line", contact="5550 1000")
    service.areas.add(area(HOUSING))
    return service


@pytest.fixture
def jobs(db):
    service = Service.objects.create(name="Work Rights", contact="5550 2000")
    service.areas.add(area(WORK))
    return service


@pytest.fixture
def opened(client_for, intake):
    return lambda request: Page(client_for(intake), f"/requests/{request.pk}/")


def referred(request):
    return [it.service for it in request.referrals.all()]


def decided(request):
    return {it.name for it in request.reviews.get(latest=True).areas.all()}


def test_referring_one_problem_leaves_the_request_open_for_the_rest(do, tenants, jobs):
    request = reviewed()
    for service in tenants, tenants, jobs:
        do(request, "refer", service=service.pk, keep_open="true")
    assert case_of(request).open and referred(request) == [tenants, jobs]
    do(request, "finish-referring"), do(request, "finish-referring")
    assert case_of(request).state == "referred"
    assert request.events.filter(kind="referred").count() == 3


def test_the_api_ends_a_request_unless_told_to_keep_it_open(api, tenants, jobs):
    reviewed(reference="a")
    assert api.post("/api/v1/requests/a/finish-referring/").status_code == 400
    kept = api.post("/api/v1/requests/a/refer/", {"service": jobs.pk, "keep_open": True}).data
    ended = api.post("/api/v1/requests/a/refer/", {"service": tenants.pk}).data
    assert (kept["stage"], ended["stage"]) == ("hand_off", "referred")
    assert [it["name"] for it in ended["referrals"]] == ["Work Rights", "Tenants Line"]


def test_taking_a_referral_back_returns_the_request_to_the_queue(do, tenants):
    request = reviewed()
    do(request, "refer", service=tenants.pk)
    do(request, "undo-referral", service=tenants.pk)
    assert case_of(request).state == "hand_off" and not referred(request)


def test_a_lawyers_client_can_be_referred_for_another_problem(do, opened, jobs):
    matters.accept(matter := offered(make_user("lawyer")))
    assert do(matter.request, "refer", service=jobs.pk).status_code == 409
    assert not referred(matter.request)
    opened(matter.request).send("do/refer/", service=jobs.pk, keep_open="true")
    assert case_of(matter.request).state == "accepted" and referred(matter.request) == [jobs]


def test_a_self_harm_flag_keeps_it_in_the_queue_until_someone_says_what_was_done(
    do, opened, client_for, intake, tenants
):
    request = make_request("I want to kill myself.")
    assert "It is flagged" in opened(request).text
    do(request, "refer", service=tenants.pk, keep_open="true")
    for action in "refer", "finish-referring":
        assert "what was done" in do(request, action, service=tenants.pk).context["problems"][0]
    assert case_of(request).open
    do(request, "finish-referring", note="Put them through to Lifeline.")
    assert not case_of(request).open
    assert "13 11 14" in client_for(intake).get(f"/requests/{request.pk}/sheet/").text


def test_the_sheet_names_our_service_and_leaves_off_what_is_retired(
    do, client_for, intake, tenants, jobs
):
    PublicForm(service_name="Harbour Legal", reach_us="Call 5550 9999").save()
    request, entry = make_request(), Entry.objects.create(question="Bonds", answer="Old advice.")
    do(request, "attach-guidance", entry=entry.pk)
    for service in tenants, jobs:
        do(request, "refer", service=service.pk)
    Entry.objects.update(retired=True), Service.objects.filter(pk=jobs.pk).update(retired=True)
    page = client_for(intake).get(f"/requests/{request.pk}/sheet/").text
    note, printed = page.split("<h1>")
    today = timezone.localdate()
    for said in "Harbour Legal", "5550 9999", f"{today.day} {today:%B %Y}", "5550 1000":
        assert said in printed
    assert not any(old in printed for old in ("Work Rights", "5550 2000", "Bonds", "Old advice"))
    assert "no longer current: Work Rights; Bonds" in note


def test_a_referral_saves_the_ticked_areas_in_the_same_step(opened, suggested, tenants):
    request = suggested({HOUSING: 0.9, WORK: 0.2})
    opened(request).send("do/refer/", service=tenants.pk, note="Rang her.")
    assert (case_of(request).state, decided(request)) == ("referred", {HOUSING})
    assert list(request.events.values_list("kind", "note").order_by("pk")) == [
        ("reviewed", ""),
        ("referred", "Rang her."),
    ]


def test_areas_that_are_already_saved_are_not_saved_again(opened, tenants):
    request = reviewed()
    opened(request).send("do/refer/", service=tenants.pk)
    assert referred(request) and Review.objects.count() == 1


@pytest.mark.parametrize(("reason", "reviews"), [("advised", 1), ("spam", 0)])
def test_closing_saves_the_ticks_unless_nobody_weighed_them(opened, suggested, reason, reviews):
    request = suggested({HOUSING: 0.9})
    opened(request).send("do/close/", reason=reason)
    assert (case_of(request).outcome, Review.objects.count()) == (reason, reviews)


def test_a_blind_review_stays_blind(opened, suggested, blind_share, api, tenants, jobs):
    blind_share(1)
    request = suggested({WORK: 0.9}, THREAT, reference="a")
    ranked = api.get("/api/v1/requests/a/context/").data["services"]
    assert [(it["name"], it["why"]) for it in ranked] == [("Tenants Line", []), ("Work Rights", [])]
    refused = opened(request).send("do/refer/", service=jobs.pk, areas=area(FAMILY).pk)
    assert "Say in the note" in refused.text and "Takes Employees" not in refused.text
    assert case_of(request).blind and not Review.objects.exists()
    refused.send("", note="She is safe.")
    assert Review.objects.get().blind and (decided(request), referred(request)) == (
        {FAMILY},
        [jobs],
    )


def test_impossible_ticks_stop_the_referral_and_lose_nothing(opened, tenants):
    request, ticks = make_request(), [area(NOT_LEGAL).pk, area(WORK).pk]
    refused = opened(request).send("do/refer/", service=tenants.pk, areas=ticks, note="Rang.")
    assert "together" in refused.text and not referred(request)
    refused.send("", areas=area(WORK).pk)
    assert referred(request) == [tenants] and request.events.filter(note="Rang.").exists()


def test_a_referral_from_an_older_page_does_not_replace_a_colleagues_review(
    opened, suggested, tenants
):
    request = suggested({HOUSING: 0.9})
    mine, theirs = opened(request), opened(request)
    theirs.send(areas=area(WORK).pk)
    refused = mine.send("do/refer/", service=tenants.pk)
    assert refused.response.status_code == 409 and f"You had: {HOUSING}" in refused.text
    refused.send("")
    assert (decided(request), referred(request)) == ({WORK}, [tenants])


def test_a_note_is_saved_along_with_the_review(opened, suggested):
    request = suggested({HOUSING: 0.9})
    opened(request).send(note="Ring after three.")
    assert decided(request) == {HOUSING} and request.events.get(kind="note").note


def test_saving_the_areas_does_not_leave_a_referral_half_made(
    opened, client_for, intake, suggested, tenants
):
    request, _ = suggested({HOUSING: 0.9}), make_request()
    then = Page(client_for(intake), opened(request).send(service=tenants.pk).response.url)
    then.send("do/refer/")
    assert referred(request) == [tenants]


def test_saving_the_note_or_searching_keeps_the_choices_without_scripts(
    opened, client_for, intake, tenants, jobs
):
    request = make_request()
    found = opened(request).send(look="", find="rights", areas=area(WORK).pk, note="Rang.")
    assert "Tenants Line" not in found.text and not request.events.exists()
    then = Page(client_for(intake), found.send("do/note/", service=jobs.pk).response.url)
    then.send("do/refer/")
    assert (decided(request), referred(request)) == ({WORK}, [jobs])
    assert request.events.filter(note="Rang.").count() == 1


def test_a_request_that_is_ready_for_a_lawyer_opens_on_refer_if_none_has_room(page_of):
    request = ready_for_a_lawyer()
    assert page_of(request).context["tab"] == "refer"
    make_user("lawyer")
    assert page_of(request).context["tab"] == "offer"
