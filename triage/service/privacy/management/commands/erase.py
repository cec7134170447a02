from typing import Any

from triage.intake.models import Request
from triage.service.privacy import erasure
from triage.service.privacy.management import naming


class Command(naming.Command):
    help = "Erase requests, and all that was made from them, for good."

    def handle(self, ids: list[str], **_: Any) -> None:
        requests = Request.objects.filter(pk__in=self.find(ids))
        self.say("\n".join(erasure.erase(requests, None, progress=self.progress).sentences()))
