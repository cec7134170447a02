"""What an import did or would do, in numbers and in words."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Summary:
    rows: int = 0
    added: int = 0
    released: int = 0
    unconsented: int = 0
    labelled: int = 0
    labels_unused: int = 0
    repeated: int = 0
    erased: int = 0
    withdrawn: int = 0
    known: int = 0
    known_released: int = 0
    known_held: int = 0
    known_labelled: int = 0
    labels_kept: int = 0
    new_groups: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def count_new(self, labelled: bool, released: bool, consent: bool) -> None:
        self.added += 1
        self.labelled += labelled
        self.released += released and consent
        self.unconsented += released and not consent
        self.labels_unused += labelled and not (released and consent)

    @property
    def changes_something(self) -> bool:
        return bool(self.added or self.known_released or self.known_labelled)

    def sentences(self) -> list[str]:
        return [f"Imported {self.added:,} request{'s' * (self.added != 1)}.", *self.notes()]

    def notes(self) -> list[str]:
        """Worded to be true both before and after the import."""
        counted = [
            (self.released, "Released for annotation and training", ""),
            (self.unconsented, "Released, but not used, as the row gives no consent", ""),
            (self.labelled, "With labels", " These count as settled, and skip the review queue."),
            (self.repeated, "Rows that repeat an earlier row, and add nothing", ""),
            (self.erased, "Erased here before, and left out", " Delete them from your file too."),
            (self.withdrawn, "Labels left out, as consent was withdrawn", ""),
            (self.known, "Already here, and not added again", ""),
            (self.known_released, "Already here, and now released", ""),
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
        named = [
            (self.new_groups, "New groups"),
            ([name for name in self.ignored if name not in self.flags], "Ignored columns"),
            (self.flags, "Ignored columns that look like labels but name no current area"),
        ]
        return [f"{what}: {count:,}.{more}" for count, what, more in counted if count] + [
            f"{what}: {quoted(names)}." for names, what in named if names
        ]


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name[:100]}”" for name in names)
