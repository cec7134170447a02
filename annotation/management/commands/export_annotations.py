from argparse import ArgumentParser
from typing import Any

from annotation import exports
from triage.core import commands
from triage.tables import FORMATS


class Command(commands.Command):
    help = "Write every submitted annotation, in the form that import_annotations reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument(
            "--by-text",
            action="store_true",
            help="write JSON Lines instead: each released text with its annotations and spans",
        )

    def handle(self, *args: Any, format: str, by_text: bool, **options: Any) -> None:
        self.stdout.writelines(
            exports.texts(None) if by_text else exports.annotations(None, format)
        )
