"""An uploaded file of requests: its preview, its import and its removal."""

import shutil
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from triage.accounts.models import User
from triage.core import notices
from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.intake import digests, previews
from triage.intake.importing import OutOfDate, import_requests
from triage.intake.importing.plan import Options, open_table
from triage.intake.models import Upload
from triage.tables import BadRows

# The preview is made while the person waits. The command takes larger files.
MAX_UPLOAD_BYTES = 100_000_000
OUT_OF_DATE = (
    "Nothing was imported, as requests have changed since your preview. "
    "This is what the file would do now."
)


def accept(
    file: "File[Any]", released: bool, by: User, past_clients: bool = False, history: bool = False
) -> Upload:
    """Keep a file and preview it. One that is no table of requests is refused and not kept."""
    name = str(file.name)[-255:]
    if file.size > MAX_UPLOAD_BYTES:
        raise Refused(
            f"The file is over {MAX_UPLOAD_BYTES // 10**6} MB. "
            "Split it up, or use the import_requests command."
        )
    upload = Upload(
        name=name, released=released, past_clients=past_clients, history=history, created_by=by
    )
    stored_as = uuid4().hex
    try:
        upload.file.save(stored_as, file)
    except OSError:
        # A full disk leaves part of the file, and no row by which to find it.
        default_storage.delete(f"uploads/{stored_as}")
        raise
    try:
        with _on_disk(upload) as path:
            upload.preview = previews.make(upload, path)
    except Refused:
        discard(upload)
        upload.delete()
        raise
    if not any(upload.preview[it] for it in ("rows", "bad_count", "lacks_required")):
        upload.file.delete(save=False)
        upload.file = ""
    upload.save()
    return upload


def preview_again(upload: Upload, warnings: Sequence[str] = ()) -> bool:
    """With the upload's present choices. False if it has meanwhile been started or discarded."""
    try:
        with _on_disk(upload) as path:
            upload.preview = previews.make(upload, path) | {"warnings": list(warnings)}
    except FileNotFoundError:
        return False
    waiting = Upload.objects.filter(pk=upload.pk, job=upload.job_id, outcome=[]).exclude(file="")
    fields = {name: getattr(upload, name) for name in ("preview", "columns", "history")}
    return bool(waiting.update(job=None, **fields))


def run(upload: Upload, progress: Progress) -> None:
    if upload.outcome:
        return
    if not upload.file:
        raise Refused("The file was discarded, or is over a day old. Upload it again.")

    def report(stage: str, done: int, total: int, **detail: Any) -> None:
        progress(stage, done, upload.preview["rows"] if done else 0)

    with _on_disk(upload) as path, notices.collected() as noticed:
        try:
            summary = import_requests(
                path,
                released=upload.released,
                past_clients=upload.past_clients,
                history=upload.history,
                update=upload.update,
                columns=dict(upload.columns or ()),
                ignore=upload.preview["lost_labels"],
                by=upload.created_by,
                name=upload.name,
                seal=upload.preview.get("seal", ""),
                progress=report,
            )
        except (OutOfDate, BadRows):
            # A file with bad rows is started only to withdraw consent.
            preview_again(upload, [*[OUT_OF_DATE] * upload.preview["ready"], *noticed])
            return
    Upload.objects.filter(pk=upload.pk).update(outcome=summary.sentences(lasting=True))
    discard(upload)


def discard(upload: Upload) -> None:
    """Delete the file, and the stories in its preview."""
    upload.file.delete(save=False)
    Upload.objects.filter(pk=upload.pk).update(file="", preview={})


def discard_holding(stories: Container[str]) -> int:
    """Discard every file that holds one of these stories, given as `digests.by_words(text)`.

    Returns how many. It goes by the files, as a crash can leave one that has no row.
    """
    try:
        names = [f"uploads/{name}" for name in default_storage.listdir("uploads")[1]]
    except FileNotFoundError:
        return 0
    held = [name for name in names if _may_hold(name, stories)]
    for name in held:
        Upload.objects.filter(file=name).update(file="", preview={})
        default_storage.delete(name)
    return len(held)


def _may_hold(name: str, stories: Container[str]) -> bool:
    """Any cell may be a story, as its columns may not have been mapped yet."""
    try:
        with _on_disk(Upload(file=name)) as path, notices.collected():
            table = open_table(path, name, Options())
            if not (table.has("text") or Upload.objects.filter(file=name, past_clients=False)):
                return True
            columns = ["text"] if table.has("text") else table.columns
            cells = (row.raw(column) for row in table for column in columns)
            return any(
                isinstance(it, str) and it and digests.by_words(it) in stories for it in cells
            )
    except (Refused, FileNotFoundError):
        return True


@contextmanager
def _on_disk(upload: Upload) -> Iterator[Path]:
    """The file itself or, if the storage is on another machine, a copy of it."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(upload.file.path)
        return
    with upload.file.open("rb") as file, NamedTemporaryFile(dir=settings.HOME) as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        yield Path(copy.name)
