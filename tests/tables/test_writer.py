import csv
import io
import itertools
import json

import pytest

from triage.tables import table_chunks


def written(format, *cells):
    return "".join(table_chunks(format, [f"c{n}" for n in range(len(cells))], [cells]))


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\rx", "\n =1", "＝1"])
def test_a_formula_is_written_as_text(text):
    assert cells("".join(table_chunks("csv", [text], [[[text, "b"]]]))) == [
        [f"'{text}"],
        [f"'{text}|b"],
    ]


def test_numbers_and_plain_text_are_left_alone():
    row = ["-5", "+1.5e-3", -0.25, 'a=b, "c"\r\nd\re', None, True]
    assert cells(written("csv", *row))[1] == ["-5", "+1.5e-3", "-0.25", row[3], "", "1"]


def test_json_lines_keep_text_exactly_and_on_one_line():
    text = "=é😭\u2028\r\n\x85"
    [line] = written("jsonl", text, ["a"]).splitlines()
    assert json.loads(line) == {"c0": text, "c1": ["a"]}


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_rows_are_streamed_in_whole_lines(format):
    chunks = table_chunks(format, ["n"], ([n] for n in itertools.count()))
    first, second = itertools.islice(chunks, 2)
    assert first.count("\n") == 1
    assert second.endswith("\n")
