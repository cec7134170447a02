import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.nlp.language import identify
from triage.nlp.sentences import sentences


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "landlord wont give bond back"),
        ("en", "i work in house for family 7 day, no pay 5 month"),
        ("en", "My name is Nguyễn Thị Hương and my employer has not paid me."),
        ("vi", "Chủ nhà không trả lại tiền đặt cọc cho tôi."),
        ("zh", "房东不退押金，我该怎么办？"),
        ("zh", "离婚"),
        ("ar", "صاحب البيت لا يريد أن يعيد لي مبلغ التأمين"),
        ("es", "mi jefe no me paga desde hace tres meses y no se que hacer"),
        ("el", "Ο εργοδότης μου δεν με έχει πληρώσει εδώ και δύο μήνες."),
    ],
)
def test_a_story_is_named_and_readable(code, text):
    found = identify(text)
    assert (found.code, found.readable, found.foreign) == (code, True, code != "en")


@pytest.mark.parametrize(
    "text",
    [
        "chong toi danh toi va doa giet toi, toi so lam, xin giup toi",
        "mera pati mujhe roz maarta hai aur ghar se nikal diya hai kya karun",
        "Mulkiilaha guriga ayaa ii diiday inuu lacagtayda ii soo celiyo, fadlan i caawi.",
        "የቤቱ ባለቤት ገንዘቤን አልመለሰልኝም እባካችሁ እርዱኝ",
    ],
)
def test_a_language_or_a_way_of_typing_that_no_encoder_learned_is_unreadable(text):
    assert not identify(text).readable


def test_a_mixed_story_has_both_its_languages():
    found = identify("I need help with my lease and the rent that I owe on it. 我丈夫打我。")
    assert (found.code, found.other, found.readable) == ("en", "zh", True)


def test_a_stated_language_outweighs_the_detector():
    assert identify("necesito ayuda con mi alquiler por favor", "pt").code == "pt"
    assert not identify("necesito ayuda con mi alquiler por favor", "en").foreign


def test_plain_english_does_not_load_the_detector():
    code = (
        "import sys; from triage.nlp.language import identify; identify('My boss will not pay me');"
        "sys.exit('py3langid' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("text", ["他打我。我很怕！怎么办？", "वह मारता है। मैं डरती हूँ। क्या करूँ?"])
def test_sentences_end_at_the_stops_of_other_scripts(text):
    assert len(sentences(text)) == 3


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text())
def test_any_text_has_an_answer(text):
    found = identify(text)
    assert 0 <= found.english <= 1
    assert found.code is None or len(found.code) == 2
