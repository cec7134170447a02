"""Importing finished annotations from a file whose rows come in any order: all of it, or none."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from annotation import line
from annotation.models import SUBMITTED, Annotation, State, Text
from annotation.tally import lock_tallies, recount
from annotation.tools import formats
from annotation.tools.exports import Export, unpacked
from annotation.tools.votes import ToolVotes
from annotation.vote_files import COLUMNS, FileVote, VoteFile, Votes
from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.core.errors import Refused
from triage.core.progress import Progress, silent
from triage.core.spool import SortedSpool, Spool
from triage.intake.differences import mover
from triage.intake.models import Release, Request
from triage.tables import Table, fold, read_table


def import_annotations(
    path: Path,
    progress: Progress = silent,
    *,
    released: bool = False,
    annotator: str = "",
    ignore: Collection[str] = (),
) -> Counter[str]:
    """Count the annotations `added`, `replaced` and `unchanged`, and the `annotators` created.

    An annotation replaces one that was imported before, but never one that was made here. Those
    whose request's consent was `withdrawn` are left out, so that an old file cannot undo that.

    The options are for an export of Label Studio's or doccano's. `released` declares its texts
    both de-identified and consented to, and stores the `texts` that are new. `annotator` names
    whoever a row does not, and `ignore` names columns to leave out.
    """
    with SortedSpool() as spool, Spool() as held, unpacked(path) as files:
        tables = [read_table(file, COLUMNS, name, _is_a_tools) for file, name in files]
        if len(tables) == 1 and all(map(tables[0].has, COLUMNS)):
            if released or annotator or ignore:
                raise Refused("Those options are only for an export of Label Studio or doccano.")
            (own := VoteFile(spool)).read(tables[0], progress)
            return _store_all(own, progress)
        votes = ToolVotes(spool, held, str(path), released)
        exports = [Export(it, _reader(it), votes.by_name, annotator, ignore) for it in tables]
        votes.read(exports, progress)
        return _store_all(votes, progress)


def _is_a_tools(header: str) -> bool:
    return fold(header) in (*formats.DOCCANO_TEXTS, *formats.DOCCANO_LABELS, "annotation_id")


def _reader(table: Table) -> formats.Reader:
    if reader := formats.reader_for(table):
        return reader
    missing = " or ".join(f"“{name}”" for name in COLUMNS if not table.has(name))
    lack = f"There is no {missing} column, and it" if missing else "It"
    raise Refused(f"{table.name}: {lack} is not an export of Label Studio or doccano.")


@transaction.atomic
def _store_all(file: Votes, progress: Progress) -> Counter[str]:
    file.prepare()
    changed: list[int] = []
    user_ids, file.counts["annotators"] = _find_or_create_users(file.names)
    for done, batch in enumerate(batched(file)):
        progress("Storing annotations", done * 500, file.count)
        changed += _store(file, dict(batch), user_ids)
    file.check()
    if changed:
        audit.record(None, audit.Action.CHANGED, "Imported annotations", changed)
    return file.counts


def _find_or_create_users(names: Mapping[str, str]) -> tuple[dict[str, int], int]:
    """From addresses with their names to user ids, and how many are new. These cannot sign in."""
    known = {email.lower(): pk for email, pk in User.objects.values_list("email", "pk")}
    new = User.objects.bulk_create(
        User(
            email=email, name=name, is_active=False, is_annotator=True, password=make_password(None)
        )
        for email, name in names.items()
        if email not in known
    )
    return known | {user.email: user.pk for user in new}, len(new)


def _store(
    file: Votes, batch: dict[int, dict[str, FileVote]], user_ids: dict[str, int]
) -> list[int]:
    """Store what is new about these requests, and return those that it changed."""
    counts = file.counts
    withdrawn = Request.objects.filter(pk__in=batch, consent=False).exclude(consent_changed_at=None)
    left_out = set(withdrawn.values_list("pk", flat=True))
    counts["withdrawn"] += sum(len(batch[pk]) for pk in left_out)
    if not (ids := [pk for pk in batch if pk not in left_out]):
        return []
    line.enter(Request.objects.filter(pk__in=ids))
    tallies = lock_tallies(ids)
    usable = set(Release.objects.usable().filter(pk__in=ids).values_list("pk", flat=True))
    marked = [pk for pk in usable if any(vote.spans for vote in batch[pk].values())]
    texts = dict(Release.objects.filter(pk__in=marked).values_list("pk", "text"))
    # No model chose these: the line had not reached them.
    unstarted = [tally for tally in tallies if not (tally.annotations or tally.random)]
    Text.objects.filter(pk__in=[tally.pk for tally in unstarted]).update(random=True)
    for tally in unstarted:
        tally.random = True
    rows, changed = [], {}
    for tally in tallies:
        for address, found in batch[tally.pk].items():
            user_id = user_ids[address]
            annotation = tally.annotations.get(user_id) or Annotation()
            made_here = annotation.state in SUBMITTED and not annotation.imported
            spans = _spans(found, annotation, texts.get(tally.pk))
            is_stored = made_here or (
                annotation.spans == spans and not file.judges_more(annotation)
            )
            if annotation.areas == found.chosen and is_stored:
                counts["unchanged"] += 1
            elif tally.pk not in usable:
                found.bad.add(found.row, file.not_usable)
            elif made_here:
                found.bad.add(found.row, "This differs from what the annotator submitted here.")
            else:
                counts["replaced" if annotation.state in SUBMITTED else "added"] += 1
                annotation.state = (State.LATE if found.late else State.FINISHED).value
                annotation.areas, annotation.judged = found.chosen, file.judged(found)
                annotation.spans = spans
                tally.annotations[user_id], changed[tally.pk] = annotation, tally
                vote = map(json.dumps, (annotation.areas, annotation.judged, spans))
                rows.append((tally.pk, user_id, annotation.state, *vote))
    insert_rows(
        Annotation,
        ["text", "annotator", "state", "areas", "judged", "spans"],
        rows,
        on_conflict="(text_id, annotator_id) DO UPDATE SET state = excluded.state, "
        "finished_at = excluded.finished_at, areas = excluded.areas, judged = excluded.judged, "
        "spans = excluded.spans, imported = TRUE, version = annotation_annotation.version + 1",
        finished_at=timezone.now(),
        imported=True,
        version=1,
    )
    recount(list(changed.values()))
    return list(changed)


def _spans(found: FileVote, stored: Annotation, released: str | None) -> list[list[int]]:
    """In the released text. A file without spans leaves those of the areas that it still names."""
    if not found.spans or released is None:
        return [span for span in stored.spans if str(span[0]) in found.chosen]
    move = (lambda *place: place) if found.text == released else mover(found.text, released)
    moved = ((area, move(start, end)) for area, start, end in found.spans)
    return [list(span) for span in sorted({(area, *to) for area, to in moved if to})]
