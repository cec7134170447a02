"""Follow-up questions on the public pages."""

from datetime import date, timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from tests.desk.asking import SACKED, VAGUE, Person, score
from tests.desk.steps import THREAT, assessed, case_of, in_days
from tests.factories import HOUSING, STORY, WORK, area, make_request
from triage.alerts.schedule import unopened
from triage.desk import cases, judgements
from triage.desk.conflicts import Check
from triage.desk.models import Answer, AreaQuestion, Case, QuestionSettings
from triage.desk.questions import interview, wording
from triage.desk.questions.forms import AnswerForm
from triage.desk.questions.question import Question
from triage.desk.views import questions as views
from triage.guidance.models import Entry, Reading
from triage.intake.models import Release
from triage.jobs.models import Worker

pytestmark = pytest.mark.django_db
LAST_DAY = "When was your last day in the job?"


def test_three_questions_at_most_follow_the_reference_in_order(version):
    person = Person(f"{THREAT} {SACKED}")
    score(person.request, version)
    page = person.look().page.text
    assert page.index(person.request.reference) < page.index("call now") < page.index(wording.SAFE)
    first, asked = person.ticket, []
    while person.asked:
        asked.append(person.asked)
        assert person.look().asked == asked[-1]
        assert "kill" not in person.page.text
        person.answer(skip="")
    assert asked == [wording.SAFE, LAST_DAY, wording.CLOSEST]
    assert not person.answer(first, skip="").asked
    assert (person.page["Cache-Control"], person.client.cookies) == ("no-store", {})


def test_nothing_is_asked_that_is_known_or_turned_off(version):
    named = Person(STORY, other_party="Ray White")
    score(named.request, version, {HOUSING: 0.99, WORK: 0.01})
    assert not named.look().asked
    QuestionSettings(safety=False, party=False).save()
    person = Person(THREAT).look()
    assert not person.asked
    assert "call now" in person.page.text


def test_a_danger_that_the_model_finds_later_brings_its_own_contacts_and_the_question():
    person = Person(VAGUE).look()
    assert (person.asked, person.page.context["urgent_lines"]) == (wording.WHO, [])
    assessed(person.request, hints=["self_harm"])
    numbers = [numbers[0] for _, numbers in person.look().page.context["urgent_lines"]]
    assert (person.asked, numbers) == (wording.WHO, ["000", "13 11 14", "13 92 76"])
    assert person.answer(skip="").asked == wording.SAFE


def test_not_safe_makes_it_now_and_alerts_whatever_staff_had_decided(intake):
    person = Person(THREAT).look()
    judgements.clear_flag(person.request, intake, "violence")
    judgements.set_level(person.request, intake, "routine")
    cases.close(person.request, intake, "spam")
    Case.objects.update(opened_at=timezone.now(), set_aside=True)
    person.answer(answer="no")
    case = case_of(person.request)
    assert (case.level, case.state, case.set_aside) == ("now", "waiting", False)
    assert list(unopened()) == [case]
    assert list(person.request.flags.live().values_list("kind", flat=True)) == ["violence"]


def test_yes_lowers_nothing_and_no_is_still_heard_after_it():
    person = Person(THREAT).look()
    before, ticket = case_of(person.request).priority_key, person.ticket
    person.answer(answer="yes")
    assert case_of(person.request).priority_key == before
    for answer in "no", "no", "yes":
        person.answer(ticket, answer=answer)
    assert [it.value for it in Answer.objects.all()] == ["yes", "no"]


def test_an_answer_cannot_be_changed_or_found_out_by_sending_another():
    person = Person(VAGUE).look()
    ticket = person.ticket
    for _ in range(2):
        assert "Thank you" in person.answer(ticket, answer="Priya Raman").page.text
    person.age(minutes=1)
    for fields in {"answer": "Priya Raman"}, {"answer": "Someone Else"}:
        page = person.answer(ticket, **fields).page.text
        assert "have kept it" in page
        assert "Priya" not in page
    person.answer(ticket, skip="")
    assert [it.text for it in Answer.objects.all()] == ["Priya Raman"]


def test_a_named_party_is_checked_for_conflicts_and_taken_out_of_the_released_text():
    make_request(client_name="Priya Raman")
    person = Person("Priya Raman keeps writing to me.").look()
    Release.objects.create(pk=person.pk, state="released", text=person.request.text)
    page = person.answer(answer="Priya  Raman").page.text
    assert [match.hit.name for match in Check(person.request).closest] == ["Priya Raman"]
    assert Release.objects.get(pk=person.pk).state == "flagged"
    assert "conflict" not in page.lower()


def test_words_that_are_no_name_stay_an_answer_and_are_screened():
    vague, afraid = Person(VAGUE).look(), Person(STORY).look()
    vague.answer(answer="my landlord")
    assert (vague.request.answers.get().text, vague.request.opponents) == ("my landlord", [])
    afraid.answer(answer="my ex, he said he will kill me")
    assert case_of(afraid.request).level == "now"
    assert "call now" in afraid.page.text


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (("٣", "١٢", "٢٠٢٤"), date(2024, 12, 3)),
        (("\u200f۷", "０２", "२४"), date(2024, 2, 7)),
        ((" 3.", "sept", "2024"), date(2024, 9, 3)),
        (("", "6", "2024"), date(2024, 6, 1)),
        (("31", "2", "2024"), None),
        (("1", "1", "1403"), None),
        (("1", "ju", "2024"), None),
        (("1", "1", "2999"), None),
        (("9" * 5000, "1", "2024"), None),
    ],
)
def test_a_date_is_read_in_any_digits(typed, read):
    fields = dict(zip(("day", "month", "year"), typed, strict=True))
    form = AnswerForm(Question("date", "date-1", wording.WHEN), fields)
    assert (form.cleaned_data["answer"] if form.is_valid() else None) == (read and str(read))


def test_a_wrong_date_comes_back_and_not_knowing_changes_nothing():
    person = Person(SACKED).look()
    before = case_of(person.request).priority_key
    assert "today or earlier" in person.date(in_days(3)).page.text
    assert f'value="{in_days(3).year}"' in person.page.text
    assert person.answer(unknown="", day="x").asked == wording.WHO
    assert case_of(person.request).priority_key == before
    assert person.request.running_limits.get().to_ask


def test_what_is_stored_is_in_english_and_the_language_carries_on():
    person = Person(SACKED, language="ar").look()
    person.date(date(2024, 3, 5))
    assert "lang=ar" in person.address
    assert Answer.objects.values_list("question", "text").get() == (LAST_DAY, "5 Mar 2024")


def test_an_answer_to_a_closed_request_puts_it_back_in_the_queue(intake):
    person = Person(SACKED).look()
    cases.close(person.request, intake, "no_contact")
    person.date(in_days(-2))
    assert (case_of(person.request).open, Answer.objects.count()) == (True, 1)


def test_the_areas_own_question_follows_the_choice_as_it_was_worded(version):
    AreaQuestion.objects.create(area=area(HOUSING), text="Do you have a lease?")
    AreaQuestion.objects.create(area=area(WORK), text="Are you casual?", choices="Yes\r\nNo")
    person = Person(VAGUE, other_party="Acme Foods")
    score(person.request, version)
    assert area(WORK).plain_name in person.look().page.text
    assert person.answer(answer=area("Migration").pk).asked == wording.CLOSEST
    assert person.answer(answer=area(WORK).pk).asked == "Are you casual?"
    AreaQuestion.objects.update(text="Are you permanent?", choices="")
    assert not person.answer(answer="Yes").asked
    assert Answer.objects.values_list("question", "text").last() == ("Are you casual?", "Yes")


def test_only_a_ticket_of_their_own_page_can_answer():
    person, other = Person(VAGUE).look(), Person(THREAT).look()
    for forged in person.ticket[:-2], other.address.split("v=")[1].split("&")[0], "x":
        page = person.answer(forged, answer="Sam <Lee>", typed="").page
        assert (page.status_code, "Sam &lt;Lee&gt;" in page.text) == (410, True)
    assert not Answer.objects.exists()


def test_an_old_address_tells_nothing_and_an_old_tab_can_only_answer(monkeypatch):
    person = Person(THREAT).look()
    ticket = person.ticket
    monkeypatch.setattr(views, "QUESTIONS_SHOWN_FOR", timedelta(seconds=-1))
    assert not person.look().asked
    assert "call now" not in person.page.text
    person.age(hours=2)
    page = person.answer(ticket, answer="no").page.text
    assert "We have your answer" in page
    assert person.request.reference not in page
    assert Answer.objects.get().flagged


def test_the_reference_is_shown_while_the_database_is_down(monkeypatch):
    person = Person(VAGUE).look()
    ticket, reference = person.ticket, person.request.reference

    def down(*_):
        raise OperationalError

    monkeypatch.setattr(views, "_theirs", down)
    assert reference in person.look().page.text
    page = person.answer(ticket, answer="Sam Lee", typed="").page
    assert (page.status_code, "Sam Lee" in page.text) == (503, True)


class Clock:
    """Stands in for `time`, so that waiting takes none."""

    slept = 0

    def monotonic(self):
        return self.slept

    def sleep(self, seconds):
        self.slept += seconds


def test_waiting_for_workers_ends_two_seconds_after_the_form_was_sent(monkeypatch):
    monkeypatch.setattr(interview, "time", clock := Clock())
    person = Person(VAGUE)
    person.age(minutes=-1)

    def waited():
        clock.slept = 0
        assert person.look().asked == wording.WHO
        return clock.slept

    assert waited() == 0
    Worker.objects.create(name="slow", queues=["suggestions"], seen_at=timezone.now())
    assert 1.8 < waited() <= 2
    with interview._waiting_room, interview._waiting_room, interview._waiting_room:
        assert waited() == 0
    person.age(minutes=1, seconds=2)
    assert waited() == 0


def test_guidance_is_offered_last_if_public_and_clear_and_never_to_someone_in_danger():
    entry = Entry.objects.create(question="How do I get my bond back?", answer="Ask in writing.")
    person = Person(STORY)
    Reading.objects.create(pk=person.pk, matches=[entry.pk], clear=True)
    assessed(person.request)

    def offered():
        return entry.answer in person.look().page.text

    Entry.objects.update(public=True)
    assert not offered()
    page = person.answer(skip="").page.text
    assert page.index("tel:000") < page.index("not legal advice") < page.index(entry.answer)
    for rows, field in (Entry.objects, "public"), (Reading.objects, "clear"):
        rows.update(**{field: False})
        assert not offered()
        rows.update(**{field: True})
    QuestionSettings(safety=False).save()
    assessed(person.request, hints=["self_harm"])
    assert not offered()
