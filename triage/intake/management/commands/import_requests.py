from argparse import ArgumentParser
from typing import Any

from triage.core import commands
from triage.core.errors import Refused
from triage.intake.importing import import_requests
from triage.intake.importing.fields import FIELDS
from triage.tables import bare


class Command(commands.Command):
    help = "Import a file of requests: all of them or, if a row is bad, none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="CSV, TSV, XLSX or JSON, with a column of stories")
        parser.add_argument(
            "--column",
            action="extend",
            nargs="+",
            default=[],
            metavar="FIELD=HEADER",
            help=f"say which column holds a field, in place of the guess: {', '.join(FIELDS)}",
        )
        parser.add_argument(
            "--update",
            action="store_true",
            help="apply the fields that have changed to requests that are already stored",
        )
        parser.add_argument(
            "--history",
            action="store_true",
            help="store the rows as closed, apart from any that say they are open",
        )
        parser.add_argument(
            "--released",
            action="store_true",
            help="declare the texts both de-identified and consented to",
        )
        parser.add_argument(
            "--past-clients",
            action="store_true",
            help="take only names, for conflict checks; needs `client_name` in place of `text`",
        )
        parser.add_argument(
            "--ignore",
            action="append",
            default=[],
            metavar="COLUMN",
            help="leave a column out; may be given more than once",
        )

    def handle(self, file: str, column: list[str], **options: Any) -> None:
        chosen = {
            it: options[it] for it in ("released", "past_clients", "history", "update", "ignore")
        }
        summary = import_requests(file, columns=_columns(column), progress=self.progress, **chosen)
        self.say("\n".join(summary.sentences()))


def _columns(pairs: list[str]) -> dict[str, str]:
    fields = {bare(field): field for field in FIELDS}
    columns: dict[str, str] = {}
    for pair in pairs:
        field, _, header = (part.strip() for part in pair.partition("="))
        if not (field and header):
            raise Refused(f"--column takes FIELD=HEADER, such as text=Story, and not “{pair}”.")
        field = fields.get(bare(field), field)
        if columns.setdefault(header, field) != field:
            raise Refused(f"The column “{header}” can hold only one field.")
    return columns
