import time
from collections import Counter
from functools import partial
from threading import Event

import pytest

from annotation.models import Annotation
from tests.annotation.steps import Volunteer, at_once, correct, set_policy
from tests.factories import HOUSING, make_released
from triage.intake.importing import import_requests
from triage.intake.models import Labels, Request

pytestmark = pytest.mark.usefixtures("transactional_db")


def test_exactly_one_of_sixteen_gets_the_last_place():
    make_released()
    Volunteer().annotate()
    Volunteer().annotate()
    given = at_once([Volunteer().next for _ in range(16)])
    assert sum(map(bool, given)) == 1


def test_a_double_submit_is_one_annotation():
    make_released()
    volunteer = Volunteer()
    task = volunteer.next()
    submits = [partial(Volunteer(volunteer.user).post, "submit", task, {HOUSING: 80}) for _ in "ab"]
    replies = [*at_once(submits), submits[0]()]
    assert [reply.status_code for reply in replies] == [200] * 3
    assert Annotation.objects.get().version == Labels.objects.get().annotators == 1


def test_a_correction_among_submits_leaves_every_span_on_its_word():
    story = make_released("Mr Okafor kept my bond.")
    set_policy(minimum=7)
    Volunteer().annotate({HOUSING: (80, [18, 22])})
    volunteers = [Volunteer() for _ in range(6)]
    submits = [partial(v.post, "submit", v.next(), {HOUSING: (80, [18, 22])}) for v in volunteers]
    *replies, _ = at_once([*submits, partial(correct, story, "Mr [PERSON 1] kept my bond.")])
    assert {reply.status_code for reply in replies} <= {200, 409}
    assert [span[1:] for span in Labels.objects.get().spans] == [[22, 26]]


def test_sixteen_annotators_give_each_text_exactly_its_three():
    for number in range(25):
        make_released(f"Text {number}.")

    def work(volunteer):
        while task := volunteer.next():
            assert volunteer.post("submit", task, {HOUSING: 80}).status_code == 200

    at_once([partial(work, Volunteer()) for _ in range(16)])
    assert Counter(Labels.objects.values_list("annotators", flat=True)) == {3: 25}
    assert Annotation.objects.count() == 75


def test_every_acknowledged_submit_is_stored_while_40000_rows_are_imported(tmp_path):
    for number in range(30):
        make_released(f"Early {number}.")
    path = tmp_path / "many.csv"
    path.write_text("id,text\n" + "".join(f"r{n},Rent problem {n}.\n" for n in range(40_000)))
    imported = Event()

    def load():
        try:
            import_requests(path, released=True)
        finally:
            imported.set()
        return []

    def work(volunteer):
        acknowledged = []
        while not imported.is_set():
            if task := volunteer.next():
                assert volunteer.post("submit", task, {HOUSING: 80}).status_code == 200
                acknowledged.append(task["id"])
            time.sleep(0.5)
        return [*acknowledged, volunteer.annotate()["id"]]

    lists = at_once([load, *(partial(work, Volunteer()) for _ in range(16))])
    stored = Annotation.objects.filter(state="finished").values_list("pk", flat=True)
    assert sorted(stored) == sorted(pk for each in lists for pk in each)
    assert Request.objects.count() == 40_030
