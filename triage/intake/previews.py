"""What staff are shown of a file of requests before it is imported, and the columns they chose."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.utils.formats import date_format
from django.utils.text import Truncator

from triage.core import notices
from triage.intake import languages
from triage.intake.importing import fields, outcomes
from triage.intake.importing.plan import Options, Plan, open_table
from triage.intake.importing.summary import CHANGED, ERASED, Line
from triage.intake.models import ColumnMapping, Upload
from triage.tables import fold

# In place of a field, for a column that is named for an area.
AREA = "area"
SHOWN_UNCHANGED = 20


def make(upload: Upload, path: Path) -> dict[str, Any]:
    """A file whose headers staff have mapped before gets their `columns`."""
    options = Options(
        released=upload.released,
        past_clients=upload.past_clients,
        history=upload.history,
        update=None,
        columns=dict(upload.columns or ()),
    )
    with notices.collected() as noticed:
        table = open_table(path, upload.name, options)
        remembered = upload.columns is None and _recall(table.columns, upload.past_clients)
        if remembered:
            upload.columns = [*remembered.items()]
            options = replace(options, columns=remembered)
        plan = Plan(table, options)
        if fields.is_headerless(table.columns):
            plan.require_columns()
        for _ in () if plan.columns.lacks_required else plan.batches():
            pass
    summary, columns = plan.summary, plan.columns
    samples = columns.samples(columns.names)
    return {
        "ready": not plan.bad.count and summary.changes_something,
        "seal": plan.seal,
        "lacks_required": columns.lacks_required,
        "remembered": bool(remembered),
        **{it: getattr(summary, it) for it in ("rows", "added", "changed", "same", "withdrawals")},
        "notes": [*summary.notes(), *noticed],
        "columns": [
            {
                "header": header,
                "field": AREA if header in columns.areas else columns.field_of.get(header, ""),
                "guessed": header in columns.guessed,
                "sample": Truncator(next(iter(samples[header]), "")).chars(60),
            }
            for header in columns.names
        ],
        "lost_labels": columns.lost_labels(),
        "bad_count": plan.bad.count,
        "bad_rows": sorted(plan.bad.listed.items()),
        "lines": [_shown(line, plan) for line in _lines(plan)],
    }


def _lines(plan: Plan) -> list[Line]:
    lines = (
        line
        for mark, listed in plan.summary.listed.items()
        for line in (listed if mark == CHANGED else listed[:SHOWN_UNCHANGED])
    )
    return sorted(lines, key=lambda line: line.record.row)


def _shown(line: Line, plan: Plan) -> dict[str, Any]:
    record = line.record
    shown: dict[str, Any] = {"number": record.row, "mark": line.mark}
    if line.mark == ERASED:
        return shown
    weights = json.loads(record.labels or "{}")
    areas = [it.name for it in plan.columns.area_named.values() if weights.get(str(it.pk))]
    groups = map(plan.reader.groups.name, record.groups)
    about = [record.phone, record.email, languages.name_of(record.language), *groups]
    queued = record.outcome == outcomes.OPEN or not (record.outcome or weights)
    changed, kept = line.labels
    return shown | {
        "changed": changed,
        "kept": kept,
        "id": record.id,
        "received": record.received and date_format(date.fromisoformat(record.received)),
        "text": Truncator(record.text).chars(160),
        "name": record.client_name,
        "about": [it for it in about if it],
        "areas": areas or ["None of the areas judged"] * bool(weights),
        "status": "Open" if queued else "Closed" if record.outcome else "Labelled",
        "consent": record.consents(plan.options.released),
    }


def _key(headers: Sequence[str], past_clients: bool) -> tuple[str, list[str]]:
    """The order of the columns does not matter."""
    ordered = sorted(headers, key=fold)
    return sha256(json.dumps([past_clients, *map(fold, ordered)]).encode()).hexdigest(), ordered


def remember(headers: Sequence[str], chosen: Mapping[str, str], past_clients: bool) -> None:
    key, ordered = _key(headers, past_clients)
    ColumnMapping.objects.update_or_create(pk=key, defaults={"fields": [*map(chosen.get, ordered)]})


def _recall(headers: Sequence[str], past_clients: bool) -> dict[str, str]:
    key, ordered = _key(headers, past_clients)
    found = ColumnMapping.objects.filter(pk=key).first()
    pairs = zip(ordered, found.fields, strict=True) if found else ()
    return {header: field for header, field in pairs if field is not None}
