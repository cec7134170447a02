import pytest

from annotation.models import Annotation, Text
from tests.annotation.steps import Volunteer, correct, weights
from tests.factories import FAMILY, HOUSING, NOT_LEGAL, STORY, WORK, area, make_released
from triage.areas.models import Area
from triage.intake.models import Labels, Release
from triage.intake.release import set_consent


@pytest.fixture
def story(db):
    return make_released()


@pytest.fixture
def volunteer(db):
    return Volunteer()


def test_an_older_tab_is_told_and_changes_nothing(story, volunteer):
    task = volunteer.next()
    volunteer.post("submit", task, {HOUSING: 80}, editor="new")
    for action in ("save", "submit"):
        reply = volunteer.post(action, task, {HOUSING: 20}, editor="old")
        assert (reply.status_code, reply.json()["reason"]) == (409, "stale")
    assert weights(story, "confidence") == {HOUSING: 0.8}
    assert Annotation.objects.get().draft is None


def test_a_tab_that_missed_a_reply_may_save_again(story, volunteer):
    task = volunteer.next()
    volunteer.post("save", task, {HOUSING: 10}, editor="one")
    assert volunteer.post("save", task, {HOUSING: 11}, editor="one").status_code == 200
    assert volunteer.post("save", task, {HOUSING: 12}, editor="two").status_code == 409


def test_a_revision_changes_the_labels_only_when_submitted(story, volunteer):
    task = volunteer.annotate({HOUSING: (80, [3, 11])})
    before = Labels.objects.get()
    assert before.spans == [[area(HOUSING).pk, 3, 11]]
    task |= volunteer.post("save", task, {WORK: 50}).json()
    assert weights(story, "majority") == {HOUSING: 1}
    volunteer.post("submit", task, {WORK: 50})
    after = Labels.objects.get()
    assert (weights(story, "majority"), after.spans, after.annotators) == ({WORK: 1}, [], 1)
    assert after.updated_at > before.updated_at


def test_skipping_a_revision_keeps_what_was_submitted(story, volunteer):
    task = volunteer.annotate()
    task |= volunteer.post("save", task, {WORK: 50}).json()
    volunteer.post("skip", task)
    assert volunteer.post("reopen", task).json()["areas"][0]["area"] == HOUSING
    assert Annotation.objects.get().state == "finished"


def test_bad_answers_are_refused_and_the_draft_is_kept(db, volunteer):
    make_released("x" * 1000)
    task = volunteer.next()
    task |= volunteer.post("save", task, {FAMILY: 30}).json()
    bad = [
        *(({HOUSING: value}, "1 to 100") for value in (500, 0, -1, 7.5, "80", True)),
        *(({HOUSING: (80, s)}, "1,000 characters") for s in ([5000, 9000], [-1, 3], [4, 4])),
        *(({HOUSING: (80, span)}, "pairs") for span in ([1], [1, 2, 3], "ab", [1.0, 2], None)),
        ({HOUSING: (80, *([0, end] for end in range(1, 502)))}, "at most 500"),
        ({HOUSING: None}, "how sure"),
        ({}, "at least one"),
        ({"Maritime law": 50}, "not on the service's list"),
        ({HOUSING: 50, HOUSING.upper(): 60}, "twice"),
        ({HOUSING: 50, NOT_LEGAL: 50}, "together"),
    ]
    for areas, cause in bad:
        reply = volunteer.post("submit", task, areas)
        assert reply.status_code == 400
        assert cause in reply.json()["detail"]
    for body in ("{", "[]", "{}", "[" * 100_000):
        url = f"/annotate/{task['id']}/submit/"
        assert volunteer.client.post(url, body, "application/json").status_code == 400
    assert volunteer.next()["areas"] == [{"area": FAMILY, "confidence": 30, "spans": []}]
    assert not Labels.objects.exists()


@pytest.mark.parametrize(
    "fault, status, cause",
    [
        ({"revision": "0"}, 400, "Send back the “revision”"),
        ({"area_list": None}, 400, "Send back the “area_list”"),
        ({"version": 0.0}, 400, "Send back the “version”"),
        *(({"areas": it}, 400, "“areas” must be a list") for it in (None, {}, [None], ["Tax"])),
        ({"areas": [{"area": "tax"}]}, 400, "Say how sure you are of “Tax”"),
        ({"areas": [{"area": 7, "confidence": 500}]}, 400, "not on the service's list"),
        ({"revision": 9, "areas": [{"area": "Tax", "spans": [[0, 9000]]}]}, 409, "corrected"),
        ({"area_list": 9, "areas": [{"area": "Gone"}]}, 409, "list of areas has changed"),
    ],
)
def test_the_page_and_the_api_refuse_alike(story, volunteer, api_for, fault, status, cause):
    task = volunteer.next()
    body = task | {"areas": [{"area": "Tax", "confidence": 50}]} | fault
    for reply in (
        volunteer.client.post(f"/annotate/{task['id']}/submit/", body, "application/json"),
        api_for(volunteer.user).post(f"/api/v1/annotations/{task['id']}/submit/", body),
    ):
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_nobody_can_touch_anothers_annotation(story, volunteer):
    task = volunteer.annotate()
    other = Volunteer()
    for action in ("reopen", "check", "save", "submit", "skip", "resume", "flag"):
        assert other.post(action, task, {WORK: 5}).status_code == 404
        assert other.post(action, task | {"id": 10**30}).status_code == 404
    assert other.client.get(f"/annotate/mine/{task['id']}/").status_code == 404


@pytest.mark.parametrize("how", ["flag", "consent"])
def test_a_text_that_is_withdrawn_goes_at_once_even_from_those_holding_it(
    story, volunteer, intake, how
):
    earlier = Volunteer()
    finished = earlier.annotate()
    held = volunteer.next()
    if how == "flag":
        flagger = Volunteer()
        flagger.post("flag", flagger.next(), note="A surname")
        assert Release.objects.values_list("state", "flag_note").get() == ("flagged", "A surname")
    else:
        set_consent(story.pk, False, intake)
    for action in ("check", "save", "submit", "reopen"):
        assert volunteer.post(action, held, {HOUSING: 5}).json()["reason"] == "withdrawn"
    assert earlier.post("reopen", finished).json()["reason"] == "withdrawn"
    assert STORY not in earlier.client.get("/annotate/mine/").text
    assert volunteer.next() == Volunteer().next() == {}


def test_a_correction_moves_spans_and_tells_the_open_page(db, volunteer):
    story = make_released("Mr Okafor kept my bond today.")
    Volunteer().annotate({HOUSING: (80, [3, 9], [18, 22])})
    task = volunteer.next()
    task |= volunteer.post("save", task, {HOUSING: (60, [10, 14])}).json()
    volunteer.post("flag", task)
    correct(story, "Mr [PERSON 1] kept my bond today.")
    assert volunteer.post("submit", task, {HOUSING: (60, [10, 14])}).json()["reason"] == "corrected"
    fresh = volunteer.next()
    assert [fresh["text"][a:b] for a, b in fresh["areas"][0]["spans"]] == ["kept"]
    assert [fresh["text"][a:b] for _, a, b in Labels.objects.get().spans] == ["[PERSON 1]", "bond"]
    assert weights(story, "confidence") == {HOUSING: 0.8}


def test_a_page_with_an_old_list_of_areas_is_told(story, volunteer):
    task = volunteer.next()
    Area.objects.create(name="Animals", description="Pets.")
    assert volunteer.post("submit", task, {HOUSING: 80}).json()["reason"] == "areas"


def test_erasing_a_request_takes_its_annotations(story, volunteer):
    task = volunteer.annotate()
    story.delete()
    assert not Annotation.objects.exists()
    assert not Text.objects.exists()
    assert volunteer.post("check", task).status_code == 404


def test_the_api_offers_the_same_actions(story, annotator, api_for):
    api = api_for(annotator)

    def post(action, body):
        return api.post(f"/api/v1/annotations/{body['id']}/{action}/", body)

    task = api.post("/api/v1/annotations/next/").json()
    assert (task["text"], len(task["choices"])) == (STORY, 33)
    task["areas"] = [{"area": HOUSING.lower(), "confidence": 73, "spans": [[3, 11]]}]
    saved = post("save", task).json()
    assert post("submit", task).status_code == 409
    assert post("submit", task | saved | {"areas": []}).status_code == 400
    assert post("submit", task | saved).status_code == 200
    assert weights(story, "confidence") == {HOUSING: 0.73}
    assert api.get(f"/api/v1/annotations/{task['id']}/").json()["submitted"]
    assert post("flag", task).status_code == 200
    make_released("Another.")
    assert post("skip", api.post("/api/v1/annotations/next/").json()).status_code == 200
    assert api.post("/api/v1/annotations/next/").status_code == 204


def test_skipping_in_an_older_tab_does_not_claim_to_have_skipped_what_was_submitted(db):
    make_released()
    volunteer = Volunteer()
    task = volunteer.next()
    volunteer.post("submit", task, {HOUSING: 80})
    assert volunteer.post("skip", task).json()["reason"] == "stale"
    assert Annotation.objects.get().state == "finished"
