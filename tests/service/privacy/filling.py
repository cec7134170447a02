"""A row in every table that hangs off a request, including any that is added later."""

import itertools

from django.db import connection, models
from django.utils import timezone

from tests.factories import make_request, make_user
from triage.accounts.models import User
from triage.intake.models import Request
from triage.service.privacy.personal_data import dependants

MARK = "zq7"
_numbers = itertools.count(1)
_PLAIN = {
    models.BooleanField: bool,
    models.IntegerField: lambda: 1,
    models.FloatField: float,
    models.DateField: timezone.now,
    models.JSONField: list,
    models.BinaryField: bytes,
}


def fill(request):
    """Returns the word that was put in each field of free text, by its table and name."""
    rows, words = {Request: request}, {}
    for table in Request, *(table for table, _, _ in dependants()):
        row = _row(table, rows)
        for field in filter(_is_free_text, table._meta.local_fields):
            words[table, field.name] = word = f"{MARK}x{next(_numbers)}x"
            table._base_manager.filter(pk=row.pk).update(**{field.name: word})
    request.refresh_from_db()
    return words


def tables_holding(word):
    with connection.cursor() as cursor:
        names = connection.introspection.table_names(cursor)
        return {name for name in names if word in _dumped(cursor, name)}


def _dumped(cursor, name):
    cursor.execute(f"SELECT * FROM {connection.ops.quote_name(name)}")
    return str(cursor.fetchall())


def _is_free_text(field):
    is_text = isinstance(field, models.CharField | models.TextField)
    roomy = (field.max_length or 100) >= 12
    return is_text and roomy and not (field.choices or field.primary_key or field.unique)


def _row(table, rows):
    if table not in rows:
        own = [(lookup, rows[Request]) for it, lookup, _ in dependants() if it is table]
        rows[table] = table._base_manager.filter(*own[:1]).first() or _new(table, rows)
    return rows[table]


def _new(table, rows):
    values = {}
    for field in table._meta.local_fields:
        if field.related_model is User:
            values[field.name] = make_user("intake")
        elif field.related_model is Request and field.name != "request":
            values[field.name] = make_request()
        elif field.is_relation:
            values[field.name] = _row(field.related_model, rows)
        elif not (
            field.auto_created or field.null or field.has_default() or field.has_db_default()
        ):
            make = next((it for kind, it in _PLAIN.items() if isinstance(field, kind)), str)
            values[field.name] = field.flatchoices[0][0] if field.choices else make()
    return table._base_manager.create(**values)
