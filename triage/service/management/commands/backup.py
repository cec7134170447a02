from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.core import commands
from triage.intake.models import Request
from triage.service.backup import back_up, check_in_use, keys


class Command(commands.Command):
    help = "Write the data and the models to one encrypted archive. The service can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the archive to write, such as backup.zip.age")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "--key", type=Path, metavar="FILE", help="use this key, and not the data folder's"
        )
        choice.add_argument(
            "--unencrypted", action="store_true", help="write a plain zip, to encrypt yourself"
        )

    def handle(self, file: Path, key: Path | None, unencrypted: bool, **_: Any) -> None:
        check_in_use()
        used = [] if unencrypted else keys.given(key and Path(key))
        advice = "It is encrypted with the key that you gave. Keep a copy of that off this machine."
        if unencrypted:
            advice = "It holds every story and second-factor secret unencrypted. Keep it safe."
        elif not used:
            used, is_new = keys.own()
            if is_new:
                self.say(f"A NEW KEY for backups has been made, in {keys.own_file()}.")
            advice = (
                f"It is encrypted with the key in {keys.own_file()}. If this machine is lost, only "
                "a copy of that key can open it. `legal-triage backup_key` prints the key: keep it "
                "in a password manager or on paper, and not beside the backups."
            )
        manifest = back_up(Path(file), used, self.progress)
        requests = manifest.tables[Request._meta.db_table].rows
        self.say(f"Wrote {file}. Requests: {requests:,}. Model files: {len(manifest.files)}.")
        for name in manifest.missing_files:
            self.say(f"The file {name} is missing from the storage, and so from the backup.")
        self.say(advice)
