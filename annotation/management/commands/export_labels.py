from argparse import ArgumentParser
from typing import Any

from annotation import exports
from annotation.management.exporting import ExportCommand
from triage.intake.models import Scheme
from triage.nlp.interface import GROUPINGS


class Command(ExportCommand):
    help = "Write a label set: id, area, weight, for the weights above zero."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--scheme", choices=Scheme.values, required=True)
        parser.add_argument("--grouping", choices=GROUPINGS, default="", help="roll the areas up")
        super().add_arguments(parser)

    def handle(self, *args: Any, format: str, scheme: str, grouping: str, **options: Any) -> None:
        self.write(exports.labels(None, format, scheme, grouping))
