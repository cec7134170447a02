import html
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from triage.intake import public_texts
from triage.intake.catalogues import shipped
from triage.intake.models import Group, PublicForm, PublicLanguage

LIST, SPANISH = "/public-form/languages/", "/public-form/languages/es/"
HEADING, QUESTION = "Ask for legal help", "Do you rent?"
NOTICES = [text for text in shipped("es") if "model-translated" in text]


@pytest.fixture
def staff(admin, client_for):
    PublicForm(is_open=True, questions=f"{QUESTION} | Yes | No").save()
    return client_for(admin)


def public():
    return html.unescape(Client().get("/ask/?lang=es").text)


def notices():
    page = public()
    return [text.split()[0] for text in NOTICES if shipped("es")[text] in page]


def seals(page):
    return re.findall(r'name="as_seen" value="(.*?)"', page.text)


def save(staff, changes, page=None):
    page = page or staff.get(SPANISH)
    fields = {it.name: changes.get(it.label, it.value()) for it in page.context["form"]}
    return staff.post(SPANISH, fields | {"as_seen": seals(page)[1]})


def check(staff, checked="yes", page=None):
    seen = seals(page or staff.get(SPANISH))[0]
    return staff.post(f"{SPANISH}check/", {"checked": checked, "as_seen": seen})


def test_only_the_chosen_languages_are_offered(staff):
    old = {"as_seen": seals(staff.get(LIST))[0]}
    staff.post(LIST, old | {"ar": "on"})
    assert HEADING in public() and "العربية" in public() and "Español" not in public()
    assert "Nothing was saved" in staff.post(LIST, old | {"es": "on", "tr": "on"}).text
    assert HEADING in public()


def test_a_correction_shows_at_once_as_text_and_can_be_taken_back(staff):
    save(staff, {HEADING: "Ayuda <script>", QUESTION: "¿Alquila <b>?"})
    page = Client().get("/ask/?lang=es").text
    assert "<h1>Ayuda ＜script＞</h1>" in page and "¿Alquila &lt;b&gt;?" in page
    save(staff, {HEADING: ""})
    assert shipped("es")[HEADING] in public()
    assert PublicLanguage.objects.get().corrections == {QUESTION: "¿Alquila <b>?"}


def test_a_correction_must_keep_its_placeholder(staff):
    limit = next(text for text in shipped("es") if "%(limit_value)d" in text)
    refused = save(staff, {limit: "Muy largo", HEADING: "Ayuda"})
    assert "Keep %(limit_value)d" in refused.text and "Ayuda</textarea>" in refused.text
    save(staff, {limit: "100% largo: %(limit_value)d"})
    assert "100％ largo: 50000" in Client().post("/ask/?lang=es", {"text": "x" * 50_001}).text


def test_two_admins_lose_none_of_each_others_corrections(staff):
    old = staff.get(SPANISH)
    save(staff, {HEADING: "Ayuda"})
    refused = save(staff, {QUESTION: "¿Alquila?"}, old)
    assert "Nothing was saved" in refused.text
    save(staff, {}, refused)
    assert PublicLanguage.objects.get().corrections == {HEADING: "Ayuda", QUESTION: "¿Alquila?"}


def test_a_translation_of_english_that_has_since_changed_is_given_back(staff):
    old = staff.get(SPANISH)
    PublicForm.objects.update(questions="Do you pay rent?")
    assert (
        "The English for “¿Alquila?” has changed" in save(staff, {QUESTION: "¿Alquila?"}, old).text
    )


def test_what_is_untranslated_is_listed(staff):
    Group.objects.create(name="Carers")
    Group.objects.create(name="Refugee (Tran family)", approved=False)
    form = staff.get(f"{SPANISH}?show=untranslated").context["form"]
    assert [field.label for field in form] == [QUESTION, "Carers"]


def test_pages_say_that_they_are_model_translated_until_checked_and_once_they_change(staff):
    assert notices() == ["This"]
    assert "model-translated" not in Client().get("/ask/").text
    check(staff)
    assert notices() == []
    old = staff.get(SPANISH)
    PublicForm.objects.update(questions="Do you pay rent?")
    assert notices() == ["Some"]
    assert "1 text is new or changed" in staff.get(LIST).text
    assert check(staff, page=old).status_code == 409
    save(staff, {"Do you pay rent?": "¿Paga alquiler?"})
    assert notices() == []
    check(staff, "no")
    assert notices() == ["This"]


def test_a_translation_that_an_upgrade_changes_is_no_longer_checked(staff, monkeypatch):
    check(staff)
    monkeypatch.setitem(shipped("es"), HEADING, "Otra cosa")
    texts = public_texts.texts_in(PublicLanguage.objects.get())
    assert [text.english for text in texts if not text.checked] == [HEADING]


def test_staff_pages_stay_english(staff):
    page = staff.post("/public-form/?lang=es", {}, headers={"Accept-Language": "es"})
    assert "There is a problem" in page.text and "This field is required." in page.text


@pytest.mark.parametrize(("contacts", "line"), [("Police | 000", "131 450"), ("Police | 111", "")])
def test_an_upgrade_gives_the_australian_interpreter_line_only_in_australia(db, contacts, line):
    PublicForm(crisis_contacts=contacts).save()
    migration = import_module("triage.intake.migrations.0011_interpreter_line_abroad")
    migration.leave_out_abroad(apps, None)
    assert PublicForm.load().interpreter_line == line
