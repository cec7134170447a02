from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.importing import import_annotations
from triage.core import commands


class Command(commands.Command):
    help = "Import finished annotations: request_id, annotator, area, confidence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, TSV, XLSX or JSON Lines")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        counts = import_annotations(Path(file), self.progress)
        self.say(
            f"Annotations: {counts['added']:,} added, {counts['replaced']:,} replaced, "
            f"{counts['unchanged']:,} already there."
        )
        if counts["withdrawn"]:
            self.say(f"Left out because consent was withdrawn: {counts['withdrawn']:,}.")
        if counts["annotators"]:
            self.say(f"New annotators, who cannot sign in: {counts['annotators']:,}.")
