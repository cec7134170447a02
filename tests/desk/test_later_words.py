"""What a person says later, in an answer or an addition, wherever their request then stands."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.desk.asking import SACKED, VAGUE, Person, score
from tests.desk.steps import THREAT, case_of, in_days
from tests.factories import HOUSING, WORK, area, make_request
from triage.desk import cases, follow_ups, holds
from triage.desk.models import AreaQuestion, Case, Outcome
from triage.desk.questions.answers import take_down
from triage.intake.models import Contact
from triage.intake.rewriting import add_to, rewrite

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("language", "answer"), [("es", "mañana"), ("ar", "غدا")])
def test_a_date_in_an_answer_is_read_in_the_persons_language(version, language, answer):
    AreaQuestion.objects.create(area=area(HOUSING), text="When is your hearing?")
    person = Person(VAGUE, other_party="Acme Foods")
    Contact.objects.create(request=person.request, language=language)
    score(person.request, version, {HOUSING: 0.99, WORK: 0.01})
    person.look().answer(answer=answer)
    assert person.request.deadlines.get().date == in_days(1)


@pytest.mark.parametrize(
    "hear",
    [
        lambda person: person.answer(answer="Acme Foods"),
        lambda person: rewrite(person.request, f"{VAGUE} Another one came today.", None),
    ],
)
def test_hearing_from_the_client_ends_the_wait_for_them(intake, hear):
    person = Person(VAGUE).look()
    follow_ups.set_follow_up(person.request, intake, in_days(9), waiting_for_client=True)
    assert not Case.objects.filter(holds.ready_for(intake))
    hear(person)
    assert not Case.objects.filter(holds.ready_for(intake)).get().waiting_for_client


@pytest.mark.parametrize(
    "speak",
    [
        lambda request, by: add_to(request, by, "She has nowhere to go."),
        lambda request, by: take_down(request, by, "party", "her landlord"),
    ],
)
def test_a_request_from_a_flood_joins_the_queue_once_staff_have_spoken_to_them(intake, speak):
    request = make_request(VAGUE)
    Case.objects.update(set_aside=True)
    speak(request, intake)
    assert not case_of(request).set_aside


def test_an_answer_to_spam_waits_beside_the_queue_unless_it_tells_of_danger(intake):
    junk, real = Person(VAGUE).look(), Person("Please ring me about my letters.").look()
    for person, answer in (junk, "Cheap Pills"), (real, THREAT):
        cases.close(person.request, intake, Outcome.SPAM)
        person.answer(answer=answer)
    found = [(it.open, it.set_aside) for it in Case.objects.order_by("pk")]
    assert found == [(True, True), (True, False)]


def test_the_review_page_reads_what_its_questions_rest_on_once(version, page_of):
    AreaQuestion.objects.create(area=area(HOUSING), text="When is your hearing?")
    person = Person(f"{SACKED} {THREAT}")
    score(request := person.request, version)
    with CaptureQueriesContext(connection) as queries:
        assert "Worth asking them (5)" in page_of(request).text
    for table in "flag", "hint", "answer", "runninglimit":
        assert sum(f'FROM "desk_{table}"' in it["sql"] for it in queries) == 1
