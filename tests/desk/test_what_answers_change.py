"""What an answer does to a request's deadlines, its level and its areas, and goes on doing."""

import pytest

from tests.desk.asking import SACKED, VAGUE, Person, score
from tests.desk.steps import assessed, case_of, hearing_in, in_days
from tests.factories import HOUSING, WORK, area
from triage.desk import deadlines
from triage.desk.models import AreaQuestion, Case
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.service.privacy.client_copy import contents

pytestmark = pytest.mark.django_db


def days(person):
    return list(person.request.deadlines.values_list("date", "state"))


def test_a_date_adds_an_unconfirmed_deadline_and_staff_are_still_told_to_ask(intake):
    person = Person(SACKED).look().date(in_days(-20))
    fire(Trigger.RULES_CHANGED, [person.pk])
    running = person.request.running_limits.get()
    assert days(person) == [(in_days(1), "unconfirmed")]
    assert (case_of(person.request).level, running.to_ask) == ("now", True)
    deadlines.date_limit(person.request, intake, running.pk, in_days(-3))
    assert days(person) == [(in_days(18), "unconfirmed")]


@pytest.mark.parametrize("hearing", [-30, 1, 10, 200])
@pytest.mark.parametrize("story", [SACKED, "I was defamed."])
def test_a_date_never_lowers_a_request_or_moves_its_deadline(story, hearing):
    told = hearing_in(hearing).replace(" is ", " was due " if hearing < 0 else " is ")
    person = Person(f"{story} I do not know what to do about it. {told}").look()
    assessed(person.request)
    before, key = days(person), case_of(person.request).priority_key
    assert "Thank you" in person.date(in_days(0)).page.text
    assert set(before) <= set(days(person))
    assert case_of(person.request).priority_key >= key


def test_a_date_in_an_answer_to_the_services_own_question_is_read(version):
    AreaQuestion.objects.create(area=area(HOUSING), text="When is your hearing?")
    person = Person(VAGUE, other_party="Acme Foods")
    score(person.request, version, {HOUSING: 0.99, WORK: 0.01})
    person.look().answer(answer=f"{in_days(2):%d %B}")
    assert days(person) == [(in_days(2), "unconfirmed")]


def test_the_model_cannot_lower_someone_who_says_that_they_are_not_safe(page_of):
    person = Person(VAGUE)
    assessed(person.request, hints=["violence"])
    person.look().answer(answer="no")
    assessed(person.request, imminence=0.01)
    assert "They answered" in page_of(person.request).text
    assert case_of(person.request).level == "now"


def test_their_choice_comes_first_on_the_review_page_and_is_not_ticked(version, page_of):
    person = Person(VAGUE)
    score(person.request, version)
    person.look().answer(answer=area(WORK).pk)
    page = page_of(person.request)
    assert [(it.area.name, it.ticked) for it in page.context["picker"].answered] == [(WORK, False)]
    assert page.text.index("Their choice") < page.text.index("<h3>Suggested")


def test_the_persons_copy_does_not_show_their_choice_to_a_blind_reviewer(version):
    person = Person(VAGUE)
    score(person.request, version)
    person.look().answer(answer=area(WORK).pk)
    assert contents(person.request)["answers"]
    Case.objects.update(blind=True)
    assert not contents(person.request)["answers"]
