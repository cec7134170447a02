from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.core import commands
from triage.core.errors import Refused
from triage.guidance.answer_files import add_model_options, read_answers, read_examples
from triage.nlp import answers
from triage.tables import fold, write_table

ADDED = ("score", "predicted")


class Command(commands.Command):
    help = "Print a file of candidate answers with `score` and `predicted` added. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="A table with `question`, `answer` and maybe `explanation`."
        )
        parser.add_argument(
            "--method",
            choices=answers.METHODS,
            default=answers.DEFAULT,
            metavar="METHOD",
            help=f"One of {', '.join(answers.METHODS)} (default: {answers.DEFAULT}).",
        )
        parser.add_argument("--train", type=Path, help="Labelled answers to learn from.")
        parser.add_argument("--dev", type=Path, help="Labelled answers to choose thresholds on.")
        parser.add_argument(
            "--allow-none",
            action="store_true",
            help="Pick no answer where the best is too weak. Needs --dev.",
        )
        add_model_options(parser)

    def handle(self, *args: Any, file: Path, method: str, allow_none: bool, **options: Any) -> None:
        from triage.nlp.answers.methods import FeatureStore, allowing_none, prepare

        if method in answers.TRAINED and not (options["train"] and options["dev"]):
            raise Refused(f"The method {method} learns from labels. Give --train and --dev.")
        if allow_none and not options["dev"]:
            raise Refused("--allow-none learns from labels how weak is too weak. Give --dev.")
        given = read_answers(file)
        if taken := [column for column in given.columns if fold(column) in ADDED]:
            raise Refused(f"{file} already has a “{taken[0]}” column. Rename or remove it.")
        train, dev = (options[name] and read_examples(options[name]) for name in ("train", "dev"))
        if train and method in (answers.DEFAULT, answers.ALWAYS_NO):
            self.say(f"{method} does not use --train. For a trained ranker, add --method ensemble.")

        files = [candidates for candidates in (train, dev, given.candidates) if candidates]
        store = FeatureStore(files, options["encoder"], options["summariser"], self.progress)
        ranker = prepare(method, store, train, dev)
        ranking = (allowing_none(ranker, dev) if allow_none else ranker)(given.candidates)
        results = zip(given.rows, ranking.scores, ranking.predicted, strict=True)
        rows = (
            [*map(row.raw, given.columns), f"{score:.6g}", int(predicted)]
            for row, score, predicted in results
        )
        write_table(self.stdout, "csv", [*given.columns, *ADDED], rows)
