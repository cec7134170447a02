from typing import Any

from triage.core import commands
from triage.service.backup import check_in_use, keys


class Command(commands.Command):
    help = "Print the key that opens backups, to keep off this machine."

    def handle(self, **_: Any) -> None:
        if not (found := keys.given()):
            if not keys.stored():
                check_in_use()
            found = keys.own()[0]
        self.stdout.write(keys.as_text(found))
        self.say(
            "Keep this in a password manager or on paper, and not beside the backups. "
            "If this machine is lost, nobody can open them without it."
        )
