from argparse import ArgumentParser
from typing import Any

from triage.intake.models import Request
from triage.service.privacy import client_copy, personal_data
from triage.service.privacy.management import naming


class Command(naming.Command):
    help = "Print all that is held about a person's requests, as JSON Lines or in plain words."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--readable", action="store_true", help="print one web page, in plain words, for them"
        )
        parser.add_argument(
            "--without-notes", action="store_true", help="leave staff's notes out of that page"
        )

    def handle(self, ids: list[str], readable: bool, without_notes: bool, **_: Any) -> None:
        requests = (Request.objects.get(pk=pk) for pk in self.find(ids))
        if readable or without_notes:
            self.stdout.write(client_copy.as_html([*requests], None, [] if without_notes else None))
            if not without_notes:
                self.say("Notes may tell of someone else. Read them before you hand this over.")
            return
        for request in requests:
            self.stdout.write(personal_data.as_json(personal_data.export(request, None)))
