import random
from datetime import date

import pytest

from triage.nlp.deadlines import read_deadlines
from triage.nlp.language import identify
from triage.nlp.screening import by_words
from triage.nlp.spelling import corrections, spelt_out
from triage.nlp.stories import read_area_stories


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("wat shud i do abt the bathrm", "what should i do about the bathroom"),
        ("pls hlp, had a fite w my landlrd", "please help, had a fight with my landlord"),
        ("he sed hes comin 2nite n bringin ppl", "he said hes coming tonight and bringing people"),
        ("got 2 kids n need 2 move 4 wrk", "got 2 kids and need to move for work"),
        ("pls c Ngozi abt unit 4 b4 2 march", "please see Ngozi about unit 4 before 2 march"),
        ("plz txt u@frm.org abt the $4 fee", "please text u@frm.org about the $4 fee"),
    ],
)
def test_phone_spelling_is_spelt_out(typed, meant):
    assert spelt_out(typed) == meant


@pytest.mark.parametrize(
    "text",
    [
        "My bro lent me 2 grand for a quokka enclosure, and plan b is to sell it.",
        "mi casero no quiere devolver la fianza y no se que hacer",
        "je ne sais pas quoi faire, il y a un probleme avec mon bail",
        "",
    ],
)
def test_other_writing_is_left_as_it_is(text):
    assert spelt_out(text) == text


def test_a_part_is_spelt_out_if_its_story_is_in_phone_spelling():
    assert spelt_out("the bathrm", "pls fix the bathrm b4 winter") == "the bathroom"
    assert spelt_out("the bathrm") == "the bathrm"


def test_hardly_any_story_in_ordinary_spelling_is_touched():
    stories = random.Random(0).sample(read_area_stories(), 1000)
    assert sum(any(corrections(story.text)) for story in stories) <= 5


def test_a_danger_in_phone_spelling_is_flagged_and_quoted_as_typed():
    text = "pls hlp. he sed hes gonna kll me 2nite"
    [flag] = by_words(text)
    assert (flag.kind, text[flag.start : flag.end]) == ("violence", text[9:])


def test_a_hearing_in_phone_spelling_is_a_deadline():
    [hearing] = read_deadlines("got crt 2moz n no lawyr pls hlp", date(2026, 3, 4)).deadlines
    assert hearing.date == date(2026, 3, 5)


def test_heavy_phone_spelling_is_english():
    language = identify("lndlrd sed hes chngin lox tmrw cos rnt l8 wat shud i do plz")
    assert (language.code, language.foreign, language.readable) == ("en", False, True)
