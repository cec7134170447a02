"""Finding requests by their words, names or id, with each database's own full-text index.

PostgreSQL keeps its index current. SQLite's is filled by a stage of the pipeline, so that a large
import need not wait for it.
"""

import re
from collections.abc import Sequence

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from triage.intake.models import Request

COLUMNS = "reference, client_name, other_party, text"
# The migration indexes this same expression.
DOCUMENT = (
    "to_tsvector('english', reference || ' ' || client_name || ' ' || other_party || ' ' || text)"
)
TO_INDEX = Q() if connection.vendor == "sqlite" else Q(pk=None)
_INDEXED = "EXISTS (SELECT 1 FROM desk_search_docsize known WHERE known.id = intake_request.id)"
_WORD = re.compile(r"\w+")


def matching(query: str) -> RawSQL | list[int]:
    """The ids of requests with every word of the query, in any form ("evict" finds "evicted")."""
    words = _WORD.findall(query)
    if not words:
        return []
    if connection.vendor == "postgresql":
        condition = f"{DOCUMENT} @@ plainto_tsquery('english', %s)"
        return RawSQL(f"SELECT id FROM intake_request WHERE {condition}", [query])
    return RawSQL("SELECT rowid FROM desk_search(%s)", [" ".join(f'"{word}"' for word in words)])


def add(requests: Sequence[Request]) -> None:
    ids = [request.pk for request in requests]
    rows = f"SELECT id, {COLUMNS} FROM {_among(ids)} AND NOT {_INDEXED}"
    _run(f"INSERT INTO desk_search(rowid, {COLUMNS}) {rows}", ids)


def remove(ids: Sequence[int]) -> None:
    """Call this before deleting the requests, since the index must be told their words."""
    rows = f"SELECT 'delete', id, {COLUMNS} FROM {_among(ids)} AND {_INDEXED}"
    _run(f"INSERT INTO desk_search(desk_search, rowid, {COLUMNS}) {rows}", ids)


def compact() -> None:
    """Merge the index, which until then still holds the words of removed requests."""
    _run("INSERT INTO desk_search(desk_search) VALUES ('optimize')")


def rebuild() -> None:
    """For when the requests have been replaced behind the index's back, as by a restore."""
    _run("INSERT INTO desk_search(desk_search) VALUES ('delete-all')")
    _run(f"INSERT INTO desk_search(rowid, {COLUMNS}) SELECT id, {COLUMNS} FROM intake_request")


def _among(ids: Sequence[int]) -> str:
    return f"intake_request WHERE id IN ({', '.join(['%s'] * len(ids))})"


def _run(statement: str, values: Sequence[int] = ()) -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(statement, values)
