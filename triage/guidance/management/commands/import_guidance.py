from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.core import commands
from triage.guidance.library import import_guidance


class Command(commands.Command):
    help = "Add a file's questions and answers to the library of guidance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="`question`, `answer`, optional `explanation`.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        self.stdout.write(import_guidance(file))
