"""Writing checked rows in one short transaction."""

import marshal
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any, Self

from django.conf import settings
from django.db import connection, models, transaction
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.intake.importing.entries import Entry
from triage.intake.importing.plan import Batch, Plan
from triage.intake.models import Group, Labels, Release, Request, Scheme, new_reference
from triage.intake.signals import usability_changed
from triage.tables import fold


class Spool:
    """Checked batches, in a file with no name, so that memory stays flat and nothing is left."""

    def __enter__(self) -> Self:
        self._file = TemporaryFile(dir=settings.HOME)
        self._sizes: list[int] = []
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, batch: Batch) -> None:
        if any(batch):
            packed = marshal.dumps(([tuple(e) for e in batch.new], batch.release, batch.label))
            self._sizes.append(self._file.write(packed))

    def __iter__(self) -> Iterator[Batch]:
        self._file.seek(0)
        for size in self._sizes:
            new, release, label = marshal.loads(self._file.read(size))
            yield Batch(list(map(Entry._make, new)), release, label)


def store(spool: Spool, plan: Plan, by: User | None) -> None:
    if not plan.tally.changes_something:
        plan.tally.new_groups = []
        return
    added: list[int] = []
    changed: list[int] = []
    with transaction.atomic():
        Group.objects.bulk_create(Group(name=name) for name in plan.tally.new_groups)
        groups = {fold(name): pk for pk, name in Group.objects.values_list("pk", "name")}
        for batch in spool:
            added += _add(batch.new, groups, plan.released, by)
            changed += sorted({*_release(batch.release, by), *_label(batch.label)})
        declared = ", declared de-identified" if plan.released else ""
        if added:
            audit.record(by, audit.Action.CREATED, f"Imported{declared}", added)
        if changed:
            audit.record(by, audit.Action.CHANGED, f"Imported again{declared}", changed)
        if affected := (added if plan.released else []) + changed:
            usability_changed.send(Release, request_ids=affected)


def _add(
    entries: Sequence[Entry], groups: dict[str, int], released: bool, by: User | None
) -> list[int]:
    references = [entry.key if entry.has_id else new_reference() for entry in entries]
    statuses = Request.Status.WAITING.value, Request.Status.LABELLED.value
    _insert(
        Request(source=Request.Source.FILE),
        ["reference", "fingerprint", "status", "text", "consent", "client_name", "other_party"],
        [
            (
                *(reference, None if e.has_id else e.key, statuses[bool(e.labels)]),
                *(e.text, e.consent, e.client_name, e.other_party),
            )
            for reference, e in zip(references, entries, strict=True)
        ],
    )
    pks = dict(Request.objects.filter(reference__in=references).values_list("reference", "pk"))
    stored = [(pks[reference], e) for reference, e in zip(references, entries, strict=True)]
    members = [(pk, groups[name]) for pk, entry in stored for name in entry.groups]
    _insert(Request.groups.through(), ["request", "group"], members)
    _insert_labels([(pk, entry.labels) for pk, entry in stored if entry.labels])
    if released:
        _insert_releases([(pk, entry.text) for pk, entry in stored], by)
    return [pk for pk, _ in stored]


def _release(pks: list[int], by: User | None) -> list[int]:
    """The conditions are asked again, as staff may have acted since the rows were checked."""
    if not pks:
        return []
    untouched = Request.objects.filter(pk__in=pks, consent_changed_at=None)
    texts = dict(untouched.select_for_update(no_key=True).values_list("pk", "text"))
    Release.objects.filter(pk__in=texts, state=Release.State.PROPOSED, revision=0).delete()
    revisions = dict(Release.objects.filter(pk__in=texts).values_list("pk", "revision"))
    _insert_releases([(pk, text) for pk, text in texts.items() if pk not in revisions], by)
    released = [pk for pk in texts if not revisions.get(pk)]
    Request.objects.filter(pk__in=released).update(consent=True)
    return released


def _label(labels: list[tuple[int, str]]) -> list[int]:
    _insert_labels(labels)
    pks = [pk for pk, _ in labels]
    # Whoever asked by a form or the API is still waiting for help, labels or no labels.
    imported = Request.objects.filter(pk__in=pks, source=Request.Source.FILE)
    imported.filter(status=Request.Status.WAITING).update(status=Request.Status.LABELLED)
    return pks


def _insert_labels(labels: Sequence[tuple[int, str]]) -> None:
    columns = ["settled", *Scheme.values]
    _insert(Labels(), ["request", *columns], [(pk, *[w] * len(columns)) for pk, w in labels])


def _insert_releases(texts: Sequence[tuple[int, str]], by: User | None) -> None:
    released = Release(state=Release.State.RELEASED, released_by=by, released_at=timezone.now())
    _insert(released, ["request", "text"], texts)


def _insert(like: models.Model, names: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Insert rows with these fields, ready for the database, and otherwise the same as `like`.

    `bulk_create` would spend most of the import preparing each value of each row, with the
    database locked.
    """
    meta, quote = like._meta, connection.ops.quote_name
    fields = {field.name: field for field in meta.fields if field is not meta.auto_field}
    rest = [field for name, field in fields.items() if name not in names]
    same = [field.get_db_prep_save(getattr(like, field.attname), connection) for field in rest]
    columns = [quote(str(field.column)) for field in [*(fields[name] for name in names), *rest]]
    start = f"INSERT INTO {quote(meta.db_table)} ({', '.join(columns)}) VALUES "
    marks = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        # SQLite before 3.32 allows 999 values in a statement.
        for batch in batched(rows, 999 // len(columns)):
            values = [value for row in batch for value in (*row, *same)]
            cursor.execute(start + ", ".join([marks] * len(batch)), values)
