"""Writing a file's checked rows, in one short transaction."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.database import insert_rows
from triage.core.spool import Spool
from triage.intake import groups as group_names
from triage.intake.arrival import admit
from triage.intake.importing import outcomes
from triage.intake.importing.plan import Plan
from triage.intake.importing.rows import Record
from triage.intake.importing.updating import Overtaken, Updater
from triage.intake.models import (
    Baseline,
    Contact,
    Group,
    Labels,
    Party,
    Release,
    Request,
    Scheme,
    new_reference,
)
from triage.intake.signals import labels_imported, usability_changed
from triage.intake.stages import Trigger
from triage.tables import fold


@transaction.atomic
def store(spool: Spool, plan: Plan, by: User | None) -> None:
    """`spool` holds the plan's batches. It raises `Overtaken` if they are out of date."""
    groups = _groups(plan.summary.new_groups)
    updater = Updater(bool(plan.options.update), groups, by)
    live: list[int] = []
    endings: dict[int, tuple[str, str]] = {}
    changed: list[int] = []
    for new, known, to_release, to_label in spool:
        for pk, record in _add(
            [(Record._make(row), marks) for row, marks in new], groups, plan, by
        ):
            if record.outcome:
                endings[pk] = record.outcome, record.wording
            if not record.is_closed:
                live.append(pk)
        changed += sorted({*_release(to_release, by), *_label(to_label)})
        updater.apply(known)
    closed = [pk for pk, (outcome, _) in endings.items() if outcome != outcomes.OPEN]
    added, declared = sorted([*live, *closed]), ", declared de-identified" * plan.options.released
    if added:
        audit.record(by, audit.Action.CREATED, f"Imported{declared}", added)
    if again := sorted({*changed, *updater.touched}):
        audit.record(by, audit.Action.CHANGED, f"Imported again{declared}", again)
    if affected := (added if plan.options.released else []) + changed:
        usability_changed.send(Release, request_ids=affected)
    admit(Trigger.IMPORTED, live, endings=endings, by=by)
    admit(Trigger.FILED, closed, endings=endings, by=by)
    updater.run_checks()
    plan.summary.not_closed = updater.not_closed


class _Groups(dict[str, int]):
    def __missing__(self, name: str) -> int:
        raise Overtaken  # It has been renamed or merged.


def _groups(new: Sequence[str]) -> _Groups:
    known = group_names.find(new)
    Group.objects.bulk_create(Group(name=it, approved=False) for it in new if it not in known)
    return _Groups({fold(name): pk for pk, name in Group.objects.values_list("pk", "name")})


def _add(
    new: Sequence[tuple[Record, str]], groups: dict[str, int], plan: Plan, by: User | None
) -> list[tuple[int, Record]]:
    records, declared = [record for record, _ in new], plan.options.released
    references = [record.id or new_reference() for record in records]
    names = [
        "reference",
        "fingerprint",
        "received",
        "consent",
        "text",
        "client_name",
        "other_party",
    ]
    rows = (
        (ours, None if it.id else ours, it.received or None, it.consents(declared), *it[2:5])
        for ours, it in zip(references, records, strict=True)
    )
    insert_rows(Request, names, rows, source=plan.source, created_at=plan.made_at)
    by_id = dict(Request.objects.filter(reference__in=references).values_list("reference", "pk"))
    pks = [by_id[reference] for reference in references]
    stored = list(zip(pks, records, strict=True))
    insert_rows(Baseline, ["request", "marks"], zip(pks, (marks for _, marks in new), strict=True))
    contacts = ((pk, it.phone, it.email, it.language) for pk, it in stored)
    contact_fields = ["request", "phone", "email", "language"]
    insert_rows(Contact, contact_fields, (row for row in contacts if any(row[1:])))
    members = [(pk, groups[name]) for pk, record in stored for name in record.groups]
    insert_rows(Request.groups.through, ["request", "group"], members)
    _insert_labels([(pk, record.labels) for pk, record in stored if record.labels])
    parties = [(pk, *party) for pk, record in stored for party in record.parties]
    insert_rows(Party, ["request", "name", "role"], parties)
    _insert_releases([(pk, record.text) for pk, record in stored if record.released], by)
    return stored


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
    labels_imported.send(Request, request_ids=pks)
    return pks


def _insert_labels(labels: Sequence[tuple[int, str]]) -> None:
    columns = ["settled", *Scheme.values]
    insert_rows(Labels, ["request", *columns], [(pk, *[w] * len(columns)) for pk, w in labels])


def _insert_releases(texts: Sequence[tuple[int, str]], by: User | None) -> None:
    released: dict[str, Any] = {"state": Release.State.RELEASED, "released_at": timezone.now()}
    insert_rows(Release, ["request", "text"], texts, released_by=by and by.pk, **released)
