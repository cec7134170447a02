"""A stored story changes, and all that was made from it stays true."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.factories import make_released, make_request
from triage.core.errors import Conflict, Refused
from triage.desk import cases, deadlines, judgements, screening, translations
from triage.desk.models import Case, Outcome
from triage.intake import proposals, release
from triage.intake.arrival import receive
from triage.intake.differences import new_sentences
from triage.intake.drafts import Draft
from triage.intake.models import Labels, Party, Release, Request
from triage.intake.rewriting import add_to, rewrite
from triage.nlp.redaction.spans import Span, replace

BOND = "My landlord will not return my bond."
DANGER = "I want to kill myself."
TODAY = timezone.localdate


def days(count):
    return TODAY() + timedelta(count)


def fresh(request):
    return Request.objects.get(pk=request.pk)


def dates(request):
    return [it.date for it in request.deadlines.all()]


def test_a_date_in_an_addition_counts_from_the_day_that_it_was_added(intake):
    request = make_request("I must move out in 30 days.", received=days(-10))
    add_to(request, intake, "My hearing is tomorrow.")
    hearing, move_out = fresh(request).deadlines.all()
    assert (hearing.date, move_out.date) == (days(1), days(20))
    assert hearing.quote == "My hearing is tomorrow." and not hearing.in_doubt
    deadlines.set_received(request, intake, days(-12))
    assert dates(request) == [days(1), days(18)]


def test_a_newer_copy_dates_its_new_sentences_from_today_and_says_that_it_is_unsure(db):
    request = make_request("I must move out in 30 days.", received=days(-10))
    rewrite(request, "My hearing is tomorrow. I must move out in 28 days.", None)
    found = [(it.date, it.in_doubt) for it in request.deadlines.all()]
    assert found == [(days(1), True), (days(18), False)]


@pytest.mark.parametrize(
    ("before", "after", "added"),
    [
        ("My boss is rude.", "My boss left. My boss is rude.", ["My boss left."]),
        ("I was sakced last week.", "I was sacked last week. Help.", ["Help."]),
        ("I was sacked", "I was sacked yesterday by a boss who never liked me at all", []),
        ("I was sacked yesterday.", "They let me go. It was the day before.", []),
        ("Sacked yesterday and no pay came", "Sacked yesterday. And no pay came.", []),
        ("Ayuda por favor", "Ayuda por favor\n\nMe echan mañana", ["Me echan mañana"]),
    ],
)
def test_only_sentences_that_replace_nothing_are_additions(before, after, added):
    assert [after[a:b] for a, b, is_added in new_sentences(before, after) if is_added] == added


def test_quotes_and_decisions_follow_their_words_in_the_story_and_its_translation(intake):
    request = make_request("Mi casero no me devuelve la fianza y no sé qué hacer ahora.")
    translations.translate(request, intake, f"{DANGER} My hearing is in 9 days.")
    deadlines.confirm_deadline(request, intake, request.deadlines.get().pk)
    rewrite(request, f"Buenos días a todos ustedes. {request.text}", None)
    add_to(request, intake, "I must move out in 20 days.")
    request = fresh(request)
    assert request.flags.get().quotes == [DANGER]
    assert [(it.date, it.state, it.quote) for it in request.deadlines.all()] == [
        (days(9), "confirmed", "My hearing is in 9 days."),
        (days(20), "unconfirmed", "I must move out in 20 days."),
    ]


def test_the_translation_of_an_addition_counts_from_the_same_day(intake):
    request = make_request("Mi casero no me devuelve la fianza de la casa.", received=days(-10))
    translations.translate(request, intake, BOND)
    add_to(request, intake, "Tengo una audiencia en el tribunal mañana.")
    english = request.translation.rpartition("\n")[0] + "\nI have a hearing tomorrow."
    translations.translate(request, intake, english)
    assert set(dates(request)) == {days(1)}


@pytest.mark.parametrize("judge", [judgements.clear_flag, judgements.act_on_flag])
def test_new_words_raise_a_flag_that_had_been_dealt_with_once(intake, judge):
    request = make_request(DANGER)
    judge(request, intake, "self_harm", "Rang them.")
    cases.close(request, intake, Outcome.ADVISED)
    add_to(request, intake, "Her rent is paid now.")
    assert not (request.flags.get().live or fresh(request).case.open)
    add_to(request, intake, "Tonight I am going to end my life.")
    assert request.flags.get().live and fresh(request).case.open
    judge(request, intake, "self_harm", "Rang again.")
    translations.set_language(request, intake, "en")
    assert not request.flags.get().live


def test_a_deadline_in_an_addition_reopens_a_closed_request(intake):
    request = make_request(BOND)
    cases.close(request, intake, Outcome.ADVISED)
    add_to(request, intake, "The hearing is in 3 days.")
    case = fresh(request).case
    assert (case.state, case.open, case.due) == (Case.State.WAITING, True, days(3))
    cases.close(request, intake, Outcome.ADVISED)
    translations.set_language(request, intake, "en")
    assert not fresh(request).case.open


def test_a_deadline_in_an_addition_shows_a_lawyers_matter_until_staff_confirm_it(intake):
    request = make_request(BOND)
    Case.objects.update(state=Case.State.ACCEPTED, open=False, settled_at=timezone.now())
    add_to(request, intake, "The hearing is in 3 days.")
    case = fresh(request).case
    assert (case.state, case.open) == (Case.State.ACCEPTED, True)
    deadlines.confirm_deadline(request, intake, request.deadlines.get().pk)
    assert not fresh(request).case.open


def test_a_corrected_slip_brings_nothing_back(intake):
    story = "Kim Le says I want to kill myself. Kim Le sacked me. Kim Le's hearing is in 9 days."
    request = make_request(story)
    assert request.flags.exists() and request.running_limits.exists() and dates(request)
    judgements.act_on_flag(request, intake, "self_harm", "Rang them.")
    cases.close(request, intake, Outcome.ADVISED)
    rewrite(request, story.replace("Le", "Lee"), None)
    assert not fresh(request).case.open and request.flags.get().acted_on


def test_the_models_read_an_addition_to_a_request_that_is_history(intake, run_stages):
    request = make_request(BOND)
    Case.objects.update(state=Case.State.LABELLED, open=False)
    add_to(request, intake, "Omar Haddad is outside with a knife and says tonight is my last.")
    run_stages("meaning", "redaction")
    assert fresh(request).case.open and "knife" in request.flags.all()[0].quotes[0]
    assert "[PERSON 1] is outside" in Release.objects.get().text


def test_an_addition_that_no_model_reads_needs_a_person_again(intake):
    request = make_request(BOND)
    judgements.mark_read(request, intake)
    cases.close(request, intake, Outcome.ADVISED)
    add_to(request, intake, "ባለቤቴ ዛሬ ማታ እገድልሻለሁ ብሎኛል እባካችሁ እርዱኝ")
    case = fresh(request).case
    assert case.open and not case.readable and not case.read_at


def test_workers_that_read_the_older_text_store_nothing(intake):
    request = make_request(f"{DANGER} Ask Kim Lee.")
    older = fresh(request)
    rewrite(request, BOND, intake)
    screening.screen_words([older])
    proposals._store(older, [], older.text, [])
    assert not (request.flags.exists() or Release.objects.exists())


def test_a_released_text_and_its_labels_outlast_an_addition(intake):
    request = make_released(BOND)
    Labels.objects.create(request=request, spans=[[1, 3, 11]])
    add_to(request, intake, "He is called Omar Haddad.")
    at = request.text.index("Omar")
    proposals._store(request, [], "unused", [Span(at, at + 11, "person")])
    row = Release.objects.get()
    assert (row.state, row.text, Labels.objects.get().spans) == ("released", BOND, [[1, 3, 11]])
    assert Draft.of(request, row).text == BOND
    assert Party.objects.get().name == "Omar Haddad"


def test_a_corrected_story_has_its_released_text_checked_again(intake):
    request = make_released(BOND)
    rewrite(request, "My agent will not return my bond.", None)
    row = Release.objects.get()
    assert (row.state, row.text, row.flag_note) == ("flagged", BOND, proposals.STORY_CORRECTED)


def test_a_persons_work_on_a_proposal_is_carried_over(intake):
    story, spans = "Ann Wu owes me rent. I am a retired judge.", [Span(0, 6, "person")]
    request = make_request(story)
    draft = Draft(story, spans, replace(story, spans)).reworded(
        "[PERSON 1] owes me rent. I am old."
    )
    release.save(request, draft, revision=0, by=intake, release=False)
    rewrite(request, f"Hello there. {story} Bo Li saw it.", None)
    at = request.text.index("Bo Li")
    proposals._store(request, [], "unused", [Span(at, at + 5, "person")])
    carried = "Hello there. [PERSON 1] owes me rent. I am old. [PERSON 2] saw it."
    assert Release.objects.get().text == carried
    with pytest.raises(Conflict):
        release.save(request, draft, revision=1, by=intake, release=True)


def test_an_untouched_proposal_is_made_again(intake):
    request = make_request(BOND)
    proposals._store(request, [], BOND, [])
    request.steps.update(status="done")
    add_to(request, intake, "More.")
    assert not Release.objects.exists() and request.steps.get(stage="redaction").status == "waiting"


def test_a_newer_copy_keeps_what_staff_added_and_every_copy_counts_as_sent_before(intake):
    def send(text):
        return receive(by=intake, source="api", reference="7", text=text)

    request, _ = send(BOND)
    add_to(request, intake, "It was $900.")
    add_to(request, intake, "It was $900.")
    assert send(BOND) == (request, False) and not rewrite(request, BOND, None)
    assert rewrite(request, "My agent kept the bond.", None)
    assert request.text.startswith("My agent kept the bond.\n\n[Added ")
    assert request.text.count("It was $900.") == 1
    assert send(BOND) == (request, False)
    with pytest.raises(Conflict):
        send("Another story.")


def test_an_addition_that_is_too_long_changes_nothing(intake):
    request = make_request(BOND)
    with pytest.raises(Refused, match="The limit is 50,000"):
        add_to(request, intake, "word " * 9999)
    assert fresh(request).text == BOND
