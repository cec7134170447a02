from argparse import ArgumentParser
from typing import Any

from annotation import exports
from triage.core import commands
from triage.tables import FORMATS


class Command(commands.Command):
    help = "Write the passages that annotators marked, each with its released text."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="csv")

    def handle(self, *args: Any, format: str, **options: Any) -> None:
        self.stdout.writelines(exports.spans(None, format))
