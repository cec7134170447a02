import csv
import io

import pytest
from django.core.management import call_command

from triage.core.errors import Refused
from triage.guidance import answer_files
from triage.nlp import answers
from triage.nlp.answers import fusion
from triage.nlp.summaries import PAPER_MODEL

pytestmark = pytest.mark.django_db

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SEMEVAL = ["", "question", "answer", "label", "analysis", "complete analysis", "explanation"]
ANSWERS = ["Claim the rental bond.", "Apply for unfair dismissal.", "Ask to review the fine."]
QUESTIONS = ["Where is my deposit?", "Can my boss fire me?", "Must I pay a parking ticket?", "Hi?"]
# The last question has no right answer, as some of SemEval's have not.
ROWS = [
    [3 * q + a, question, answer, int(q == a), f"{q == a}", "See above.", ""]
    for q, question in enumerate(QUESTIONS)
    for a, answer in enumerate(ANSWERS)
]


@pytest.fixture(autouse=True)
def _small(settings, monkeypatch):
    settings.ENCODER = ENCODER
    monkeypatch.setattr(fusion, "EPOCHS", 1)


@pytest.fixture
def table(tmp_path):
    def table(*rows, name="answers.csv"):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return table


def run(*arguments):
    call_command(*map(str, arguments), stdout=(output := io.StringIO()), stderr=io.StringIO())
    return output.getvalue()


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def test_rank_answers_keeps_every_row_and_column_in_order(table, cli):
    rows = ROWS[::2] + ROWS[1::2]
    header, *ranked = cells(cli("rank_answers", table(SEMEVAL, *rows), "--encoder", ENCODER).stdout)
    assert header[1:] == [*SEMEVAL[1:], "score", "predicted"]
    assert [row[:-2] for row in ranked] == [[*map(str, row)] for row in rows]
    assert all(row[-1] == row[3] for row in ranked if row[1] != "Hi?")


@pytest.mark.parametrize("method", [answers.DEFAULT, "glove-cosine", "ensemble", "multi-feature"])
def test_labels_and_analysis_in_the_file_change_nothing(table, method):
    labelled = table(SEMEVAL, *ROWS)
    bare = table(["Question", " Answer"], *(row[1:3] for row in ROWS), name="test.csv")
    options = "--method", method, "--train", labelled, "--dev", labelled
    first, second = (cells(run("rank_answers", file, *options)) for file in (labelled, bare))
    assert [row[-2:] for row in first] == [row[-2:] for row in second]


def test_allow_none_leaves_a_question_unanswered(table):
    file = table(SEMEVAL, *ROWS)
    options = "--method", "transformer-cosine", "--allow-none", "--dev", file
    assert all(row[-1] == row[3] for row in cells(run("rank_answers", file, *options))[1:])


def test_compare_answers_prints_every_method_and_the_interval(table):
    file = table(SEMEVAL, *([*row[:-1], "A short note on the law."] for row in ROWS))
    output = run("compare_answers", file, file, file)
    rows = {line.split(" | ")[0][2:]: line for line in output.splitlines()}
    assert rows.keys() >= {*answers.METHODS, "ensemble --allow-none"}
    assert rows["always-no"].endswith("| 0.750 | 0.429 | 0.333 |")
    assert rows["distinctive"].endswith("| 1.000 |")
    assert "Test F1, distinctive minus word2vec-cosine-runner-up" in output


def test_an_unlabelled_test_file_is_left_out_of_the_table(table):
    file = table(SEMEVAL, *ROWS)
    test = table(["idx", "question", "answer"], *(row[:3] for row in ROWS), name="test.csv")
    methods = "--method", answers.DEFAULT, "--method", answers.PAPERS_BEST
    output = run("compare_answers", file, file, test, *methods)
    assert "Test" not in output and "Dev F1, distinctive minus" in output


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([["question"], ["Why?"]], [], "no “answer” column"),
        ([["question", "answer"]], [], "has no rows"),
        ([["question", "answer"], ["Why?", " "]], [], "row 2: The answer is empty"),
        ([["question", "answer", "Score"], ["Why?", "So.", 1]], [], "already has a “Score”"),
        ([["question", "answer"], *[["Why?", n] for n in range(5)]], [], "row 2: .* more than 4"),
        ([SEMEVAL, *ROWS], ["--method", "ensemble"], "Give --train and --dev"),
        ([SEMEVAL, *ROWS], ["--allow-none"], "Give --dev"),
        ([SEMEVAL, *ROWS[9:]], ["--dev", None], "needs both right answers"),
        ([SEMEVAL[1:4], ["Why?", "So.", "B"]], ["--dev", None], "row 2: The label must be 1 or 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, monkeypatch, rows, options, message):
    monkeypatch.setattr(answer_files, "MAX_CANDIDATES", 4)
    file = table(*rows)
    with pytest.raises(Refused, match=message):
        run("rank_answers", file, *(option or file for option in options))


def test_summarise_prints_each_id_and_leaves_a_short_story_as_it_is(table):
    file = table(["id", "text"], ["007", "My landlord kept my bond. I want it back."])
    assert cells(run("summarise", file)) == [["id", "summary"], ["007", ""]]
    [_, row] = cells(run("summarise", file, "--method", "segmentwise", "--model", PAPER_MODEL))
    assert row[0] == "007" and "bond" in row[1]
