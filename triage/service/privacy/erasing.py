"""Erasing requests: their rows, and every copy of their words."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from annotation.tally import lock_texts
from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.progress import Progress, silent
from triage.desk import search
from triage.intake import digests
from triage.intake.models import Removal, Request
from triage.service.privacy import checkpoints, consent, ledger, sweeping
from triage.service.privacy.models import Sweep


@dataclass
class Erased:
    requests: int = 0
    uploads: int = 0
    swept: bool = True

    def sentences(self) -> list[str]:
        said = [f"Erased {self.requests:,} request{'s' * (self.requests != 1)}."]
        if self.uploads:
            said.append(f"Uploaded files that held a copy were deleted too: {self.uploads}.")
        if not self.swept:
            said.append("A worker will clear the last traces from the database's files.")
        return said


def erase(
    requests: QuerySet[Request],
    by: User | None,
    *,
    detail: str = "Erased",
    hurry: bool = False,
    progress: Progress = silent,
) -> Erased:
    """Erase these for good. Each is asked again, under a lock, whether it is still among them.

    With `hurry`, a sweep that would keep a page waiting is left to a worker.
    """
    from triage.intake import uploads

    ids = list(requests.order_by("pk").values_list("pk", flat=True))
    if not ids:
        return Erased()
    # Uploads go first: once the rows are gone, nothing says what to look for.
    texts = requests.values_list("text", flat=True).iterator(200)
    done = Erased(uploads=uploads.discard_holding({digests.by_words(text) for text in texts}))
    for batch in batched(ids):
        progress("Erasing", done.requests, len(ids))
        with transaction.atomic():
            chosen = _lock(requests, batch)
            ledger.record(Removal.Kind.ERASED, Request.objects.filter(pk__in=chosen))
            delete(chosen, by, detail)
        done.requests += len(chosen)
    checkpoints.delete_spoiled()
    progress("Clearing the database's files", 0, 0)
    done.swept = sweeping.sweep_briefly() if hurry else sweeping.sweep()
    return done


def delete(request_ids: Sequence[int], by: User | None, detail: str) -> None:
    """The database's part, for up to 500 requests, inside a transaction."""
    if not request_ids:
        return
    consent.unlearn(request_ids)
    search.remove(request_ids)
    Request.objects.filter(pk__in=request_ids).only("pk").delete()
    audit.record(by, audit.Action.CHANGED, detail, request_ids)
    Sweep.objects.create()


def _lock(requests: QuerySet[Request], ids: Sequence[int]) -> list[int]:
    """In the order that others take them: the request, its text, then all that refers to it."""
    Request.objects.lock(ids)
    lock_texts(ids)
    list(Request.objects.filter(pk__in=ids).order_by("pk").values_list("pk").select_for_update())
    return list(requests.filter(pk__in=ids).values_list("pk", flat=True))
