"""The directory as a table, which a service downloads, edits and loads."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.database import lock_until_commit
from triage.core.errors import Refused
from triage.core.notices import notice
from triage.desk import directory
from triage.desk.models import Service
from triage.intake.models import Group
from triage.tables import Row, Table, csv_chunks, defused, fold, is_nothing, read_table, yes_or_no
from triage.web.forms import first_error

_LISTS = ("areas", "groups")
_ORGANISATION = r"service|organi[sz]ation|org|agency|provider|program(me)?"
# The first of these that a header matches is its field. `contact` and `description` take several.
_MEANINGS = {
    "retired": r"retired|inactive|closed|archived|no longer",
    "active": r"^(is )?(active|current|open)$|^(accept|tak)\w* referrals$|^status$",
    "postcodes": r"(post(al)?|zip) ?code(s| served| covered)|^catchment",
    "languages": r"language",
    "groups": r"groups?$|^(cohorts?|communit(y|ies))$",
    "areas": r"^(legal |law |practice )?areas?( of (law|practice|help))?$|special[it]"
    r"|legal (problem|issue)|^(problem|matter) types?$|^categor",
    "contact": r"contact|phone|^(tel|ph|mobile)\b|mail|web|url|address|suburb|hours"
    r"|how to (reach|refer)|^(post(al)?|zip) ?code$",
    "description": r"descri|whom? (it|they) help|about|eligib|summary|what (it|they) do"
    r"|^(services|details|services? (offered|provided))$",
    "name": rf"^(({_ORGANISATION}) ?(name)?|name( of (the )?({_ORGANISATION}))?|title)$",
}
_JOINED = {"contact": "; ", "description": "\n"}
_ALL = re.compile(r"(all|any)( \w+){0,3}|every\w+|\w+[ -]?wide|national|general\w*")
_STATUS = {"active": 1, "current": 1, "open": 1, "inactive": 0, "closed": 0, "retired": 0}


class _Details(directory.ServiceForm):
    """The areas and groups are looked up once for the file, rather than for each row."""

    class Meta:
        model = Service
        fields = [name for name in Service.EDITED if name not in _LISTS]


def _with_lists() -> QuerySet[Service]:
    return Service.objects.prefetch_related(Prefetch("areas", Area.objects.brief()), "groups")


def services_csv() -> Iterator[str]:
    return csv_chunks(Service.EDITED, ([*_cells(it).values()] for it in _with_lists()))


def _cells(service: Service) -> dict[str, Any]:
    cells = {name: getattr(service, name) for name in Service.EDITED}
    return cells | {name: [row.name for row in cells[name].all()] for name in _LISTS}


def _meaning(header: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", fold(header[:100]).replace("(s)", "s")))
    return next((field for field, means in _MEANINGS.items() if re.search(means, words)), None)


def _columns(table: Table) -> dict[str, list[str]]:
    """The headers of each field."""
    found = defaultdict(list)
    for header in table.columns:
        found[_meaning(header) or ""].append(header)
    if left := found.pop("", None):
        notice(f"Columns that were not used: {'; '.join(it[:40] for it in left[:20])}.")
    if "name" not in found:
        raise Refused(
            f"{table.name}: There is no “name” column. The first row must name the columns."
        )
    for field, headers in found.items():
        if len(headers) > 1 and field not in _JOINED:
            both = f"“{headers[0]}” and “{headers[1]}”"
            raise Refused(f"{table.name}: {both} both mean “{field}”. Rename or remove one.")
    return dict(found)


@transaction.atomic
def load_services(path: Path | str, by: User | None, name: str | None = None) -> str:
    """Add the file's services and change those that it names, or raise `Refused` and do neither.

    Services and columns that the file leaves out stay as they are. Returns what was done.
    """
    table = read_table(path, ["name"], name, likely=_meaning)
    columns = _columns(table)
    table.essential = columns["name"]
    lock_until_commit("guarded")
    stored = {fold(service.name): service for service in _with_lists()}
    known: dict[str, dict[str, Any]] = {
        "areas": {
            fold(it): area
            for area in Area.objects.brief()
            for it in (area.plain_name, area.name)
            if it
        },
        "groups": {fold(group.name): group for group in Group.objects.filter(approved=True)},
    }
    seen: dict[str, int] = {}
    counts = Counter[str]()
    for row in table:
        cells = _details(row, columns)
        lists = {it: _named(row, it, columns[it][0], known[it]) for it in _LISTS if it in columns}
        if seen.setdefault(key := fold(cells["name"]), row.number) != row.number and key:
            row.reject(f"Row {seen[key]} has the same name. Give each office a name of its own.")
        elif not row.rejected and len(seen) <= directory.MOST_SERVICES + 1:
            counts[_store(row, stored.get(key) or Service(), cells, lists)] += 1
    done = "Services added: {added}. Changed: {changed}. The same: {same}.".format_map(counts)
    if counts["added"] or counts["changed"]:
        directory.changed(by, f"Loaded the directory. {done}")
    return done


def _store(row: Row, service: Service, cells: dict[str, Any], lists: dict[str, set[Any]]) -> str:
    new, before = not service.pk, {name: getattr(service, name) for name in _Details.Meta.fields}
    form = _Details(before | cells, instance=service)
    if not form.is_valid():
        row.reject(first_error(form))
        return ""
    differing = {
        it: rows for it, rows in lists.items() if new or rows != {*getattr(service, it).all()}
    }
    if not (
        differing or any(_plain(getattr(service, it)) != _plain(was) for it, was in before.items())
    ):
        return "same"
    service.save()
    for name, rows in differing.items():
        getattr(service, name).set(rows)
    return "added" if new else "changed"


def _plain(value: Any) -> Any:
    """A browser and a spreadsheet each have their own line ends."""
    return value.splitlines() if isinstance(value, str) else value


def _details(row: Row, columns: dict[str, list[str]]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for field, headers in columns.items():
        if field in _LISTS:
            continue
        parts = [_cell(row, header) for header in headers]
        cell = _JOINED.get(field, "").join(
            it for it in parts if field == "name" or not is_nothing(it)
        )
        if field in ("retired", "active"):
            answer = (
                yes_or_no(cell) if field == "retired" else _STATUS.get(fold(cell), yes_or_no(cell))
            )
            if cell and answer is None:
                row.reject(f"“{headers[0]}” must be yes, no or empty.")
            cells["retired"] = cells.get("retired") or answer == (field == "retired")
        elif field in _JOINED or field == "name":
            cells[field] = " ".join(cell.split()) if field != "description" else cell
        else:
            cells[field] = "" if _ALL.fullmatch(fold(cell)) else cell
    return cells


def _cell(row: Row, header: str) -> str:
    """A download puts an apostrophe before a number such as +61 3 5550 0101."""
    cell = ", ".join(row.items(header)) if isinstance(row.raw(header), list) else row.get(header)
    return cell[1:] if cell[:1] == "'" and defused(cell[1:]) == cell else cell


def _named(row: Row, field: str, header: str, known: dict[str, Any]) -> set[Any]:
    names = [
        it for it in row.list(header, known) if fold(it) in known or not _ALL.fullmatch(fold(it))
    ]
    for name in names:
        if fold(name) not in known:
            close = [it for it in known if fold(name) in it] or get_close_matches(
                name[:100].lower(), known, 1
            )
            advice = f" Is it “{known[close[0]].name}”?" if close else ""
            row.reject(f"“{name[:60]}” is not one of your {field}.{advice}")
    return {known[fold(name)] for name in names if fold(name) in known}
