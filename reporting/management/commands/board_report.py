from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from reporting import board_workbook, operations, service_fairness
from reporting.board import BoardReport
from reporting.periods import PeriodForm
from reporting.service_findings import Findings
from triage.accounts import audit
from triage.core import commands
from triage.core.errors import Refused


class Command(commands.Command):
    help = "Write the report for the board and the funder as a workbook."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new XLSX file")
        parser.add_argument(
            "--first", help="YYYY-MM-DD (default: the start of this month last year)"
        )
        parser.add_argument("--last", help="YYYY-MM-DD (default: today)")

    def handle(self, *, file: Path, **options: Any) -> None:
        form = PeriodForm(options)
        for name, faults in form.errors.items():
            raise Refused(f"--{name}: {faults[0]}" if name in form.fields else faults[0])
        if file.suffix.lower() != ".xlsx":
            raise Refused("The file's name must end in .xlsx.")
        fairness = Findings(service_fairness.kept(**form.cleaned_data).refresh().figures)
        report = BoardReport(operations.keep(**form.cleaned_data), fairness)
        content = board_workbook.content(report, fairness)
        try:
            with file.open("xb") as output:
                output.write(content)
        except OSError as error:
            raise Refused(f"Cannot write {file}: {error.strerror}.") from None
        audit.record(None, audit.Action.EXPORTED, "Board report")
        self.say(f"Wrote {file}.")
