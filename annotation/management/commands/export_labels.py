from argparse import ArgumentParser
from typing import Any

from annotation import exports
from triage.core import commands
from triage.intake.models import Scheme
from triage.nlp.interface import GROUPINGS
from triage.tables import FORMATS


class Command(commands.Command):
    help = "Write a label set: id, area, weight, for the weights above zero."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--scheme", choices=Scheme.values, required=True)
        parser.add_argument("--grouping", choices=GROUPINGS, default="", help="roll the areas up")
        parser.add_argument("--format", choices=FORMATS, default="csv")

    def handle(self, *args: Any, format: str, scheme: str, grouping: str, **options: Any) -> None:
        self.stdout.writelines(exports.labels(None, format, scheme, grouping))
