"""What a person says later, in an answer or an addition, wherever their request then stands."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.desk.asking import SACKED, VAGUE, Person, score
from tests.desk.steps import THREAT, assessed, case_of, in_days, offered
from tests.factories import HOUSING, WORK, area, make_request, make_user
from triage.desk import cases, deadlines, follow_ups, holds, judgements, matters, screening
from triage.desk.models import AreaQuestion, Case, NameKey, Outcome
from triage.desk.questions.answers import take_down
from triage.intake.backlog import Backlog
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


@pytest.mark.parametrize("before_accepting", [False, True])
def test_an_addition_that_cannot_be_read_shows_a_lawyers_matter_until_someone_reads_it(
    intake, before_accepting
):
    matter = offered(make_user("lawyer"))
    if not before_accepting:
        matters.accept(matter)
    add_to(matter.request, intake, "ባለቤቴ ዛሬ ማታ እገድልሻለሁ ብሎኛል እባካችሁ እርዱኝ")
    matters.accept(matter)
    case = case_of(matter.request)
    assert (case.state, case.open, case.level) == ("accepted", True, "soon")
    judgements.mark_read(matter.request, intake)
    assert not case_of(matter.request).open


def test_an_addition_that_screening_fails_on_shows_a_closed_request(intake, monkeypatch):
    request = make_request(VAGUE)
    cases.close(request, intake, Outcome.ADVISED)
    add_to(request, intake, "He is outside again.")
    assert not case_of(request).open
    monkeypatch.setattr(screening, "full_screen", lambda: None)
    for _ in range(4):
        Backlog("meaning").take_turn(60)
    assert request.steps.get(stage="meaning").status == "failed" and case_of(request).open


def test_a_distant_deadline_does_not_lower_a_request_whose_deadline_has_passed(intake):
    request = assessed(make_request(VAGUE))
    deadlines.add_deadline(request, intake, "hearing", in_days(-5))
    before = case_of(request)
    deadlines.add_deadline(request, intake, "hearing", in_days(200))
    now = case_of(request)
    assert (now.level, now.priority_key, now.due) == ("soon", before.priority_key, in_days(200))


def test_a_row_says_why_its_deadline_may_be_earlier(intake, client_for):
    rewrite(make_request(VAGUE), f"{VAGUE} My hearing is in 9 days.", None)
    assert "or earlier: added by a file" in client_for(intake).get("/requests/").text


def test_spam_that_an_addition_brings_back_is_checked_for_conflicts_again(intake):
    request = make_request(client_name="Ada Okafor")
    cases.close(request, intake, Outcome.SPAM)
    assert not NameKey.objects.exists()
    add_to(request, intake, "The hearing is in 3 days.")
    assert case_of(request).open and NameKey.objects.filter(request=request).exists()
