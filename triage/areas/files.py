"""The list of areas as a file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from triage.accounts.uploads import first_error, match_columns
from triage.areas.editing import MAX_AREAS, Fields
from triage.areas.forms import FIELDS, AreaForm
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.tables import Row, csv_chunks, fold, read_table, yes_or_no
from triage.tables.writing import defused


class AreaFile(NamedTuple):
    areas: list[Fields]
    unused_columns: list[str]


def read_areas(path: Path | str, name: str | None = None) -> AreaFile:
    """The file's areas, each with only the fields that the file has a column for."""
    table = read_table(path, ["name", "description"], name)
    headers, unused = match_columns(table, FIELDS)
    areas: list[Fields] = []
    first_rows: dict[str, int] = {}
    for count, row in enumerate(table, start=1):
        if count > MAX_AREAS:
            raise Refused(f"{table.name}, row {row.number}: The limit is {MAX_AREAS} areas.")
        form = AreaForm(_cells(row, headers))
        if not form.is_valid():
            row.reject(first_error(form))
            continue
        fields = form.cleaned_data
        first = first_rows.setdefault(fold(fields["name"]), row.number)
        if first != row.number:
            row.reject(f"“{fields['name']}” is already in row {first}.")
        # The name alone can make an area exclusive.
        areas.append({key: value for key, value in fields.items() if key in headers or value})
    if not areas:
        raise Refused(f"{table.name} has no areas under its header.")
    return AreaFile(areas, unused)


def _cells(row: Row, headers: dict[str, str]) -> dict[str, Any]:
    flag = yes_or_no(row.get("exclusive") or "0")
    if flag is None:
        row.reject("“exclusive” must be 1, 0 or empty.")
    examples = "\n".join(" ".join(example.split()) for example in row.list("examples"))
    read = {"examples": examples, "exclusive": bool(flag)}
    return {field: read[field] if field in read else row[headers[field]] for field in headers}


def areas_csv() -> Iterator[str]:
    """The current areas, as a file that `read_areas` reads back unchanged."""
    rows = Area.objects.current().values(*FIELDS)
    return csv_chunks(
        FIELDS, ([*(row | {"examples": _cell(row["examples"])}).values()] for row in rows)
    )


def _cell(examples: list[str]) -> str:
    """Separated by `|`, or as a JSON list where that would not read back the same."""
    joined = "|".join(examples)
    plain = "|" not in "".join(examples) and defused(joined) == joined and joined[:1] != "["
    return joined if plain else json.dumps(examples, ensure_ascii=False)
