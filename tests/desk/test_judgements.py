import pytest

from tests.desk.steps import THREAT, assessed, case_of, offered
from tests.factories import make_request, make_user
from triage.desk import briefs, screening
from triage.desk.models import Flag, Service


def kinds(request):
    return [it.kind for it in request.flags.all()], [it.kind for it in request.hints.all()]


def test_a_flag_that_the_model_doubts_becomes_a_hint_and_stays_one(page_of):
    request = assessed(make_request(THREAT))
    screening.screen_words([request])
    assert kinds(request) == ([], ["violence"]) and case_of(request).level == "routine"
    page = page_of(request).text
    assert f'<mark class="hint">{THREAT}</mark>' in page and "notice error" not in page


@pytest.mark.parametrize("action", ["raise-flag", "act-on-flag", "clear-flag", "close"])
def test_a_flag_that_a_person_has_touched_stays_a_flag(do, action):
    request = make_request(THREAT)
    do(request, action, kind="violence", reason="advised", note="Rang her.")
    assert kinds(assessed(request, hints=["violence"])) == (["violence"], [])


def test_only_new_words_in_a_translation_raise_a_hinted_kind_again(do):
    request = assessed(make_request(THREAT))
    do(request, "translate", translation="They kept my bond.", revision=0)
    assert kinds(request) == ([], ["violence"])
    do(request, "translate", translation=THREAT, revision=1)
    assert kinds(request) == (["violence"], []) and case_of(request).level == "now"


def test_staff_raise_a_hint_with_its_words(do):
    request = assessed(make_request(THREAT))
    do(request, "raise-flag", kind="violence")
    assert kinds(request) == (["violence"], []) and request.flags.get().quotes == [THREAT]


def test_a_flag_that_has_just_become_a_hint_can_still_be_cleared(api):
    assessed(make_request(THREAT, reference="a"))
    found = api.post("/api/v1/requests/a/clear-flag/", {"kind": "violence"}).json()
    assert (found["flags"][0]["verdict"], found["hints"]) == ("false_alarm", [])


@pytest.mark.parametrize(
    ("action", "level", "warned"),
    [("act-on-flag", "soon", ["Violence or abuse"]), ("clear-flag", "routine", [])],
)
def test_a_verdict_lowers_the_level_until_it_is_undone(do, action, level, warned):
    matter = offered(make_user("lawyer"), THREAT)
    request = matter.request
    do(request, action, kind="violence", note="Rang her.")
    assert (case_of(request).level, briefs.read(matter).flags) == (level, warned)
    do(request, "restore-flag", kind="violence")
    assert case_of(request).level == "now"


def test_acting_on_a_flag_needs_a_note_and_overwrites_nobody(do):
    request = make_request(THREAT)
    assert "Say what was done" in do(request, "act-on-flag", kind="violence").text
    do(request, "clear-flag", kind="violence")
    late = do(request, "act-on-flag", kind="violence", note="Rang the police.")
    assert late.status_code == 409 and "Rang the police." in late.text


def test_acting_on_a_late_flag_takes_a_closed_request_out_of_the_queue(do, listed):
    request = make_request(reference="a")
    do(request, "close", reason="advised")
    assessed(request, ["self_harm"])
    assert listed() == ["a"]
    do(request, "act-on-flag", kind="self_harm", note="Rang him.")
    assert listed() == []


def test_the_tally_counts_each_kind_of_verdict(do):
    for action in "act-on-flag", "act-on-flag", "clear-flag", "raise-flag":
        do(make_request(THREAT), action, kind="violence", note="Rang her.")
    make_request(THREAT).flags.update(verdict="cleared")
    do(make_request(), "raise-flag", kind="detention")
    assert Flag.objects.tally() == {"detention": (0, 0, 1, 0), "violence": (2, 1, 0, 0)}


def test_leaving_the_queue_with_a_live_flag_needs_an_account(do, api, client_for, intake):
    request, service = make_request(THREAT, reference="a"), Service.objects.create(name="A line")
    refused = do(request, "refer", service=service.pk).text
    assert "what was done" in refused and f'"fit-{service.pk}" checked' in refused
    assert api.post("/api/v1/requests/a/close/", {"reason": "advised"}).status_code == 400
    do(request, "refer", service=service.pk, note="Gave her the numbers.")
    assert case_of(request).state == "referred"
    sheet = f"/requests/{request.pk}/sheet/"
    assert "1800 737 732" in client_for(intake).get(sheet).text
    do(request, "clear-flag", kind="violence")
    assert "1800 737 732" not in client_for(intake).get(sheet).text
