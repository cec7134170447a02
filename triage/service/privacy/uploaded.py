"""What uploaded files leave of a person: the file itself, and its name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from anyascii import anyascii
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Value
from django.db.models.functions import Replace

from triage.accounts.models import AuditEvent
from triage.intake import digests
from triage.intake.models import Request, Upload
from triage.jobs.models import Job
from triage.service.privacy.models import Wording

NAME_REMOVED = "(name removed)"
# So long a word is looked for inside others too, as in "intakenguyen.csv".
_TELLING = 4


@dataclass
class _Stories:
    """Holds the mark of any row that has one of these stories, under whatever name."""

    stories: set[str]

    def __contains__(self, mark: object) -> bool:
        return str(mark).partition(" ")[0] in self.stories


def forget_uploads(requests: QuerySet[Request]) -> int:
    """Delete the files that hold these requests, and say how many.

    A file's name goes too if the file held one of them, brought one, or is named for one.
    """
    from triage.intake import uploads

    named = Upload.objects.exclude(name=NAME_REMOVED)
    had_files = set(named.exclude(file="").values_list("pk", flat=True))
    stories = set(map(digests.of_story, requests.values_list("text", flat=True).iterator(200)))
    stories.update(Wording.objects.filter(request__in=requests).values_list("story", flat=True))
    deleted = uploads.discard_holding(_Stories(stories))
    brought = requests.filter(
        source__in=[Request.Source.FILE, Request.Source.PAST],
        created_at__gte=OuterRef("created_at"),
        created_at__lte=OuterRef("job__ended_at"),
    )
    words = _their_words(requests) if named.exists() else set()
    for upload in named.annotate(brought=Exists(brought)).only("name", "file", "job", "outcome"):
        held = upload.pk in had_files and not upload.file
        if held or upload.brought or _mentions(upload.name, words):
            _remove_name(upload)
    return deleted


def _their_words(requests: QuerySet[Request]) -> set[str]:
    fields = ("client_name", "other_party", "parties__name", "contact__asked_by")
    words: set[str] = set()
    for reference, *names in requests.values_list("reference", *fields).iterator():
        words.update(["".join(_words(reference))], *map(_words, filter(None, names)))
    return {word for word in words if len(word) > 1}


def _words(text: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", anyascii(text))]


def _mentions(name: str, words: Iterable[str]) -> bool:
    own = _words(name.rpartition(".")[0] or name)
    joined = "".join(own)
    return any(word in (joined if len(word) >= _TELLING else own) for word in words)


@transaction.atomic
def _remove_name(upload: Upload) -> None:
    """Errors quote a file's name, and a job keeps its error."""
    name = upload.name
    outcome = [sentence.replace(name, NAME_REMOVED) for sentence in upload.outcome]
    Upload.objects.filter(pk=upload.pk).update(name=NAME_REMOVED, outcome=outcome)
    Upload.objects.filter(pk=upload.pk, file="").update(preview={})

    def without(field: str) -> Replace:
        return Replace(field, Value(name), Value(NAME_REMOVED))

    Job.objects.filter(pk=upload.job_id or 0).update(error=without("error"), stage="", detail={})
    if "." in name:
        own = AuditEvent.objects.filter(user=upload.created_by_id, detail__contains=name)
        own.update(detail=without("detail"))
