from argparse import ArgumentParser
from typing import Any

from triage.core import commands
from triage.desk.exports import export_requests
from triage.tables import FORMATS, write_table


class Command(commands.Command):
    help = "Print the requests, with their original stories, names and groups."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument(
            "--released",
            action="store_true",
            help="print only the ids and de-identified texts of requests with consent",
        )

    def handle(self, format: str, released: bool, **_: Any) -> None:
        write_table(self.stdout, format, *export_requests(None, released))
