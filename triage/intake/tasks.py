from triage.core.progress import Progress
from triage.intake.models import Upload
from triage.jobs.models import Queue
from triage.jobs.registry import task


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
