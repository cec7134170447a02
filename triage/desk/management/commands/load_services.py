from argparse import ArgumentParser
from typing import Any

from triage.core import commands
from triage.desk.directory_files import load_services


class Command(commands.Command):
    help = "Add a file's services to the referral directory, and change those that it names."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="CSV, TSV, XLSX or JSON, with a name and how to reach it")

    def handle(self, file: str, **_: Any) -> None:
        self.say(load_services(file, None))
