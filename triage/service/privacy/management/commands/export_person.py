from typing import Any

from triage.intake.models import Request
from triage.service.privacy import personal_data
from triage.service.privacy.management import naming


class Command(naming.Command):
    help = "Print all that is held about a person's requests, as JSON Lines."

    def handle(self, ids: list[str], **_: Any) -> None:
        for pk in self.find(ids):
            self.stdout.write(
                personal_data.as_json(personal_data.export(Request.objects.get(pk=pk), None))
            )
