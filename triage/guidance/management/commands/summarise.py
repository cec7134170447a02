from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings

from triage.core import commands
from triage.intake.stories import read_stories
from triage.tables import write_table


class Command(commands.Command):
    help = "Print a machine-written summary of each text in a file. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="A table with `text` and, optionally, `id`.")
        parser.add_argument(
            "--method",
            choices=("checked", "segmentwise"),
            default="checked",
            help="`checked`, the default, is the summary for staff. `segmentwise` is the paper's, "
            "which may invent names, numbers and dates.",
        )
        parser.add_argument("--model", help="A T5 or BART model: a hub name or a folder.")

    def handle(self, *args: Any, file: Path, method: str, model: str | None, **_: Any) -> None:
        from triage.nlp.summaries import DEFAULT_MODEL, LONG_WORDS, PAPER_MODEL, Summariser

        total, stories = read_stories(file)
        checked = method == "checked"
        usual = (settings.SUMMARY_MODEL or DEFAULT_MODEL) if checked else PAPER_MODEL
        summariser = Summariser(model or usual)

        def rows() -> Iterator[tuple[str, str]]:
            empty = 0
            for done, (reference, text) in enumerate(stories):
                self.progress("Summarising", done, total)
                summary = (
                    summariser.for_staff(text) if checked else summariser.segmentwise([text])[0]
                )
                empty += not summary
                yield reference, summary
            if empty and checked:
                self.say(
                    f"No summary for {empty:,} of {total:,}: the text is under {LONG_WORDS} words, "
                    "or no sentence passed the check on names, numbers and dates."
                )

        write_table(self.stdout, "csv", ["id", "summary"], rows())
