"""Time limits as a table, which a service downloads, edits and loads."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django import forms
from django.db import transaction
from django.forms.models import model_to_dict

from triage.accounts.models import User
from triage.desk import time_limits
from triage.desk.models import TimeLimit
from triage.tables import Row, csv_chunks, fold, read_table, yes_or_no
from triage.web.forms import first_error

REQUIRED = ["name", "length", "unit", "triggers", "source"]
COLUMNS = ["name", "length", "unit", "state", "triggers", "examples", "source", "note", "checked"]
_LISTS = ("triggers", "examples")


class TimeLimitForm(forms.ModelForm):
    class Meta:
        model = TimeLimit
        fields = COLUMNS
        widgets = {name: forms.Textarea({"rows": 5}) for name in (*_LISTS, "note")}

    def clean_triggers(self) -> str:
        if not (phrases := TimeLimit(triggers=self.cleaned_data["triggers"]).spec.triggers):
            raise forms.ValidationError("Enter at least one word or phrase.")
        return "\n".join(phrases)

    def clean_examples(self) -> str:
        return "\n".join(TimeLimit(examples=self.cleaned_data["examples"]).spec.examples)


@dataclass
class Loaded:
    added: int = 0
    changed: int = 0
    same: int = 0

    def __str__(self) -> str:
        return f"Time limits added: {self.added}. Changed: {self.changed}. The same: {self.same}."


def limits_csv() -> Iterator[str]:
    rows = (
        [getattr(row.spec if name in _LISTS else row, name) for name in COLUMNS]
        for row in TimeLimit.objects.all()
    )
    return csv_chunks(COLUMNS, rows)


@transaction.atomic
def load_limits(path: Path | str, by: User | None, name: str | None = None) -> Loaded:
    """Add the file's limits, and change those that it names, or raise `Refused` and do neither.

    A limit is known by its name and state. Those that the file leaves out stay.
    """
    table = read_table(path, REQUIRED, name)
    columns, loaded = table.match(COLUMNS)[0], Loaded()
    stored = {(fold(row.name), fold(row.state)): row for row in TimeLimit.objects.all()}
    seen: dict[tuple[str, str], int] = {}
    for row in table:
        key = fold(row.get("name")), fold(row.get("state"))
        if len(seen) > time_limits.MOST_LIMITS:
            continue  # `changed` refuses the file.
        if seen.setdefault(key, row.number) != row.number:
            row.reject(f"Row {seen[key]} has the same name and state.")
            continue
        limit = stored.get(key) or TimeLimit()
        before = model_to_dict(limit, COLUMNS)
        form = TimeLimitForm(before | {it: _cell(row, it) for it in columns}, instance=limit)
        if not form.is_valid():
            row.reject(first_error(form))
        elif limit.pk and model_to_dict(limit, COLUMNS) == before:
            loaded.same += 1
        else:
            loaded.changed += bool(limit.pk)
            loaded.added += not limit.pk
            # A lawyer checked the period that was there before.
            if "checked" not in columns and {"length", "unit"} & set(form.changed_data):
                limit.checked = False
            limit.save()
    if loaded.added or loaded.changed:
        time_limits.changed(by, f"Loaded a file. {loaded}")
    return loaded


def _cell(row: Row, column: str) -> Any:
    if column in _LISTS:
        return "\n".join(row.list(column, known=()) if column == "triggers" else row.items(column))
    cell = row.get(column)
    if column == "checked":
        if (answer := yes_or_no(cell or "no")) is None:
            row.reject("“checked” must be 1, 0 or empty.")
        return bool(answer)
    return f"{fold(cell).removesuffix('s')}s" if column == "unit" else cell
