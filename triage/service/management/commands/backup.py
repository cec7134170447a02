from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.core import commands
from triage.intake.models import Request
from triage.service.backup import back_up


class Command(commands.Command):
    help = "Write the data and the models to one archive. The service can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the archive to write, such as backup.zip")

    def handle(self, file: Path, **_: Any) -> None:
        manifest = back_up(Path(file), self.progress)
        requests = manifest.tables[Request._meta.db_table].rows
        self.say(f"Wrote {file}. Requests: {requests:,}. Model files: {len(manifest.files)}.")
        for name in manifest.missing_files:
            self.say(f"The file {name} is missing from the storage, and so from the backup.")
        self.say("It holds every story and second-factor secret unencrypted. Keep it safe.")
