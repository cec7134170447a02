import json
from argparse import ArgumentParser
from typing import Any

from reporting import debiasing
from reporting.tables import as_csv
from triage.core import commands
from triage.intake.models import Scheme


class Command(commands.Command):
    help = "Compare the debiasing methods with the plain model, by out-of-fold predictions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=["json", "csv"], default="json")
        parser.add_argument(
            "--table", choices=debiasing.COLUMNS, default="methods", help="the one to print as CSV"
        )
        parser.add_argument(
            "--scheme", choices=Scheme.values, help="the label set (default: the active model's)"
        )

    def handle(self, *, format: str, table: str, scheme: str | None, **_: Any) -> None:
        comparison = debiasing.compute(self.progress, scheme)
        document = debiasing.document(comparison)
        self.say(document["finding"])
        if method := document["recommended"]:
            options = f"--debias {method} --scheme {comparison.scheme} --activate"
            self.say(f"To use it: legal-triage train {options}")
        if format == "csv":
            self.stdout.write("".join(as_csv(debiasing.COLUMNS[table], document[table])))
        else:
            self.stdout.write(json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False))
