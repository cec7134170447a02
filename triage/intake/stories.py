"""What every story and id must be, and reading a file of them for commands that store nothing."""

from collections.abc import Callable, Iterator
from pathlib import Path

from triage.intake.models import MAX_STORY_LENGTH
from triage.tables import Row, Table, read_table

MAX_ID_LENGTH = 100


def story_fault(text: str) -> str:
    """Why this text cannot be a story, or nothing."""
    if not text or text.isspace():
        return "The text is empty."
    if len(text) > MAX_STORY_LENGTH:
        return f"The text has {len(text):,} characters. The limit is {MAX_STORY_LENGTH:,}."
    return "The text holds a NUL character." if "\0" in text else ""


def id_fault(reference: str) -> str:
    """Why this cannot be a request's id, or nothing."""
    if len(reference) > MAX_ID_LENGTH:
        return f"The id has {len(reference):,} characters. The limit is {MAX_ID_LENGTH}."
    return "" if reference.isprintable() else "The id holds a line break or an unseen character."


def read_stories(path: Path | str) -> tuple[int, Iterator[tuple[str, str]]]:
    """How many stories the file has, and each one's id and text, in order.

    The whole file is checked first, so a bad row raises `Refused` before any result is printed.
    A story's id is the file's own or, without one, its position from 1.
    """
    count, rows = read_story_rows(path)
    return count, ((story_id, row["text"]) for story_id, row in rows)


def read_story_rows(
    path: Path | str, check: Callable[[Row], object] = bool
) -> tuple[int, Iterator[tuple[str, Row]]]:
    """As `read_stories`, with the whole row in place of the text. `check` may reject a row."""
    table, count = read_table(path, required=["text"]), 0
    for _, row in _checked(table):
        check(row)
        count += 1
    return count, _checked(table)


def _checked(table: Table) -> Iterator[tuple[str, Row]]:
    for position, row in enumerate(table, start=1):
        if fault := story_fault(row["text"]):
            row.reject(fault)
        yield row.get("id") or str(position), row
