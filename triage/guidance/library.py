"""The library of guidance as a file: importing all of it, or none."""

from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Refused
from triage.guidance.models import MAX_ENTRIES, Entry
from triage.tables import Row, fold, read_table, yes_or_no

TEXTS = ("question", "answer", "explanation")
COLUMNS = (*TEXTS, "public")
FULL = f"The library holds at most {MAX_ENTRIES:,} entries."


def import_guidance(path: Path, by: User | None = None, name: str | None = None) -> str:
    """Add new questions and update known ones, and say what was done. Nothing is removed."""
    table = read_table(path, COLUMNS[:2], name)
    fields = list(table.match(COLUMNS)[0])
    wanted: dict[str, Entry] = {}
    wrong = 0
    for count, row in enumerate(table, start=1):
        # A file for `rank_answers` has these columns too, and lists wrong answers.
        if (right := yes_or_no(row.get("label") or "1")) is None:
            row.reject("The label must be 1, 0 or empty.")
        elif not right:
            wrong += 1
        elif entry := _entry(row):
            first = wanted.setdefault(fold(entry.question), entry)
            if any(getattr(first, name) != getattr(entry, name) for name in COLUMNS[1:]):
                row.reject("An earlier row gives this question another answer.")
        if count - wrong > MAX_ENTRIES:
            raise Refused(f"{table.name}, row {row.number}: {FULL}")
    added, updated = _store(wanted, fields, by)
    same = len(wanted) - added - updated
    left = f" Left out {wrong:,} whose label is not 1." if wrong else ""
    return f"Guidance: {added:,} added, {updated:,} updated, {same:,} unchanged.{left}"


def _entry(row: Row) -> Entry | None:
    if (public := yes_or_no(row.get("public") or "0")) is None:
        row.reject("“public” must be yes, no or empty.")
    entry = Entry(**{column: row.get(column) for column in TEXTS}, public=bool(public))
    for column in TEXTS:
        try:
            Entry._meta.get_field(column).formfield().clean(row.get(column))  # type: ignore[union-attr]
        except ValidationError as error:
            row.reject(f"“{column}”: {error.messages[0]}")
    return None if row.rejected else entry


@transaction.atomic
def _store(wanted: dict[str, Entry], fields: list[str], by: User | None) -> tuple[int, int]:
    known = {fold(entry.question): entry for entry in Entry.objects.all()}
    if len(known.keys() | wanted.keys()) > MAX_ENTRIES:
        raise Refused(FULL)
    changed = []
    for key in wanted.keys() & known.keys():
        if any(getattr(known[key], field) != getattr(wanted[key], field) for field in fields):
            wanted[key].pk, wanted[key].updated_at = known[key].pk, timezone.now()
            changed.append(wanted[key])
    # New words are not fit for the public until an admin says so, as the file may.
    Entry.objects.bulk_update(changed, [*{*fields, "public"}, "updated_at"], batch_size=100)
    added = Entry.objects.bulk_create(entry for key, entry in wanted.items() if key not in known)
    if added or changed:
        audit.record(
            by, audit.Action.CHANGED, f"Imported {len(added) + len(changed)} guidance entries"
        )
    return len(added), len(changed)
