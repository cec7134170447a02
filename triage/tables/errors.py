"""What can be wrong with a table. No message quotes a cell that might hold a story."""

from triage.core.errors import Refused
from triage.tables import limits

LISTED = 50


class Unreadable(Exception):
    """A fault after which nothing more of the file can be trusted."""

    def __init__(self, cause: str, row: int | None = None) -> None:
        self.cause, self.row = cause, row


class TooManyRows(Unreadable):
    def __init__(self) -> None:
        super().__init__(f"The file has more than {limits.ROWS:,} rows. Split it up.")


class BadRows(Refused):
    """`count` rows of a file are bad. `listed` holds the causes of the first, by row number."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.listed: dict[int, str] = {}
        self.count = 0
        self._latest = 0

    def add(self, row: int, cause: str) -> None:
        """A row that is rejected twice running keeps its first cause."""
        if row != self._latest and row not in self.listed:
            self.count += 1
            if len(self.listed) < LISTED:
                self.listed[row] = cause
        self._latest = row

    def check(self) -> None:
        if self.count:
            raise self

    def __str__(self) -> str:
        lines = [f"{self.name}, row {row}: {cause}" for row, cause in sorted(self.listed.items())]
        if self.count > len(lines):
            lines.append(f"... and {self.count - len(lines):,} more.")
        if self.count > 1:
            lines.insert(0, f"{self.name} has {self.count:,} bad rows.")
        return "\n".join(lines)
