"""Finding requests by their words, names or id, with each database's own full-text index.

PostgreSQL keeps its index current. SQLite's is filled behind the scenes, so that imports need
not wait for it, and catches up before any search.
"""

import re

from django.db import connection, transaction
from django.db.models import Max
from django.db.models.expressions import RawSQL

from triage.desk.models import SearchIndex
from triage.intake.models import Request

COLUMNS = "reference, client_name, other_party, text"
# The migration indexes this same expression.
DOCUMENT = (
    "to_tsvector('english', reference || ' ' || client_name || ' ' || other_party || ' ' || text)"
)
INDEXED_AT_ONCE = 2000
_WORD = re.compile(r"\w+")


def matching(query: str) -> RawSQL | list[int]:
    """The ids of requests with every word of the query, in any form ("evict" finds "evicted")."""
    words = _WORD.findall(query)
    if not words:
        return []
    if connection.vendor == "postgresql":
        condition = f"{DOCUMENT} @@ plainto_tsquery('english', %s)"
        return RawSQL(f"SELECT id FROM intake_request WHERE {condition}", [query])
    catch_up()
    return RawSQL("SELECT rowid FROM desk_search(%s)", [" ".join(f'"{word}"' for word in words)])


def clear() -> None:
    """Empty SQLite's index, which would otherwise keep the words of deleted requests.

    A worker, or else the next search, fills it again from the requests that remain.
    """
    if connection.vendor == "sqlite":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("INSERT INTO desk_search(desk_search) VALUES ('delete-all')")
            SearchIndex(up_to=0).save()


def behind() -> bool:
    return (
        connection.vendor == "sqlite"
        and Request.objects.filter(pk__gt=SearchIndex.load().up_to).exists()
    )


def catch_up() -> None:
    while behind():
        with transaction.atomic(), connection.cursor() as cursor:
            index = SearchIndex.load()
            if not index.up_to:
                cursor.execute("INSERT INTO desk_search(desk_search) VALUES ('delete-all')")
            fresh = Request.objects.filter(pk__gt=index.up_to).order_by("pk")[:INDEXED_AT_ONCE]
            last = fresh.aggregate(last=Max("pk"))["last"] or index.up_to
            cursor.execute(
                f"INSERT INTO desk_search(rowid, {COLUMNS}) "
                f"SELECT id, {COLUMNS} FROM intake_request WHERE id > %s AND id <= %s",
                [index.up_to, last],
            )
            index.up_to = last
            index.save()
