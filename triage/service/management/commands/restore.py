from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from triage.accounts.models import User
from triage.core import commands
from triage.intake.models import Request
from triage.service.backup import keys, restore


class Command(commands.Command):
    help = "Restore a backup into an installation that has no requests or accounts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="an archive that `backup` wrote")
        parser.add_argument(
            "--erasures",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="erasures.jsonl from the old data folder; may be given more than once",
        )
        parser.add_argument(
            "--key",
            type=Path,
            metavar="FILE",
            help="what `backup_key` printed, if the backup was made on another machine",
        )

    def handle(self, file: Path, erasures: list[Path], key: Path | None, **_: Any) -> None:
        given = keys.given(key and Path(key))
        done = restore(Path(file), given or keys.stored(), map(Path, erasures), self.progress)
        self.say(
            f"Restored {file}. Requests: {Request.objects.count():,}. "
            f"Accounts: {User.objects.count():,}.\n"
            "The backup's areas, groups, settings and models have replaced this installation's."
        )
        if key:
            keys.keep(given)
            self.say("Later backups will open with the same key.")
        for name in done.manifest.missing_files:
            self.say(f"The file {name!a} was already missing when the backup was made.")
        if done.known:
            self.say(f"Erased again: {done.erased:,}. Consent withdrawn again: {done.withdrawn:,}.")
        else:
            self.say(
                "No record of later erasures was found. If there were any, restore into another "
                "empty installation with --erasures and the old data folder's erasures.jsonl."
            )
