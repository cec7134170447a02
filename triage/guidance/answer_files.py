"""Files of candidate answers, and the options that the commands for them share."""

from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from django.conf import settings

from triage.core.errors import Refused
from triage.nlp.answers.candidates import Candidates
from triage.tables import Row, read_table, yes_or_no

MAX_CANDIDATES = 2000
MAX_ROWS = 100_000  # They are all held in memory.


@dataclass(frozen=True)
class AnswerFile:
    columns: list[str]
    rows: list[Row]
    candidates: Candidates


def read_answers(
    path: Path, labels: Literal["required", "optional", "ignored"] = "ignored"
) -> AnswerFile:
    """No other column reaches a method: SemEval's `analysis` columns give the label away."""
    table = read_table(path, ["question", "answer", *["label"] * (labels == "required")])
    rows: list[Row] = []
    texts, truth = [], []
    labelled = labels == "required" or (labels == "optional" and any(r.get("label") for r in table))
    for row in table:
        if len(rows) == MAX_ROWS:
            raise Refused(f"{path} has more than {MAX_ROWS:,} answers. Split it up.")
        rows.append(row)
        texts.append((_filled(row, "question"), _filled(row, "answer"), row.get("explanation")))
        truth.append(labelled and _label(row))
    if not rows:
        raise Refused(f"{path} has no rows under its header.")
    questions, answers, explanations = zip(*texts, strict=True)
    candidates = Candidates(questions, answers, explanations, np.array(truth) if labelled else None)
    if len(largest := max(candidates.groups, key=len)) > MAX_CANDIDATES:
        raise Refused(
            f"{path}, row {rows[largest[0]].number}: "
            f"This question has more than {MAX_CANDIDATES:,} candidate answers."
        )
    return AnswerFile(table.columns, rows, candidates)


def read_examples(path: Path) -> Candidates:
    """A file to learn from."""
    candidates = read_answers(path, "required").candidates
    if candidates.truth.all() or not candidates.truth.any():
        raise Refused(f"{path} needs both right answers (label 1) and wrong ones (label 0).")
    return candidates


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--encoder", default=settings.ENCODER, help="A hub name or a folder.")
    parser.add_argument(
        "--summariser",
        default="",
        help="The model that summarises explanations for the paper's methods (default: T5-small).",
    )


def _filled(row: Row, column: str) -> str:
    if not (text := row.get(column)):
        row.reject(f"The {column} is empty.")
    return text


def _label(row: Row) -> bool:
    if (label := yes_or_no(row.get("label"))) is None:
        row.reject("The label must be 1 or 0.")
    return bool(label)
