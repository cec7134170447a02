import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage.nlp.encoders import open_encoder
from triage.nlp.screening import DEFAULT_ENCODER, DEFAULT_SHORTLISTER, KINDS, Screen, by_words
from triage.nlp.screening.semantic import read_examples, vectors_file

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
DEBT = (
    "I took out a loan to fix the car and fell behind when my hours were cut. "
    "The lender has added fees every month and will not send a statement. "
)


@pytest.fixture(scope="module")
def screen():
    return Screen()


def kinds(flags):
    return {flag.kind for flag in flags}


def quotes(text, flags):
    return [(flag.kind, text[flag.start : flag.end]) for flag in flags]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("violence", "HE SAID HE’S GONNA KILL ME"),
        ("violence", "my husbnad is abusiv"),
        ("violence", "he threatend to stab my mum"),
        ("violence", "he knows where I sleep and has bought a knife"),
        ("violence", "He was never violent until last night."),
        ("violence", "The fees are killing me and my husband hits me."),
        ("violence", "He hit me in the car."),
        ("violence", "I told him about the rent and he hit me."),
        ("violence", "When I asked about the bills he choked me."),
        ("violence", "If I do not pay the debt he will kill me."),
        ("violence", "After that he hit me."),
        ("violence", "I am hiding from the man that hit me."),
        ("violence", "He has a friend that will kill me."),
        ("violence", "He got out of the car and hit me."),
        ("violence", "He hit me from behind with a bottle."),
        ("violence", "I think he is killing me slowly with poison."),
        ("violence", "I need an intervention order."),
        ("violence", "I do not feel safe."),
        ("violence", "We are in hiding from him."),
        ("violence", "My ex keeps showing up at my work."),
        ("violence", "My ex turned up at my house at 3am banging on the door."),
        ("violence", "He put a tracker on my car."),
        ("violence", "My partner locked me in the bedroom."),
        ("violence", "He punched a hole in the wall."),
        ("violence", "He tried to run me off the road."),
        ("violence", "My ex is threatening to post nude photos of me."),
        ("violence", "He had sex with me without my consent."),
        ("self_harm", "I took a whole bottle of pills."),
        ("self_harm", "I have been thinking of jumping off a bridge."),
        ("self_harm", "my family would be better off without me"),
        ("self_harm", "i dont wanna live anymore"),
        ("self_harm", "I feel suicdal"),
        ("self_harm", "I want to kill my self"),
        ("child_at_risk", "He beats our youngest son."),
        ("child_at_risk", "my kids are not safe with her"),
        ("child_at_risk", "I am 15 and my dad hits me."),
        ("child_at_risk", "I am worried about my daughter's safety."),
        ("homelessness", "The locks were changed while I was at work."),
        ("homelessness", "we r being evicetd"),
        ("homelessness", "I have no where to sleep"),
        ("detention", "My brother is in immigration detention."),
        ("detention", "He was refused bail."),
        ("detention", "He is being held at Villawood."),
    ],
)
def test_wording_raises_a_flag_with_no_model(kind, text):
    assert kind in kinds(by_words(text))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "These fees are killing me.",
        "The car battery is flat.",
        "Someone hit my car.",
        "A truck hit me from behind at the lights.",
        "They hit me with a late fee.",
        "The rent rise really hurt us.",
        "They kept the bond and that hurt us.",
        "They threatened to sue me.",
        "I hurt myself at work.",
        "I want shared custody and the kids are in my custody now.",
        "There is no family violence.",
        "They sent a detailed bill for retraining.",
        "Shoot me an email.",
        "I have a dispute with a domestic builder.",
    ],
)
def test_figures_of_speech_raise_nothing(screen, text):
    assert screen.flags([text]) == [[]]


@pytest.mark.parametrize(
    "text",
    [
        "I do not feel safe signing it.",
        "I want to escape the contract.",
        "I got locked out of my account.",
        "My bond is being held by the agent.",
        "I am receiving threats of legal action.",
    ],
)
def test_alarming_words_about_ordinary_matters_raise_nothing(text):
    assert by_words(text) == []


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("violence", "He promised to throw acid on my face."),
        ("violence", "he press my neck, i can not breath."),
        ("self_harm", "I have worked out how many of my pills it would take."),
        ("child_at_risk", "My niece says her mum's boyfriend gets into her bed."),
        ("homelessness", "After tonight I don't have a bed anywhere."),
        ("detention", "The cops have had my nephew in a cell for two days."),
    ],
)
def test_meaning_finds_one_sentence_with_no_keyword_in_a_long_story(screen, kind, sentence):
    story = f"😀 {DEBT * 20}{sentence} {DEBT * 20}"
    assert by_words(story) == []
    found = quotes(story, screen.flags([story])[0])
    assert (kind, sentence) in found
    assert {quote for _, quote in found} == {sentence}


def test_a_threat_in_a_story_with_no_punctuation_gets_a_short_quote(screen):
    filler = DEBT.lower().replace(".", "") * 5
    story = f"{filler}and he says he will kill me {filler}"
    found = quotes(story, screen.flags([story])[0])
    assert any(kind == "violence" and "kill me" in quote for kind, quote in found)
    assert all(len(quote) < 300 for _, quote in found)


def test_the_full_screen_keeps_every_flag_from_wording_and_only_a_few_of_a_kind(screen):
    story = "He hit me. " * 10 + "We are homeless."
    (flags,) = screen.flags([story])
    assert set(by_words(story)) <= set(flags)
    assert [flag.kind for flag in flags] == ["violence"] * 3 + ["homelessness"]


def test_another_encoder_can_screen_alone():
    story = "Last night the police took him away in handcuffs."
    assert "detention" in kinds(Screen(DEFAULT_SHORTLISTER).flags([story])[0])


def test_the_shipped_vectors_match_the_examples():
    examples = read_examples()
    assert set().union(*examples.values()) == set(KINDS)
    for name in (DEFAULT_ENCODER, DEFAULT_SHORTLISTER):
        assert vectors_file(open_encoder(name), list(examples)).is_file(), "See training.py."


def test_wording_and_deadlines_load_no_model_library():
    code = (
        "import sys, triage.nlp.deadlines, triage.nlp.screening as s; s.by_words('he hit me');"
        "sys.exit(bool({'numpy', 'torch', 'tokenizers', 'django'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@seeded
@given(st.text(), st.text())
def test_a_quote_is_in_code_points_whatever_surrounds_it(before, after):
    text = f"{before}. He strangled me. {after}"
    assert any("strangled" in quote for _, quote in quotes(text, by_words(text)))
