"""Which tables hold something about a request. Found from the foreign keys, so none is missed."""

from collections.abc import Iterator
from typing import Any

from django.db import models

from triage.intake.models import Request

Table = type[models.Model]


def dependants(model: Table = Request, path: str = "") -> Iterator[tuple[Table, str, Any]]:
    """Each table that hangs off a request, its lookup to that request, and the key it hangs by."""
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel):
            table, key = relation.field.model, relation.field
            lookup = f"{key.name}__{path}" if path else key.name
            yield table, lookup, key
            if table is not model:
                yield from dependants(table, lookup)
