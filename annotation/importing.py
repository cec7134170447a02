"""Importing finished annotations from a file: all of it, or none."""

import json
from collections import Counter
from pathlib import Path

from django.db import transaction

from annotation import line, people, sheets, sql
from annotation.models import SUBMITTED, Annotation, State, Text
from annotation.rules import Rules
from annotation.sheets import Entry
from annotation.vote_files import Found, VoteFile
from triage.accounts import audit
from triage.core.batches import batched
from triage.core.progress import Progress, silent
from triage.core.spool import SortedSpool
from triage.intake.models import Release, Request

_NOT_USABLE = (
    "Annotation needs a released text and consent, and this request lacks one or both. "
    "If it has both, import it again with --released."
)


def import_annotations(path: Path, progress: Progress = silent) -> Counter[str]:
    """Count the annotations `added`, `replaced` and `unchanged`, and the `annotators` created.

    An annotation replaces one that was imported before, but never one that was made here. Those
    whose request's consent was `withdrawn` are left out, so that an old file cannot undo that.
    """
    with SortedSpool() as spool:
        file = VoteFile(path, spool)
        file.read(progress)
        return _store_all(file, progress)


def _store_all(file: VoteFile, progress: Progress) -> Counter[str]:
    counts: Counter[str] = Counter()
    changed: list[int] = []
    with transaction.atomic():
        user_ids, counts["annotators"] = people.find_or_create(file.names)
        rules = Rules.load()
        for done, batch in enumerate(batched(file)):
            progress("Storing annotations", done * 500, file.count)
            changed += _store(file, dict(batch), user_ids, rules, counts)
        file.bad.check()
        if changed:
            audit.record(None, audit.Action.CHANGED, "Imported annotations", changed)
    return counts


def _store(
    file: VoteFile,
    batch: dict[int, dict[str, Found]],
    user_ids: dict[str, int],
    rules: Rules,
    counts: Counter[str],
) -> list[int]:
    """Store what is new about these requests, and return those that it changed."""
    withdrawn = Request.objects.filter(pk__in=batch, consent=False).exclude(consent_changed_at=None)
    left_out = set(withdrawn.values_list("pk", flat=True))
    counts["withdrawn"] += sum(len(batch[pk]) for pk in left_out)
    if not (ids := [pk for pk in batch if pk not in left_out]):
        return []
    line.enter(ids)
    locked = sheets.lock(ids)
    usable = set(Release.objects.usable().filter(pk__in=ids).values_list("pk", flat=True))
    # No model chose these: the line had not reached them.
    unstarted = [sheet for sheet in locked if not (sheet.entries or sheet.random)]
    Text.objects.filter(pk__in=[sheet.pk for sheet in unstarted]).update(random=True)
    for sheet in unstarted:
        sheet.random = True
    made_here = Annotation.objects.filter(text__in=ids, imported=False, state__in=SUBMITTED)
    protected = set(made_here.values_list("text", "annotator"))
    rows, changed, now = [], {}, sql.now()
    for sheet in locked:
        for address, found in batch[sheet.pk].items():
            user_id = user_ids[address]
            before = sheet.entries.get(user_id, Entry(State.DRAFT))
            if before.vote.chosen == found.chosen:
                counts["unchanged"] += 1
            elif sheet.pk not in usable:
                file.bad.add(found.row, _NOT_USABLE)
            elif (sheet.pk, user_id) in protected:
                file.bad.add(found.row, "This differs from what the annotator submitted here.")
            else:
                counts["replaced" if before.state in SUBMITTED else "added"] += 1
                state, vote = "late" if found.late else "finished", file.vote(found)
                sheet.entries[user_id], changed[sheet.pk] = Entry(state, 0, vote), sheet
                rows.append((sheet.pk, user_id, state, now, *map(json.dumps, vote)))
    sql.run_many(
        "INSERT INTO annotation_annotation (text_id, annotator_id, state, finished_at, areas, "
        "judged, spans, imported, lease_ends, version, editor) "
        "VALUES (%s, %s, %s, %s, %s, %s, '[]', TRUE, 0, 1, '') "
        "ON CONFLICT (text_id, annotator_id) DO UPDATE SET state = excluded.state, "
        "finished_at = excluded.finished_at, areas = excluded.areas, judged = excluded.judged, "
        "imported = TRUE, version = annotation_annotation.version + 1",
        rows,
    )
    sheets.recount(list(changed.values()), rules)
    return list(changed)
