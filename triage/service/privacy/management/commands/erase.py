from shlex import quote
from typing import Any

from triage.intake.models import Request
from triage.service.privacy import duplicates, erasure
from triage.service.privacy.management import naming

# More than one person's requests are a clear-out, in which nobody looks for duplicates.
MOST_COMPARED = 100


class Command(naming.Command):
    help = "Erase requests, and all that was made from them, for good."

    def handle(self, ids: list[str], **_: Any) -> None:
        pks = self.find(ids)
        requests = Request.objects.filter(pk__in=pks)
        compared = requests if len(pks) <= MOST_COMPARED else requests.none()
        alike = (it for request in compared for it in duplicates.of(request))
        left = {quote(it.other.reference): it.why for it in alike if it.other.pk not in pks}
        self.say("\n".join(erasure.erase(requests, None, progress=self.progress).sentences()))
        if left:
            self.say("These may be from the same person, and have not been erased:")
            self.say("\n".join(f"  {reference}: {why}" for reference, why in left.items()))
            self.say(f"Check them. To erase them too: legal-triage erase -- {' '.join(left)}")
