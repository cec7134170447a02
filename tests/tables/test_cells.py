import pytest

from triage.tables import fold, same_id, split_choices, split_names

KNOWN = {*map(fold, ["Seniors", "Low income", "Wills, estates and probate", "LGBTIQ+ people"])}


def test_an_id_keeps_its_key_through_a_spreadsheet():
    assert {*map(same_id, ["0017", "17", "17.0", "17 ", "'0017"])} == {"17"}
    assert same_id("3,085") == same_id("3085.0")
    others = ["17", "170", "17.1", "17.10", "A17", "a17", "0", "1-7"]
    assert [*map(same_id, others)] == others


@pytest.mark.parametrize("separator", ["|", ";", ", ", "\n", "\r\n- ", " and ", ", and ", " / "])
def test_choices_are_split_as_people_type_them(separator):
    names = ["Seniors", "Wills, estates and probate", "Low income"]
    assert split_choices(separator.join(names), KNOWN) == names


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Deaf and hard of hearing, Seniors", ["Deaf and hard of hearing", "Seniors"]),
        ("Carers (young, unpaid), Veterans", ["Carers (young, unpaid)", "Veterans"]),
        ("Rural, remote|Seniors", ["Rural, remote", "Seniors"]),
        ("Seniors; N/A", ["Seniors"]),
        *((nothing, []) for nothing in ["N/A", "None", "-", "Prefer not to say", "(not stated)"]),
    ],
)
def test_new_choices_are_cut_only_where_that_is_safe(cell, expected):
    assert split_choices(cell, KNOWN) == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Kim Lee; Acme, Inc.\nNa", ["Kim Lee", "Acme, Inc.", "Na"]),
        ("Kim Lee, Jo Park and Sam Ng", ["Kim Lee", "Jo Park", "Sam Ng"]),
        ("Lee, Kim|Van Dyke, Mary Ann", ["Lee, Kim", "Van Dyke, Mary Ann"]),
        ("Smith and Jones Lawyers", ["Smith and Jones Lawyers"]),
        ("n/a", []),
    ],
)
def test_names_keep_their_own_commas(cell, expected):
    assert split_names(cell) == expected
