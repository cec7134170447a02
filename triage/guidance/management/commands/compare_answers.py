from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.core import commands
from triage.guidance.answer_files import add_model_options, read_answers, read_examples
from triage.nlp import answers


class Command(commands.Command):
    help = "Print accuracy, macro-F1 and top-1 for every method of ranking answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("train", type=Path, help="Labelled answers to learn from.")
        parser.add_argument("dev", type=Path, help="Labelled answers to choose thresholds on.")
        parser.add_argument("test", type=Path, help="Answers to score on, if they have labels.")
        parser.add_argument(
            "--method",
            action="append",
            choices=answers.METHODS,
            metavar="METHOD",
            help="Compare only this method. Repeat it for more; `rank_answers --help` lists them.",
        )
        add_model_options(parser)

    def handle(self, *args: Any, train: Path, dev: Path, test: Path, **options: Any) -> None:
        from triage.nlp.answers.methods import FeatureStore, compare
        from triage.nlp.answers.word_vectors import word2vec

        files = read_examples(train), read_examples(dev), read_answers(test, "optional").candidates
        if files[2].labels is None:
            self.say(f"{test} has no labels, so it is not scored. `rank_answers` predicts them.")
        methods = options["method"] or answers.METHODS
        if any(method.startswith("word2vec") for method in methods):
            word2vec()  # A missing library should stop the run now, not after the training.
        store = FeatureStore(files, options["encoder"], options["summariser"], self.progress)
        lines = [*compare(methods, store, *files)]
        self.say("F1 is macro-F1 over rows. Top-1 is over questions that have a right answer.")
        self.stdout.write("\n".join(lines))
