"""The record of erasures and withdrawals, kept in the database and again beside it.

The file outlives a lost database, which lets a restore repeat what came after its backup.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils import timezone
from filelock import FileLock

from triage.core.batches import batched
from triage.core.errors import Refused
from triage.intake import digests
from triage.intake.models import Release, Removal, Request
from triage.service.privacy.models import Wording

_LONGEST_LINE = 1000


class Line(NamedTuple):
    kind: str
    at: datetime
    by_id: str
    by_words: str


def path() -> Path:
    return Path(settings.HOME, "erasures.jsonl")


def record(kind: str, requests: QuerySet[Request]) -> None:
    """Call this inside the transaction that acts, so that nothing is done without a record.

    A request gets a line for each digest that knows it. All of them have its `by_id`.
    """
    now = timezone.now()
    lines = []
    for wordings in _wordings(requests):
        # A withdrawal keeps nothing out, and only has to be found again in a backup.
        whole = kind == Removal.Kind.ERASED
        known_by = {digest for it in wordings for digest in (it.digests if whole else [it.by_id])}
        lines += [Line(kind, now, wordings[-1].by_id, digest) for digest in sorted(known_by)]
    _store(lines)
    _append(lines)


def keep_wordings(request_ids: Sequence[int], **_: Any) -> None:
    """Receives `revising`."""
    Wording.objects.bulk_create(
        present
        for *earlier, present in _wordings(Request.objects.filter(pk__in=request_ids))
        if not {digest for it in earlier for digest in it.digests}.issuperset(present.digests)
    )


def _wordings(requests: QuerySet[Request]) -> Iterator[list[Wording]]:
    """For each of up to 500 requests, its stored wordings and then the present one."""
    earlier = defaultdict(list)
    for wording in Wording.objects.filter(request__in=requests):
        earlier[wording.request_id].append(wording)
    texts = Release.objects.filter(request__in=requests).exclude(text="")
    released = dict(texts.values_list("pk", "text"))
    for it in requests.prefetch_related("parties"):
        names, stories = [it.client_name, *it.former_names], [old.story for old in earlier[it.pk]]
        # A file has the story as it was sent, without what staff have added to it.
        kept = [
            digests.to_keep(it.reference, text, names, it.other_party, stories)
            for text in {it.text, it.sent_text}
        ]
        # Another tool's export has the de-identified text, and no names.
        if it.pk in released:
            kept.append(digests.to_keep(it.reference, released[it.pk], [""], ""))
        present = Wording(
            request=it,
            story=digests.of_story(it.text),
            by_id=digests.by_id(it.reference, it.text),
            digests=sorted(set().union(*kept)),
        )
        yield [*earlier[it.pk], present]


def counts() -> dict[str, int]:
    """How many requests each kind has befallen."""
    return dict(Removal.objects.values_list("kind").annotate(Count("by_id", distinct=True)))


def stored() -> set[Line]:
    return set(map(Line._make, Removal.objects.values_list(*Line._fields).iterator()))


def on_file() -> set[Line]:
    return set(_read(path())) if path().exists() else set()


def read(file: Path) -> set[Line]:
    """Another data folder's record."""
    lines = set(_read(file))
    if not lines and file.stat().st_size:
        raise Refused(f"{file} is not a record of erasures. Look for {path().name}.")
    return lines


def merge(lines: set[Line]) -> None:
    """Make the database and the file both hold these, and all that the database holds."""
    known = stored()
    _store(lines - known)
    _append((lines | known) - on_file())


def _store(lines: Iterable[Line]) -> None:
    for batch in batched(lines):
        Removal.objects.bulk_create(Removal(**line._asdict()) for line in batch)


def _append(lines: Iterable[Line]) -> None:
    try:
        with FileLock(f"{path()}.lock"), path().open("a+b") as file:
            if file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":
                file.write(b"\n")
            file.writelines(
                f"{json.dumps(line._asdict(), default=str)}\n".encode() for line in lines
            )
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise Refused(f"Cannot write to {path()}: {error.strerror}.") from None


def _read(file: Path) -> Iterator[Line]:
    try:
        with file.open("rb") as opened:
            while raw := opened.readline(_LONGEST_LINE):
                if line := _parsed(raw):
                    yield line
    except OSError as error:
        raise Refused(f"Cannot read {file}: {error.strerror}.") from None


def _parsed(raw: bytes) -> Line | None:
    """None for a line that a crash cut short. What it recorded was never committed."""
    try:
        fields = json.loads(raw)
        line = Line(
            Removal.Kind(fields["kind"]).value,
            datetime.fromisoformat(fields["at"]),
            bytes.fromhex(fields["by_id"]).hex(),
            bytes.fromhex(fields["by_words"]).hex(),
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return line if line.at.tzinfo and len(line.by_id) == len(line.by_words) == 64 else None
