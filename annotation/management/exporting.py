"""What the export commands share."""

from argparse import ArgumentParser
from collections.abc import Iterator

from triage.core import commands
from triage.tables import FORMATS


class ExportCommand(commands.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=list(FORMATS), default="csv")

    def write(self, chunks: Iterator[str]) -> None:
        for chunk in chunks:
            self.stdout.write(chunk, ending="")
