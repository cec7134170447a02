"""The shapes of Label Studio's and doccano's exports, read into one."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotation.tools.offsets import Marked
from triage.core.errors import Refused
from triage.tables import Row, Table, fold, split_choices

DOCCANO_TEXTS = ("text", "data")
DOCCANO_LABELS = ("label", "labels", "cats", "entities")
# What Label Studio's flat exports add to a task's own fields and its labels.
_ADDED = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_LISTED_UNDER = ("choices", "labels", "taxonomy", "hypertextlabels", "paragraphlabels")
_MALFORMED = "Its annotations are not as Label Studio or doccano writes them."


class Label(NamedTuple):
    """`control` is the question that it answers, as a project may ask several."""

    control: str
    name: str
    mark: Marked | None = None


class Work(NamedTuple):
    """One annotator's labels for one text. `annotator` is empty if the row does not say."""

    annotator: str
    labels: list[Label]
    at: str = ""


@dataclass(frozen=True)
class Task:
    """A row. `fields` hold its text, and `own_id` is the service's id, never the tool's."""

    fields: dict[str, str]
    own_id: str
    works: list[Work]


Reader = Callable[[Table, Row, Collection[str]], Task]


def reader_for(table: Table) -> Reader | None:
    """Each reader takes the table, a row, and the folded names of the areas."""
    if table.has("data") and (table.has("annotations") or table.has("completions")):
        return _label_studio
    if table.has("annotation_id") or table.has("lead_time"):
        return label_studio_flat
    if any(map(table.has, DOCCANO_TEXTS)) and any(map(table.has, DOCCANO_LABELS)):
        return _doccano
    return None


def _label_studio(table: Table, row: Row, areas: Collection[str]) -> Task:
    """Its JSON. Predictions and drafts are nobody's finished work, so they are never read."""
    fields, works = _texts(_a(dict, row.raw("data"))), []
    for listed in _a(list, row.raw("annotations") or row.raw("completions") or []):
        done = _a(dict, listed)
        labels: list[Label] = []
        skipped = done.get("was_cancelled") or done.get("skipped")
        for result in [] if skipped else _a(list, done.get("result") or []):
            control = str(_a(dict, result).get("from_name", ""))
            labels += _labels(control, _a(dict, result.get("value", {})), areas)
        when = str(done.get("updated_at") or done.get("created_at") or "")
        works.append(Work(_user(done.get("completed_by")), labels, when))
    return Task(fields, fields.get("request_id") or fields.get("id", ""), works)


def label_studio_flat(table: Table, row: Row, areas: Collection[str]) -> Task:
    """Its JSON-MIN, CSV and TSV, where a single choice looks like any other text."""
    cells = {it: _parsed(row.raw(it)) for it in table.columns if fold(it) not in _ADDED}
    labels = [label for name, cell in cells.items() for label in _labels(name, cell, areas)]
    fields = _texts(cells)
    work = Work(_user(row.raw("annotator")), labels, row.get("updated_at"))
    return Task(fields, fields.get("request_id", ""), [work])


def _doccano(table: Table, row: Row, areas: Collection[str]) -> Task:
    cells = ((name, _parsed(row.raw(name))) for name in DOCCANO_LABELS)
    labels = [label for name, cell in cells for label in _labels(name, cell, areas)]
    text = row["text" if table.has("text") else "data"]
    fields = {"text": text, "id": row.get("id"), "consent": row.get("consent")}
    return Task(fields, row.get("request_id"), [Work(row.get("annotator"), labels)])


def _labels(control: str, value: Any, areas: Collection[str]) -> Iterator[Label]:
    if isinstance(value, str):
        yield from (Label(control, name) for name in _names(value, areas))
    elif isinstance(value, dict):
        start, end = (value.get(it, value.get(f"{it}_offset")) for it in ("start", "end"))
        quote = text if isinstance(text := value.get("text"), str) else ""
        mark = Marked(_offset(start), _offset(end), quote)
        names = [name for key in _LISTED_UNDER for name in _a(list, value.get(key) or [])]
        for name in [*names, *([value["label"]] if "label" in value else [])]:
            # A taxonomy gives the path to a choice.
            last = name[-1] if isinstance(name, list) and name else name
            yield Label(control, _a(str, last), None if mark == (None, None, "") else mark)
    elif isinstance(value, list):
        if len(value) == 3 and None not in (bounds := [*map(_offset, value[:2])]):
            yield Label(control, str(value[2]), Marked(bounds[0], bounds[1]))
        else:
            yield from (label for item in value for label in _labels(control, item, areas))


def _names(cell: str, areas: Collection[str]) -> list[str]:
    """doccano's CSV parts its labels with #. A long cell is a story, and holds none."""
    if len(cell) > 2000 or fold(cell) in areas:
        return [cell[:2000]]
    return [name for part in cell.split("#") for name in split_choices(part, areas)]


def _offset(value: Any) -> int | None:
    """The reader keeps whole numbers as they are written."""
    written = str(value).removesuffix(".0")
    return int(written) if written.removeprefix("-").isdecimal() and len(written) < 10 else None


def _user(who: Any) -> str:
    if isinstance(who, dict):
        who = who.get("email") or who.get("id")
    name = str(who or "").strip()
    return name if _offset(name) is None else f"Label Studio user {_offset(name)}"


def _parsed(cell: Any) -> Any:
    """In CSV, anything but a single choice is written as JSON."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _texts(fields: Mapping[str, Any]) -> dict[str, str]:
    return {fold(name): value for name, value in fields.items() if isinstance(value, str)}


def _a(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise Refused(_MALFORMED)
    return value
