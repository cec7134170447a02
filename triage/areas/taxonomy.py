"""The service's list of areas: changes to it, and the list as a file.

Each change goes into the audit trail; `by` is None for a command.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from django.db import transaction
from django.dispatch import Signal

from triage.accounts import audit
from triage.accounts.audit import Action
from triage.accounts.models import User
from triage.areas.forms import FIELDS, AreaForm
from triage.areas.models import Area, default_areas
from triage.core.errors import Conflict, Refused
from triage.nlp.interface import AreaSpec
from triage.tables import Row, csv_chunks, defused, fold, read_table, split_sentences, yes_or_no
from triage.web.forms import first_error

MAX_AREAS = 500

# An area's fields, as `AreaForm` cleans them. A field that is left out keeps its value.
Fields = Mapping[str, Any]

# What a model reads of the areas has changed. It is sent inside the transaction that changes it.
areas_changed = Signal()


@dataclass
class Changes:
    """What a list does to the stored one, by area name. `changed` gives the fields that differ."""

    added: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    changed: dict[str, list[str]] = field(default_factory=dict)
    retired: list[str] = field(default_factory=list)
    reordered: bool = False

    def __bool__(self) -> bool:
        return self != Changes()

    def __str__(self) -> str:
        counts = {
            "added": self.added,
            "brought back": self.restored,
            "changed": self.changed,
            "retired": self.retired,
        }
        parts = [f"{len(names):,} {done}" for done, names in counts.items() if names]
        return ", ".join(parts + ["a new order"] * self.reordered) or "nothing changed"


def compare(wanted: Sequence[Fields]) -> Changes:
    """What `replace_areas` would do."""
    stored = _by_name()
    current = [key for key, area in stored.items() if not area.retired]
    listed = {fold(fields["name"]): fields for fields in wanted}
    changes = Changes(retired=[stored[key].name for key in current if key not in listed])
    for key, fields in listed.items():
        if key not in stored:
            changes.added.append(fields["name"])
            continue
        if stored[key].retired:
            changes.restored.append(fields["name"])
        if differing := _differing(stored[key], fields):
            changes.changed[fields["name"]] = differing
    staying = [key for key in current if key in listed]
    changes.reordered = staying != [key for key in listed if key in staying]
    return changes


@contextmanager
def _changing() -> Iterator[None]:
    """One change at a time, since the rules are about the whole list."""
    with transaction.atomic():
        list(Area.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))
        before = _specs()
        yield
        if _specs() != before:
            areas_changed.send(Area)


def _specs() -> dict[int, AreaSpec]:
    return {area.pk: area.spec for area in Area.objects.current()}


@_changing()
def replace_areas(
    wanted: Sequence[Fields], by: User | None, expected: Changes | None = None
) -> Changes:
    """Make these the areas, in this order. A known name keeps its id; the others are retired.

    Raises `Conflict` if that would do anything but the `expected` changes.
    """
    changes = compare(wanted)
    if expected is not None and changes != expected:
        raise Conflict("The areas were changed meanwhile. Check what the file does now.")
    if changes:
        stored = _by_name()
        Area.objects.update(retired=True)
        for position, fields in enumerate(wanted):
            area = stored.get(fold(fields["name"]), Area())
            _store(area, {**fields, "position": position, "retired": False})
        audit.record(by, Action.CHANGED, f"Areas loaded from a file: {changes}")
    return changes


@_changing()
def add_area(fields: Fields, by: User | None) -> Area:
    _check_room()
    _check_name(fields["name"], None)
    last = max(Area.objects.values_list("position", flat=True), default=-1)
    area = _store(Area(position=last + 1), fields)
    audit.record(by, Action.CREATED, f"Area “{area}”")
    return area


@_changing()
def change_area(area: Area, fields: Fields, by: User | None) -> None:
    _check_name(fields["name"], area)
    area.refresh_from_db()
    if differing := _differing(area, fields):
        audit.record(by, Action.CHANGED, f"Area “{area}”: {', '.join(differing)}")
        _store(area, fields)


@_changing()
def set_retired(area: Area, retired: bool, by: User | None) -> None:
    if not Area.objects.filter(pk=area.pk, retired=not retired).exists():
        return
    if not retired:
        _check_room()
    elif Area.objects.current().count() == 1:
        raise Refused("This is the only area left. Add another before you retire it.")
    Area.objects.filter(pk=area.pk).update(retired=retired)
    audit.record(by, Action.CHANGED, f"Area “{area}” {'retired' if retired else 'brought back'}")


def _by_name() -> dict[str, Area]:
    return {fold(area.name): area for area in Area.objects.all()}


def _differing(area: Area, fields: Fields) -> list[str]:
    return [
        str(Area._meta.get_field(name).verbose_name)  # type: ignore[union-attr]
        for name, value in fields.items()
        if getattr(area, name) != value
    ]


def _store(area: Area, fields: Fields) -> Area:
    for name, value in fields.items():
        setattr(area, name, value)
    area.save()
    return area


def _check_room() -> None:
    if Area.objects.current().count() >= MAX_AREAS:
        raise Refused(f"A service can have {MAX_AREAS} areas. Retire one first.")


def _check_name(name: str, area: Area | None) -> None:
    other = _by_name().get(fold(name))
    if other and other != area:
        advice = " It is retired, and you can bring it back." if other.retired else ""
        raise Conflict(f"There is already an area with this name.{advice}")


class AreaFile(NamedTuple):
    areas: list[Fields]
    unused_columns: list[str]


def read_areas(path: Path | str, name: str | None = None) -> AreaFile:
    """The file's areas, each with only the fields that the file gives or implies."""
    table = read_table(path, ["name", "description"], name)
    headers, unused = table.match(FIELDS)
    areas: list[Fields] = []
    first_rows: dict[str, int] = {}
    for count, row in enumerate(table, start=1):
        if count > MAX_AREAS:
            raise Refused(f"{table.name}, row {row.number}: The limit is {MAX_AREAS} areas.")
        form = AreaForm(_form_data(row, headers))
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
    return AreaFile(areas if "default_area" in headers else _with_origins(areas), unused)


def _with_origins(areas: list[Fields]) -> list[Fields]:
    """A new name on a default area's description is that default area, renamed."""
    stored = _by_name()
    origins = {fields["description"]: fields["name"] for fields in default_areas()}
    origins |= {area.description: area.default_area for area in stored.values() if area.description}
    return [
        {**fields, "default_area": origin}
        if fold(fields["name"]) not in stored and (origin := origins.get(fields["description"]))
        else fields
        for fields in areas
    ]


def _form_data(row: Row, headers: dict[str, str]) -> dict[str, Any]:
    flag = yes_or_no(row.get("exclusive") or "0")
    if flag is None:
        row.reject("“exclusive” must be 1, 0 or empty.")
    examples = "\n".join(" ".join(example.split()) for example in row.items("examples"))
    read = {"examples": examples, "exclusive": bool(flag)}
    return {field: read[field] if field in read else row[headers[field]] for field in headers}


def areas_csv() -> Iterator[str]:
    """The current areas, as a file that `read_areas` reads back unchanged."""
    rows = Area.objects.current().values(*FIELDS)
    return csv_chunks(
        FIELDS, ([*(row | {"examples": _examples_cell(row["examples"])}).values()] for row in rows)
    )


def _examples_cell(examples: list[str]) -> str:
    """Separated by `|`, or as a JSON list where that would not read back the same."""
    joined = "|".join(examples)
    plain = split_sentences(joined) == examples and defused(joined) == joined and joined[:1] != "["
    return joined if plain else json.dumps(examples, ensure_ascii=False)
