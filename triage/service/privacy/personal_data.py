"""Everything that is held about one request, for the person who made it."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.desk.models import Case, Event, Outcome
from triage.intake.models import Request

Table = type[models.Model]
_SAW_NAMES = "Saw the parties' names"
# Any word of a conflict of interest could tell someone that their opponent has asked for help.
_IN_PLACE_OF_CONFLICT: dict[str, dict[str, str]] = {
    Event.Kind.CLOSED_FOR_CONFLICT: {"kind": Event.Kind.CLOSED, "what": ""},
    Event.Kind.TAKEN_BACK_FOR_CONFLICT: {"kind": Event.Kind.TAKEN_BACK, "note": ""},
    Event.Kind.NAMES_DISCLOSED: {"what": _SAW_NAMES},
}
# The audit trail repeats an event's label.
_AUDITED_AS = {str(Event.Kind.NAMES_DISCLOSED.label): _SAW_NAMES}


def dependants(model: Table = Request, path: str = "") -> Iterator[tuple[Table, str, Any]]:
    """Each table that hangs off a request, its lookup to that request, and the key it hangs by."""
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            table, key = relation.field.model, relation.field
            lookup = f"{key.name}__{path}" if path else key.name
            yield table, lookup, key
            if table is not model:
                yield from dependants(table, lookup)


def export(request: Request, by: User | None) -> dict[str, Any]:
    """Data for JSON. Accounts appear by number, and other requests not at all."""
    audit.record(by, audit.Action.EXPORTED, "Exported all data about the person", [request.pk])
    records: dict[str, list[dict[str, Any]]] = {}
    for table, lookup, _ in dependants():
        if _joins_two_people(table):
            continue
        rows = table._default_manager.filter(**{lookup: request}).order_by("pk")
        if found := [_row(row) for row in rows]:
            records.setdefault(table._meta.db_table, []).extend(found)
    events = audit.events_about(request.pk).exclude(kind=audit.Kind.CONFLICT_CLEARED).order_by("pk")
    return {
        "id": request.reference,
        "exported_at": timezone.now(),
        "request": _row(request),
        "records": records,
        "audit_trail": [
            {"at": at, "by": _account(user), "action": action, "detail": _AUDITED_AS.get(it, it)}
            for at, user, action, it in events.values_list("at", "user", "action", "detail")
        ],
        "area_names": Area.objects.names(),
    }


def as_json(data: Any, indent: int | None = None) -> str:
    return json.dumps(data, cls=DjangoJSONEncoder, ensure_ascii=False, indent=indent)


def _row(row: models.Model) -> dict[str, Any]:
    fields = [field for field in row._meta.fields if field.related_model is not Request]
    values = {field.db_column or field.name: _value(row, field) for field in fields}
    if isinstance(row, Case) and row.outcome == Outcome.CONFLICT:
        return values | {"outcome": ""}
    return values | (_IN_PLACE_OF_CONFLICT.get(row.kind, {}) if isinstance(row, Event) else {})


def _joins_two_people(table: Table) -> bool:
    """As a conflict check does."""
    return sum(field.related_model is Request for field in table._meta.fields) > 1


def _value(row: models.Model, field: Any) -> Any:
    value = getattr(row, field.attname)
    if field.related_model is User:
        return _account(value)
    if field.is_relation and field.related_model.__str__ is not models.Model.__str__:
        return value and str(getattr(row, field.name))
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else value


def _account(pk: int | None) -> str | None:
    return f"Account {pk}" if pk else None
