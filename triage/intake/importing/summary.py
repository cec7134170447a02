"""What a file does, counted and put in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from triage.intake.importing import outcomes
from triage.intake.importing.comparing import LABELS, Difference
from triage.intake.importing.rows import Record

NEW, CHANGED, SAME, ERASED = "New", "Changed", "The same", "Erased"
# Of each kind.
MOST_LISTED = 100


class Line(NamedTuple):
    """One row, as new, changed or the same. `kept` fields differ too, but staff corrected them."""

    mark: str
    record: Record
    changed: Sequence[str] = ()
    kept: Sequence[str] = ()

    def __str__(self) -> str:
        its_id = f" (id {self.record.id})" if self.record.id else ""
        parts = [f"changed: {', '.join(self.changed)}"] * bool(self.changed)
        parts += [f"left as staff have it: {', '.join(self.kept)}"] * bool(self.kept)
        return f"Row {self.record.row}{its_id}: {'; '.join(parts)}."

    @property
    def labels(self) -> tuple[list[str], list[str]]:
        return [LABELS[it] for it in self.changed], [LABELS[it] for it in self.kept]


@dataclass
class Summary:
    past_clients: bool = False
    history: bool = False
    updating: bool | None = False
    rows: int = 0
    added: int = 0
    queued: int = 0
    closed: int = 0
    open: int = 0
    unclear: int = 0
    undated: int = 0
    released: int = 0
    identifying: int = 0
    unconsented: int = 0
    labelled: int = 0
    labels_unused: int = 0
    repeated: int = 0
    erased: int = 0
    withdrawn: int = 0
    known: int = 0
    same: int = 0
    changed: int = 0
    closing: int = 0
    not_closed: int = 0
    kept: int = 0
    withdrawals: int = 0
    known_released: int = 0
    known_held: int = 0
    known_labelled: int = 0
    known_dated: int = 0
    known_named: int = 0
    labels_kept: int = 0
    new_groups: list[str] = field(default_factory=list)
    mapped: dict[str, str] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    unread: dict[str, list[int]] = field(default_factory=dict)
    listed: dict[str, list[Line]] = field(default_factory=dict)

    def count_new(self, record: Record, declared: bool) -> None:
        labelled, consent, released = (
            bool(record.labels),
            record.consents(declared),
            record.released,
        )
        says_open = record.outcome == outcomes.OPEN
        queued = says_open or not (record.is_closed or labelled or self.past_clients)
        self.identifying += declared and not released
        self.added += 1
        self.queued += queued
        self.closed += record.is_closed
        self.open += says_open
        self.unclear += queued and not says_open and bool(record.wording)
        self.undated += queued and not record.received
        self.labelled += labelled
        self.released += released and consent
        self.unconsented += released and not consent
        self.labels_unused += labelled and not (released and consent)
        self.note(NEW, record)

    def count_known(self, record: Record, found: Difference) -> None:
        differing = [*found.changed, *found.gained, *["consent"] * found.withdraws]
        self.known += 1
        self.same += not (differing or found.kept)
        self.changed += bool(found.changed)
        self.closing += "outcome" in found.changed and record.is_closed
        self.kept += bool(found.kept)
        self.withdrawals += found.withdraws
        self.known_dated += "received" in found.gained
        self.known_named += bool({*found.gained} - {"received"})
        self.note(CHANGED if differing or found.kept else SAME, record, differing, found.kept)

    def note(self, mark: str, record: Record, *fields: Sequence[str]) -> None:
        if len(lines := self.listed.setdefault(mark, [])) < MOST_LISTED:
            lines.append(Line(mark, record, *fields))

    @property
    def changes_something(self) -> bool:
        known = (self.known_released, self.known_labelled, self.known_dated, self.known_named)
        return bool(self.added or self.changed or self.withdrawals) or any(known)

    def sentences(self, lasting: bool = False) -> list[str]:
        """Those that are `lasting` outlive any erasure, so they hold nothing that a cell did."""
        what = "past client" if self.past_clients else "request"
        said = [f"Imported {self.added:,} {what}{'s' * (self.added != 1)}.", *self.notes(lasting)]
        if lasting:
            return said
        changed = self.listed.get(CHANGED, [])
        more = ["Further rows have changed too."] * (self.known - self.same > len(changed))
        return [*said, *self.mapping(), *map(str, changed), *more]

    def mapping(self) -> list[str]:
        pairs = ", ".join(f"“{header[:100]}” as {name}" for header, name in self.mapped.items())
        advice = (
            "A guessed column never gives consent. If its yes is consent to annotation and "
            "training, add --column consent=HEADER."
        )
        return [f"Columns read: {pairs}."] + [advice] * ("refusal" in self.mapped.values())

    def notes(self, lasting: bool = False) -> list[str]:
        """Worded to be true both before and after the import, when `updating` has been chosen."""
        choice = {True: ", and updated", False: ", and left as they were", None: ""}[self.updating]
        counted = [
            (
                self.closed,
                "Closed, and kept out of the queue",
                "" if self.history else " Their rows say that they are closed.",
            ),
            (
                self.open,
                "Open, as their rows say, and so in the queue",
                " History closes no row that says it is open." if self.history else "",
            ),
            (self.unclear, "In the queue, as their status does not plainly say closed", ""),
            (
                self.undated,
                "With no date received",
                " Deadlines that count from it are marked as unanchored, as they may be too late."
                " To mend that, import the file again with a “received” column.",
            ),
            (self.released, "Released for annotation and training", ""),
            (
                self.identifying,
                "Left for staff to release, as the text holds a name in its row",
                "",
            ),
            (self.unconsented, "Released, but not used, as the row gives no consent", ""),
            (self.labelled, "With labels", " These count as settled, and skip the review queue."),
            (self.repeated, "Rows that repeat an earlier row, and add nothing", ""),
            (self.erased, "Erased here before, and left out", " Delete them from your file too."),
            (self.withdrawn, "Labels left out, as consent was withdrawn", ""),
            (self.known, "Already here, and not added again", ""),
            (self.same, "The same", ""),
            (
                self.changed,
                f"Changed in the file{choice}",
                " To apply the changes, import it again with --update."
                * (self.updating is False and not lasting),
            ),
            (self.closing, "Of those, now closed in the file", ""),
            (self.not_closed, "Not closed here, as they are flagged or with a lawyer", ""),
            (self.kept, "Different in the file, but corrected here", " The corrections stand."),
            (
                self.withdrawals if self.updating is not None else 0,
                "Consent withdrawn, as the row now says no",
                " That deletes their annotations and labels for good.",
            ),
            (self.known_released, "Already here, and now released", ""),
            (self.known_dated, "Already here, and now with a date received", ""),
            (self.known_named, "Already here, and now with further names", ""),
            (self.known_held, "Already here, and left for staff to release", ""),
            (
                self.known_labelled,
                "Already here, and now labelled",
                " Those that came from a file skip the review queue.",
            ),
            (self.labels_kept, "Already here with other labels", " The stored labels stand."),
            (
                self.labels_unused,
                "Labelled, but not yet used in training",
                " They must first be de-identified and consented to. If they already are, import"
                " the file again and declare it (--released).",
            ),
        ]
        said = [f"{what}: {count:,}.{more}" for count, what, more in counted if count]
        if groups := self.new_groups:
            which = len(groups) if lasting else quoted(groups)
            said.append(f"New groups: {which}. They are on no form until an admin approves them.")
        for column, rows in self.unread.items():
            said.append(f"“{column[:100]}” could not be read, and is left out, in {_rows(rows)}.")
        named = [
            ([name for name in self.ignored if name not in self.flags], "Ignored columns"),
            (self.flags, "Ignored columns that look like labels but name no current area"),
        ]
        return said + [f"{what}: {quoted(names)}." for names, what in named if names]


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"“{name[:100]}”" for name in names)


def _rows(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 20:,} more" if len(numbers) > 20 else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:20]))}{more}"
