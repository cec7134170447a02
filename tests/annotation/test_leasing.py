import pytest

from annotation import line
from annotation.models import Annotation, Text
from tests.annotation.steps import Volunteer, end_leases, set_policy, weights
from tests.factories import FAMILY, HOUSING, WORK, area, make_labelled, make_released, make_request
from triage.accounts.models import AuditEvent
from triage.intake.importing import import_requests
from triage.intake.models import Group, Labels, Release, Request

pytestmark = pytest.mark.django_db


def test_an_annotator_is_told_the_released_text_and_nothing_else():
    request = make_request("I am Priya Raman.", consent=True, reference="raman-1")
    request.groups.add(Group.objects.create(name="Shift workers"))
    Release.objects.create(request=request, state="released", text="I am [NAME].")
    line.usability_changed([request.pk])
    Volunteer().annotate({FAMILY: 61})
    second = Volunteer()
    task = second.next()
    assert (task["text"], task["areas"]) == ("I am [NAME].", [])
    assert not any(word in str(task).lower() for word in ("raman", "shift", "family"))
    viewed = AuditEvent.objects.get(user=second.user, action="viewed")
    assert viewed.request_id == request.pk


@pytest.mark.parametrize("state, consent", [("proposed", 1), ("flagged", 1), ("released", 0)])
def test_the_release_has_the_last_word_even_if_no_signal_was_sent(state, consent):
    make_released()
    Release.objects.update(state=state)
    Request.objects.update(consent=consent)
    assert Volunteer().next() == {}
    assert not Annotation.objects.exists()


def test_three_who_agree_finish_a_text_and_nobody_gets_it_twice():
    make_released()
    first = Volunteer()
    first.annotate()
    assert first.next() == {}
    Volunteer().annotate({HOUSING: 5})
    Volunteer().annotate()
    assert Volunteer().next() == {}


def test_more_are_asked_one_at_a_time_until_one_side_leads_by_two():
    make_released()
    for areas in ({HOUSING: 80}, {HOUSING: 80}, {WORK: 80}):
        Volunteer().annotate(areas)
    fourth = Volunteer()
    assert fourth.next()
    assert Volunteer().next() == {}
    fourth.annotate()
    assert Volunteer().next() == {}


def test_lasting_disagreement_stops_at_the_maximum():
    make_released()
    for number in range(7):
        Volunteer().annotate({(HOUSING, WORK)[number % 2]: 80})
    assert Volunteer().next() == {}
    set_policy(maximum=8)
    assert Volunteer().next()


def test_changing_the_numbers_reopens_and_closes_texts():
    make_released()
    Volunteer().annotate()
    set_policy(minimum=1)
    assert Volunteer().next() == {}
    set_policy(minimum=2)
    assert Volunteer().next()
    assert Volunteer().next() == {}


def test_started_texts_are_finished_first():
    for number in range(20):
        make_released(f"Text {number}.")
    given = [Volunteer().next()["text"] for _ in range(6)]
    assert given == [given[0]] * 3 + [given[3]] * 3
    assert given[0] != given[3]


def test_asking_again_gives_the_same_text_with_its_draft():
    make_released("One.")
    make_released("Two.")
    volunteer = Volunteer()
    task = volunteer.next()
    volunteer.post("save", task, {HOUSING: None}, stage=2)
    again = volunteer.next()
    assert (again["id"], again["stage"]) == (task["id"], 2)
    assert again["areas"] == [{"area": HOUSING, "confidence": None, "spans": []}]


def test_a_skip_frees_the_place_and_a_text_that_all_skip_goes_last():
    set_policy(minimum=1, maximum=2)
    make_released("Baffling.")
    for volunteer in (Volunteer(), Volunteer()):
        volunteer.post("skip", volunteer.next())
        assert volunteer.next() == {}
    make_released("Clear.")
    assert [Volunteer().next()["text"] for _ in range(2)] == ["Clear.", "Baffling."]


def test_abandoned_work_goes_to_others_and_is_not_lost_when_it_comes_late():
    request = make_released()
    leavers = [Volunteer() for _ in range(3)]
    for leaver in leavers:
        leaver.post("save", leaver.next(), {HOUSING: 20}, stage=2)
    assert Volunteer().next() == {}
    end_leases()
    for _ in range(3):
        Volunteer().annotate()
    task = leavers[0].next()
    assert task["areas"][0]["confidence"] == 20
    assert leavers[0].post("submit", task, {HOUSING: 20}).json()["counted"]
    assert weights(request, "confidence") == {HOUSING: 0.65}


def test_late_work_past_the_maximum_is_kept_but_not_counted():
    set_policy(minimum=1, maximum=1)
    request = make_released()
    late = Volunteer()
    task = late.next()
    end_leases()
    Volunteer().annotate()
    assert late.post("submit", task, {WORK: 90}).json()["counted"] is False
    assert Annotation.objects.get(pk=task["id"]).areas == {str(area(WORK).pk): 90}
    assert weights(request, "majority") == {HOUSING: 1}
    mine = late.client.get("/annotate/mine/")
    assert mine.context["counts"]["complete"] == 0
    assert "Too late to count" in mine.text


def test_an_untouched_text_is_not_resumed_once_its_place_has_gone():
    set_policy(minimum=1)
    make_released()
    idle = Volunteer()
    task = idle.next()
    end_leases()
    assert Volunteer().next()
    assert idle.next() == {}
    end_leases()
    assert idle.next()["id"] == task["id"]


def test_a_skip_can_be_undone_with_its_draft(api_for):
    make_released("Skipped in haste.")
    volunteer = Volunteer()
    task = volunteer.next()
    task |= volunteer.post("save", task, {HOUSING: 20}).json()
    volunteer.post("skip", task)
    make_released("Next.")
    volunteer.next()
    assert "Skipped in haste." in volunteer.client.get("/annotate/mine/?show=skipped").text
    resumed = api_for(volunteer.user).post(f"/api/v1/annotations/{task['id']}/resume/").json()
    assert resumed["areas"][0]["confidence"] == 20
    assert volunteer.next()["id"] == task["id"]


def test_saving_extends_the_lease():
    set_policy(minimum=1)
    make_released()
    slow = Volunteer()
    task = slow.next()
    end_leases()
    slow.post("save", task, {HOUSING: 20})
    assert Volunteer().next() == {}


def test_settled_texts_are_not_given_out_but_partly_settled_ones_are(tmp_path):
    make_labelled("Labelled after its release.", HOUSING)
    whole, part = tmp_path / "whole.csv", tmp_path / "part.csv"
    whole.write_text("id,text,areas\n" + "".join(f"w{n},Text {n},Tax\n" for n in range(600)))
    part.write_text(f"id,text,{FAMILY},{HOUSING}\np,Partly judged.,1,0\n")
    for path in (whole, part):
        import_requests(path, released=True)
    assert Text.objects.filter(open_at__isnull=False).count() == 2
    volunteer = Volunteer()
    assert volunteer.annotate({HOUSING: 80, WORK: 60})["text"] == "Partly judged."
    assert volunteer.next() == {}
    request = Request.objects.get(reference="p")
    assert weights(request, "confidence") == {FAMILY: 1, WORK: 0.6}
    assert len(Labels.objects.get(pk=request.pk).annotator) == 2
