"""Working out what a file would change, without changing anything."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from triage.areas.models import Area
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.intake import digests
from triage.intake.importing.columns import Columns
from triage.intake.importing.entries import Entries, Entry
from triage.intake.importing.tally import Tally, quoted
from triage.intake.models import Release, Removal, Request
from triage.tables import BadRows, Table
from triage.tables.writing import defused


class Batch(NamedTuple):
    """New requests, then stored ones to release (by pk) and to label (by pk, with their JSON)."""

    new: list[Entry]
    release: list[int]
    label: list[tuple[int, str]]


class Plan:
    def __init__(self, table: Table, released: bool, ignore: Collection[str] = ()) -> None:
        self.table, self.released = table, released
        self.columns = Columns(table, list(Area.objects.current().brief()), ignore)
        self.entries = Entries(self.columns, released)
        self.bad = BadRows(table.name)
        self.tally = Tally()
        self._any_erased = Removal.objects.filter(kind=Removal.Kind.ERASED).exists()
        self._seen: dict[str, tuple[int, int, int]] = {}

    def batches(self) -> Iterator[Batch]:
        """Once these are all read, `bad` and `tally` are complete."""
        for entries in batched(self._distinct()):
            yield self._against_stored(entries)
        self.tally.new_groups = list(self.entries.new_groups.values())
        self.tally.flags = self.columns.like("answers")
        self.tally.ignored = self.columns.ignored

    def check(self) -> None:
        """Raise `Refused` if the file cannot be imported as it is."""
        self.bad.check()
        if lost := self.columns.lost_labels():
            raise Refused(
                f"{self.table.name}: These columns look like labels but name no current area: "
                f"{quoted(lost)}. Load the areas first, correct the header (a list of areas goes "
                "under “areas”), or leave a column out with --ignore."
            )

    def _distinct(self) -> Iterator[Entry]:
        for row in self.table.rows(self.bad):
            self.tally.rows += 1
            self.columns.watch(row)
            entry = self.entries.read(row)
            if entry and (not entry.has_id or self._is_first(entry)):
                yield entry

    def _is_first(self, entry: Entry) -> bool:
        mine = entry.row, hash(entry.text), hash(entry[2:])
        row, text, whole = self._seen.setdefault(entry.key, mine)
        if whole != mine[2]:
            what = "other details" if text == mine[1] else "another text"
            self.bad.add(entry.row, f"Row {row} has the same id with {what}.")
        elif row != entry.row:
            self.tally.repeated += 1
        return row == entry.row

    def _against_stored(self, entries: Sequence[Entry]) -> Batch:
        by_id = _stored("reference", [entry.key for entry in entries if entry.has_id])
        by_text = _stored("fingerprint", [entry.key for entry in entries if not entry.has_id])
        batch, erased = Batch([], [], []), self._erased_rows(entries)
        for entry in entries:
            stored = (by_id if entry.has_id else by_text).get(entry.key)
            if stored is None and entry.row in erased:
                self.tally.erased += 1
            elif stored is None:
                batch.new.append(entry)
                self.tally.count_new(bool(entry.labels), self.released, entry.consent)
            # Our own CSV export puts an apostrophe before a story that starts like a formula.
            elif entry.text not in (stored["text"], defused(stored["text"])):
                self.bad.add(entry.row, "A request with this id exists, with another text.")
            else:
                self._complete(batch, entry, stored)
        return batch

    def _erased_rows(self, entries: Sequence[Entry]) -> set[int]:
        if not self._any_erased:
            return set()
        marked = {
            e.row: digests.by_id(e.key, e.text)
            if e.has_id
            else digests.by_words(e.text, e.client_name, e.other_party)
            for e in entries
        }
        erased = digests.erased(list(marked.values()))
        return {row for row, mark in marked.items() if mark in erased}

    def _complete(self, batch: Batch, entry: Entry, stored: dict[str, Any]) -> None:
        """Give a stored request the release or labels that it lacks. What staff did stands."""
        self.tally.known += 1
        usable = stored["consent"] and stored["release__state"] == Release.State.RELEASED
        if self.released and entry.consent and not usable:
            if _is_untouched(stored):
                batch.release.append(stored["pk"])
                self.tally.known_released += 1
                usable = True
            else:
                self.tally.known_held += 1
        if entry.labels and stored["consent_changed_at"] and not stored["consent"]:
            self.tally.withdrawn += 1
        elif entry.labels and stored["labels__settled"] is None:
            batch.label.append((stored["pk"], entry.labels))
            self.tally.known_labelled += 1
            self.tally.labels_unused += not usable
        elif entry.labels:
            given = json.loads(entry.labels).items()
            settled = stored["labels__settled"]
            self.tally.labels_kept += any(
                settled.get(a, 0 if settled else None) != w for a, w in given
            )


def _stored(field: str, keys: list[str]) -> dict[str, dict[str, Any]]:
    if not keys:
        return {}
    rows = Request.objects.filter(**{f"{field}__in": keys}).values(
        *(field, "pk", "text", "source", "consent", "consent_changed_at"),
        *("release__state", "release__revision", "labels__settled"),
    )
    return {row[field]: row for row in rows}


def _is_untouched(stored: dict[str, Any]) -> bool:
    return (
        stored["source"] == Request.Source.FILE
        and stored["consent_changed_at"] is None
        and not stored["release__revision"]
    )
