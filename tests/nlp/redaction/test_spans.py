import random
import subprocess
import sys

import pytest

from triage.nlp.redaction.spans import KINDS, Span, placeholders, replace


def numbers(*mentions, kind="person"):
    spans, start = [], 0
    for mention in mentions:
        spans.append(Span(start, start + len(mention), kind))
        start += len(mention) + 2
    return [int(name.split()[1][:-1]) for name in placeholders("; ".join(mentions), spans)]


@pytest.mark.parametrize(
    "mention",
    [
        *("maria", "MARIA LOPEZ", "Ms Lopez", "Mrs. Lopez", "Maria's", "marias", "María"),
        *("Maira", "Maria Lopes", "Lopez, Maria", "M. Lopez", "marialopez", "Maria Elena Lopez"),
        "l o p e z",
    ],
)
def test_one_person_keeps_one_placeholder(mention):
    assert numbers("Maria Lopez", "Tom Chen", mention) == [1, 2, 1]
    assert numbers(mention, "Tom Chen", "Maria Lopez") == [1, 2, 1]


@pytest.mark.parametrize("other", ["Carlos Lopez", "Mario Lopez", "Mr Lopez", "Maria Chen"])
def test_people_who_share_part_of_a_name_are_kept_apart(other):
    assert numbers("Maria Lopez", other, "Maria Lopez", other) == [1, 2, 1, 2]


def test_a_title_picks_between_people_who_share_a_surname():
    found = numbers("Maria Lopez", "Carlos Lopez", "Mr Lopez", "Ms Lopez", "carlos", "maria")
    assert found == [1, 2, 2, 1, 2, 1]


def test_a_name_that_could_be_either_of_two_people_is_given_to_neither():
    assert numbers("Maria Lopez", "Carlos Lopez", "Lopez", "lopez") == [1, 2, 3, 3]


@pytest.mark.parametrize("pair", [("Paul", "Paula"), ("Jason", "Mason"), ("John", "Joan")])
def test_similar_names_are_not_taken_for_typos(pair):
    assert numbers(*pair) == [1, 2]


def test_a_shortened_name_is_the_same_person():
    assert numbers("Christopher Dunn", "chris") == [1, 1]


def test_other_details_match_whatever_their_case_or_spacing():
    assert numbers("0412 345 678", "9123 4567", "0412-345-678", kind="phone") == [1, 2, 1]
    assert numbers("St Kilda", "st. kilda", kind="place") == [1, 1]


def test_offsets_are_code_points_and_spans_may_come_in_any_order():
    text, spans = "😀 Ann met Bo in Rye", [Span(16, 19, "place"), Span(10, 12, "person")]
    spans.append(Span(2, 5, "person"))
    assert placeholders(text, spans) == ["[PLACE 1]", "[PERSON 2]", "[PERSON 1]"]
    assert replace(text, spans) == "😀 [PERSON 1] met [PERSON 2] in [PLACE 1]"


def test_a_new_person_never_takes_a_placeholder_already_in_the_text():
    assert replace("Ann met [PERSON 1]", [Span(0, 3, "person")]) == "[PERSON 2] met [PERSON 1]"


def test_replacing_keeps_exactly_what_lies_outside_the_spans():
    chance = random.Random(0)
    for _ in range(200):
        text = "".join(chance.choices("ab .'😀İ\n", k=40))
        cuts = sorted(chance.sample(range(41), 8))
        spans = [Span(*cuts[i : i + 2], chance.choice(KINDS)) for i in range(0, 8, 2)]
        restored = replace(text, spans)
        for span, name in zip(spans, placeholders(text, spans), strict=True):
            restored = restored.replace(name, text[span.start : span.end], 1)
        assert restored == text


@pytest.mark.parametrize(
    ("spans", "cause"),
    [
        ([(0, 3, "person"), (2, 5, "place")], "overlap at character 2"),
        ([(0, 99, "person")], "past the text's 7 characters"),
        ([(3, 3, "person")], "cannot run from 3 to 3"),
        ([(-1, 3, "person")], "cannot run from -1 to 3"),
        ([(0, 3, "pet")], "kind must be one of"),
    ],
)
def test_bad_spans_are_refused(spans, cause):
    with pytest.raises(ValueError, match=cause):
        replace("Ann Lee", [Span(*span) for span in spans])


def test_pages_can_replace_without_loading_a_model_library():
    script = """
import sys
from triage.nlp.redaction.spans import Span, replace
replace("Ann Lee", [Span(0, 7, "person")])
print(*{"torch", "transformers", "numpy", "spacy_lookups_data"} & set(sys.modules))"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert result.stdout.strip() == b""
