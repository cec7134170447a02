"""Tables to JSON Lines and back, for any app and either database. A row is a list of values."""

import base64
import json
import re
from collections.abc import Callable, Iterator
from typing import IO, Any
from zipfile import ZipFile

from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection, connections, models
from django.db.models.functions import Cast

from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.service.backup.archive import MAX_ROW_BYTES, Damaged, Manifest, TableNote, member
from triage.service.privacy.tables import Table

# Django fills these itself on every installation, and nothing of ours refers to them.
DJANGOS_OWN = {"auth", "contenttypes"}
# Restored empty. A session would let a backup's holder sign in; the others describe one machine.
NOT_CARRIED = {"django_session", "jobs_worker", "desk_searchindex"}
_BATCH_BYTES = 2_000_000
# A short list of plain values. Parsed, a long row of any other shape could take gigabytes.
_FLAT = re.compile(rb'\[(?:(?:"(?:[^"\\]++|\\.)*+"|[^"\[\]{},]++)[,\]]){1,200}\n')
_PLAIN = {
    models.BooleanField: bool,
    models.IntegerField: int,
    models.FloatField: float,
    models.CharField: str,
    models.TextField: str,
    models.FileField: str,
    models.JSONField: str,
}


def tables(apps: Apps) -> dict[str, Table]:
    return {
        table._meta.db_table: table
        for table in apps.get_models(include_auto_created=True)
        if table._meta.managed
        and not table._meta.proxy
        and table._meta.app_label not in DJANGOS_OWN
    }


def dump(apps: Apps, archive: ZipFile, progress: Progress) -> dict[str, TableNote]:
    carried = {name: table for name, table in tables(apps).items() if name not in NOT_CARRIED}
    notes = {}
    for done, (name, table) in enumerate(carried.items()):
        progress("Copying tables", done, len(carried))
        with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as file:
            count = _write(table, file)
        notes[name] = TableNote(list(_fields(table)), count, _last_id(table))
    return notes


def load(apps: Apps, archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    """Replace what the tables hold. Call it inside a transaction, where keys are checked last."""
    own = tables(apps)
    expected = {name: set(_fields(t)) for name, t in own.items() if name not in NOT_CARRIED}
    found = {name: note.columns for name, note in manifest.tables.items()}
    if {n: sorted(c) for n, c in found.items()} != {n: sorted(c) for n, c in expected.items()}:
        raise Damaged("its tables are not those of the release that it names")
    with connection.cursor() as cursor:
        for name in own:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
    done, total = 0, sum(note.rows for note in manifest.tables.values())
    for name, note in manifest.tables.items():
        expected_by_now = done + note.rows
        for count in _insert(own[name], note, archive):
            done += count
            progress("Restoring rows", done, total)
        if done != expected_by_now:
            raise Damaged(f"the table {name} has the wrong number of rows")
    try:
        connection.check_constraints()
    except IntegrityError:
        raise Damaged("some rows refer to others that are not there") from None


def _fields(table: Table) -> dict[str, Any]:
    stored = (f for f in table._meta.local_fields if f.column and not f.generated)
    return {str(field.column): field for field in stored}


def _write(table: Table, file: IO[bytes]) -> int:
    # JSON travels as its text: that is quicker, and keeps its null apart from SQL's.
    columns = [
        Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname
        for f in _fields(table).values()
    ]
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_as_text).encode
    count = 0
    for row in table._base_manager.order_by().values_list(*columns).iterator(200):
        if file.write(f"{encode(row)}\n".encode()) > MAX_ROW_BYTES:
            raise Refused(f"A row of {table._meta.db_table} is over {MAX_ROW_BYTES:,} bytes.")
        count += 1
    return count


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _insert(table: Table, note: TableNote, archive: ZipFile) -> Iterator[int]:
    """Yields the size of each batch. `bulk_create` is slower, and would restamp `auto_now`."""
    name, fields, quote = table._meta.db_table, _fields(table), connection.ops.quote_name
    readers = [_reader(fields[column]) for column in note.columns]
    start = f"INSERT INTO {quote(name)} ({', '.join(map(quote, note.columns))}) VALUES "
    marks = f"({', '.join(['%s'] * len(readers))})"
    try:
        with member(archive, f"tables/{name}.jsonl") as file, connection.cursor() as cursor:
            for lines in _batches(file, max(999 // len(readers), 1)):
                values = [
                    None if value is None else read(value)
                    for line in lines
                    for read, value in zip(readers, json.loads(line), strict=True)
                ]
                cursor.execute(start + ", ".join([marks] * len(lines)), values)
                yield len(lines)
        _set_last_id(table, note.last_id)
    except (ValueError, TypeError, OverflowError, RecursionError, ValidationError):
        raise Damaged(f"a row of the table {name} cannot be read") from None
    except (IntegrityError, DataError):
        raise Damaged(f"a row of the table {name} breaks the database's rules") from None


def _batches(file: IO[bytes], most: int) -> Iterator[list[bytes]]:
    lines, size = [], 0
    while line := file.readline(MAX_ROW_BYTES):
        if not line.endswith(b"\n") or (len(line) > _BATCH_BYTES and not _FLAT.fullmatch(line)):
            raise ValueError
        lines.append(line)
        size += len(line)
        if len(lines) == most or size > _BATCH_BYTES:
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def _reader(field: Any) -> Callable[[Any], Any]:
    """From a value in the file to one for the database. SQLite would store any type anywhere."""
    while field.is_relation:
        field = field.target_field
    kind = next((kind for parent, kind in _PLAIN.items() if isinstance(field, parent)), None)
    database = connections["default"]

    def read(value: Any) -> Any:
        if type(value) is not (kind or str):
            raise TypeError
        return value if kind else field.get_db_prep_save(field.to_python(value), database)

    return read


def _last_id(table: Table) -> int:
    if not (key := table._meta.auto_field):
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(
                "SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table._meta.db_table]
            )
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                [table._meta.db_table, key.column],
            )
        return int(cursor.fetchone()[0] or 0)


def _set_last_id(table: Table, last_id: int) -> None:
    if not (key := table._meta.auto_field):
        return
    name = table._meta.db_table
    highest = table._base_manager.aggregate(pk=models.Max("pk", default=0))["pk"]
    last = max(last_id, highest, 0)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last])
        elif last > _last_id(table):
            # Never lowered, since a rollback would not raise it again.
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, key.column, last]
            )
