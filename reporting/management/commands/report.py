import json
from argparse import ArgumentParser
from typing import Any

from reporting import tables
from reporting.reports import test_and_update
from reporting.tables import COLUMNS
from triage.core import commands
from triage.core.errors import Refused
from triage.learning import signs
from triage.learning.models import ModelVersion
from triage.learning.serving import active_version


class Command(commands.Command):
    help = "Print a model's tiers and fairness, from held-out predictions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=["json", "csv"], default="json")
        parser.add_argument(
            "--table", choices=COLUMNS, help="one table only (default: all as JSON, areas as CSV)"
        )
        parser.add_argument(
            "--model", type=int, help="a version's number (default: the active one)"
        )

    def handle(self, *, format: str, table: str | None, model: int | None, **_: Any) -> None:
        trained = ModelVersion.objects.trained()
        version = (
            active_version(self.progress) if model is None else trained.filter(pk=model).first()
        )
        if version is None:
            raise Refused(f"There is no trained model version {model}.")
        report = test_and_update(version, self.progress)
        if not report.data["overall"][0]["requests"]:
            self.say(f"{version} has no held-out labels, so no figures. Label some requests.")
        if format == "csv":
            table = table or "areas"
            self.stdout.write("".join(tables.as_csv(COLUMNS[table], tables.rows(report, table))))
        else:
            if not table:
                signs.run(report.version, self.progress)
            content = tables.rows(report, table) if table else tables.document(report)
            self.stdout.write(json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False))
