import random
import string

import pytest

from triage.desk import names


def match(one, other):
    one, other = names.tidy(one), names.tidy(other)
    return bool(names.probes(one) & names.index_keys(other) and names.likeness(one, other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Jon Smyth", "John Smith"),
        ("SMITH, John", "John Michael Smith"),
        ("J. Smith", "John Smith"),
        ("Mr Smyth", "John Smith"),
        ("Bob O'Brien", "Robert Obrien"),
        ("Chris Nguyen", "Christopher Nguyễn"),
        ("Katherine MacDonald", "Catherine McDonald"),
        ("Mohammed Al-Rashid", "Muhammad Rashid"),
        ("my landlord Jon Smyth and Acme Realty", "John Smith"),
        ("Priyanka Holloway-Tse", "Priyanka Holloway"),
        ("Acme Pty Ltd", "ACME"),
        ("Иван Петров", "Петров Иван"),
        ("王小明", "王小明"),
    ],
)
def test_names_that_may_be_the_same_match_either_way_round(one, other):
    assert match(one, other) and match(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Jane Smith", "John Smith"),
        ("John Smith", "John Brown"),
        ("Acme Pty Ltd", "Zenith Pty Ltd"),
        ("Unknown", "unknown"),
        ("n/a", "N/A"),
        ("my ex", "My ex"),
        ("J S", "John Smith"),
        ("", ""),
    ],
)
def test_different_names_and_non_names_do_not_match(one, other):
    assert not match(one, other) and not match(other, one)


def test_one_slip_after_the_first_letter_never_hides_a_name():
    draw = random.Random(0)
    for _ in range(500):
        words = ["".join(draw.choices("bfgjlmrtaeiou", k=draw.randint(6, 9))) for _ in range(2)]
        typed, n = list(words), draw.randrange(2)
        at = draw.randrange(1, len(words[n]))
        typed[n] = words[n][:at] + draw.choice(["", *string.ascii_lowercase]) + words[n][at + 1 :]
        assert match(" ".join(typed), " ".join(words)), (typed, words)
