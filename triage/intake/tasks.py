import time

from triage.core.progress import Progress
from triage.intake import proposals
from triage.intake.arrival import ARRIVED
from triage.intake.models import Upload
from triage.jobs.models import Queue
from triage.jobs.registry import SECONDS_A_TURN, Continue, task


@task("intake.propose_for_request", "De-identify a new request", Queue.BACKGROUND, after=ARRIVED)
def propose_for_request(progress: Progress, request_id: int) -> None:
    if request := proposals.backlog().filter(pk=request_id).first():
        proposals.propose(request)


@task(
    "intake.propose_for_backlog",
    "De-identify waiting requests",
    Queue.BACKGROUND,
    due=lambda: proposals.backlog().exists(),
)
def propose_for_backlog(progress: Progress) -> None:
    left = proposals.backlog().count()
    ends = time.monotonic() + SECONDS_A_TURN
    for done, request in enumerate(proposals.backlog()[:100]):
        progress(f"Proposing replacements, {left:,} to go", done, 0)
        proposals.propose(request)
        if time.monotonic() >= ends:
            break
    if proposals.backlog().exists():
        raise Continue


@task("intake.import_upload", "Import requests", Queue.BACKGROUND)
def import_upload(progress: Progress, upload_id: int) -> None:
    from triage.intake import uploads

    uploads.run(Upload.objects.get(pk=upload_id), progress)


@task(
    "intake.delete_old_uploads",
    "Delete old uploads",
    Queue.BACKGROUND,
    due=lambda: Upload.objects.stale().exists(),
)
def delete_old_uploads(progress: Progress) -> None:
    from triage.intake import uploads

    for upload in Upload.objects.stale():
        uploads.discard(upload)
