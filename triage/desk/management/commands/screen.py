from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from django.utils import timezone

from triage.core import commands
from triage.core.errors import Refused
from triage.desk.screening import full_screen
from triage.desk.time_limits import Rules
from triage.intake.stories import read_stories
from triage.nlp.screening import by_words
from triage.tables import write_table

YEARS = range(1900, 3000)


class Command(commands.Command):
    help = "Print the safety flags and deadlines in a file's stories. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="CSV, TSV, XLSX or JSON Lines, with a `text` column")
        parser.add_argument(
            "--today", metavar="YYYY-MM-DD", help="The day on which the stories were written."
        )
        parser.add_argument(
            "--words-only", action="store_true", help="Use no model. This misses more."
        )

    def handle(self, file: str, today: str | None, words_only: bool, **_: Any) -> None:
        written = timezone.localdate() if today is None else _day(today)
        (total, stories), rules = read_stories(file), Rules.load()

        def results() -> Iterator[tuple[str, list[dict[str, str]], list[dict[str, str]]]]:
            for done, (story_id, text) in enumerate(stories, start=1):
                raised = by_words(text) if words_only else full_screen().flags([text])[0]
                flags = [{"kind": it.kind, "quote": text[it.start : it.end]} for it in raised]
                deadlines = [
                    {
                        "date": it.date.isoformat(),
                        "quote": text[it.start : it.end],
                        "kind": it.kind,
                        "rule": it.rule,
                    }
                    for it in rules.deadlines(text, written)
                ]
                yield story_id, flags, deadlines
                self.progress("Screening", done, total)

        write_table(self.stdout, "jsonl", ["id", "flags", "deadlines"], results())


def _day(written: str) -> date:
    with suppress(ValueError):
        if (day := date.fromisoformat(written)).year in YEARS:
            return day
    raise Refused(f"--today must be a date such as 2027-03-31, not '{written}'.")
