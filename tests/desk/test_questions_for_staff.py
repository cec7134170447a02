"""Follow-up questions on the review page, in the API and in admins' settings."""

import re

import pytest

from tests.desk.asking import SACKED, UNSURE, VAGUE, Person, score
from tests.desk.steps import case_of
from tests.factories import HOUSING, WORK, area, make_request
from triage.desk.models import Answer, AreaQuestion, Case, QuestionSettings, Review
from triage.desk.questions import wording
from triage.intake.models import Labels
from triage.learning.models import Decision, Suggestion

pytestmark = pytest.mark.django_db


def url(request, rest):
    return f"/api/v1/requests/{request.reference}/{rest}/"


def seal(page):
    return re.search(r'name="as_seen" value="(.*?)"', page.text)[1]


def test_staff_get_the_same_prompts_and_can_undo_what_they_took_down(suggested, page_of, do):
    request = suggested(UNSURE, SACKED)
    assert [it.kind for it in page_of(request).context["file"].to_ask] == ["date", "area", "party"]
    assert wording.WHO in page_of(request).text
    do(request, "answer-question", question="party", answer="Acme Foods")
    page = page_of(request)
    assert "Taken down by staff" in page.text
    assert (request.opponents, len(page.context["file"].to_ask)) == (["Acme Foods"], 2)
    do(request, "withdraw-answer", answer=Answer.objects.get().pk)
    assert not Answer.objects.exists()


def test_the_api_lists_and_takes_answers_and_a_repeat_is_harmless(suggested, api):
    request = suggested(UNSURE, SACKED)
    date, closest, _ = api.get(url(request, "questions")).json()["questions"]
    assert closest["options"][-1] == {"value": "none", "label": wording.NONE}

    def answer(question, value):
        sent = {"question": question["key"], "answer": value, "own": True}
        return api.post(url(request, "answer-question"), sent).status_code

    assert [answer(date, it) for it in ("2999-01-01", "soon")] == [400, 400]
    assert [answer(closest, area(it).pk) for it in ("Migration", WORK, WORK)] == [400, 200, 200]
    assert (answer(closest, "none"), answer({"key": "local-1"}, "Yes")) == (409, 400)
    listed = api.get(url(request, "questions")).json()
    [given] = listed["answers"]
    assert (given["text"], given["own"], listed["areas"][:2]) == (WORK, True, [WORK, HOUSING])
    assert api.post(url(request, "withdraw-answer"), {"answer": given["id"]}).status_code == 400


def test_a_chosen_area_is_their_own_and_no_label_review_or_suggestion(version, page_of):
    person = Person(VAGUE)
    score(person.request, version)
    before = list(Suggestion.objects.values("probabilities", "areas", "guess"))
    person.look().answer(answer=area(WORK).pk)
    page = page_of(person.request).text
    assert f"Their own answer. With it, {WORK} comes first." in page
    assert list(Suggestion.objects.values("probabilities", "areas", "guess")) == before
    assert not (Labels.objects.all() or Decision.objects.all() or Review.objects.all())


def test_a_blind_review_shows_no_trace_of_questions_about_areas(version, api, client_for, intake):
    AreaQuestion.objects.create(area=area(WORK), text="Who hired you?")
    person = Person(VAGUE, other_party="Acme Foods")
    request, staff = person.request, client_for(intake)
    Case.objects.update(blind=True)
    score(request, version)

    def seen():
        pages = [staff.get(it).text for it in (f"/requests/{request.pk}/", "/requests/")]
        reads = [api.get(url(request, it)) for it in ("questions", "context")]
        reads += [api.get(f"/api/v1/{it}/") for it in ("queue", f"requests/{request.reference}")]
        changing = r'name="(csrfmiddlewaretoken|shown|as_of)" value=".*?"|data-hold=".*?"'
        lines = re.sub(changing, "", "\n".join(pages)).splitlines()
        return [*lines, *((it.data | {"as_of": None}, it.headers) for it in reads)]

    seen()
    before = seen()
    assert wording.CLOSEST not in str(before)
    key = person.look().page.context["form"].question.key
    person.answer(answer=area(WORK).pk).answer(answer="An agency")
    assert Answer.objects.count() == 2
    assert seen() == before
    for question in key, "area-0":
        sent = {"question": question, "answer": area(WORK).pk}
        assert api.post(url(request, "answer-question"), sent).status_code == 400
    api.post(url(request, "reviews"), {"areas": [HOUSING], "after": 0})
    assert len(api.get(url(request, "questions")).json()["answers"]) == 2


def test_words_of_danger_reach_a_blind_review_without_their_question(version, page_of):
    AreaQuestion.objects.create(area=area(HOUSING), text="Why must you move?")
    person = Person(VAGUE, other_party="Acme Foods")
    Case.objects.update(blind=True)
    score(person.request, version, {HOUSING: 0.99, WORK: 0.01})
    person.look().answer(answer="He said he will kill me")
    page = page_of(person.request).text
    assert "He said he will kill me" in page
    assert "Why must you move?" not in page


def test_closing_from_a_page_drawn_before_an_answer_is_refused(page_of, do):
    person = Person(VAGUE).look()
    drawn = seal(page_of(person.request))
    person.answer(answer="my landlord")
    refused = do(person.request, "close", reason="not_legal", as_seen=drawn)
    assert (refused.status_code, case_of(person.request).open) == (409, True)


def test_events_that_are_asked_about_alike_are_one_question_and_others_come_last(page_of):
    request = make_request("I was sacked. Then my visa was refused. I got a statutory demand.")
    asked = page_of(request).context["file"].to_ask
    assert [it.kind for it in asked] == ["date", "party", "date", "date"]
    assert "visa decision" in asked[0].text


def test_admins_turn_questions_off_and_add_their_own(admin, client_for):
    client = client_for(admin)
    drawn = seal(client.get("/questions/"))
    client.post("/questions/", {"safety": "on", "local": "on", "as_seen": drawn})
    stale = client.post("/questions/", {"date": "on", "as_seen": drawn})
    assert "Nothing was saved" in stale.text
    assert (QuestionSettings.load().safety, QuestionSettings.load().date) == (True, False)
    fields = {"area": area(HOUSING).pk, "text": "Do you have a <lease>?", "choices": "Yes\nNo"}
    assert client.post("/questions/add/", fields | {"choices": "Yes"}).context["form"].errors
    assert [client.post("/questions/add/", fields).status_code for _ in range(2)] == [302, 200]
    assert "Do you have a &lt;lease&gt;?" in client.get("/questions/").text
    assert "Do you have a &lt;lease&gt;?" in client.get("/public-form/languages/ar/").text
