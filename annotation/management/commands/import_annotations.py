from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.importing import import_annotations
from triage.core import commands

REMARKS = {
    "texts": "New texts, stored as de-identified and consented to",
    "withdrawn": "Left out because consent was withdrawn",
    "no consent": "Left out because the file says that there is no consent",
    "erased": "Left out because the request was erased",
    "unjudged": "Rows with no finished annotation, which were passed over",
    "annotators": "New annotators, who cannot sign in",
}


class Command(commands.Command):
    help = (
        "Import finished annotations: request_id, annotator, area, confidence, "
        "or an export of Label Studio or doccano."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="CSV, TSV, XLSX, JSON or doccano's ZIP")
        parser.add_argument(
            "--released",
            action="store_true",
            help="declare an export's texts de-identified and consented to, and store new ones",
        )
        parser.add_argument(
            "--annotator",
            default="",
            help="who annotated an export that does not say (default: the file's name)",
        )
        parser.add_argument(
            "--ignore",
            action="append",
            default=[],
            metavar="COLUMN",
            help="leave out a column of an export; may be given more than once",
        )

    def handle(
        self, file: Path, released: bool, annotator: str, ignore: list[str], **_: Any
    ) -> None:
        counts = import_annotations(
            Path(file), self.progress, released=released, annotator=annotator.strip(), ignore=ignore
        )
        self.say(
            f"Annotations: {counts['added']:,} added, {counts['replaced']:,} replaced, "
            f"{counts['unchanged']:,} already there."
        )
        for name, remark in REMARKS.items():
            if counts[name]:
                self.say(f"{remark}: {counts[name]:,}.")
