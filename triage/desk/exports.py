"""Requests as a table that `import_requests` reads back."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.desk.models.cases import Case, status
from triage.intake.models import WITH_STORY, Party, Release, Request

ORIGINAL = [
    "id",
    "text",
    "consent",
    "client_name",
    "other_party",
    "status",
    "source",
    "received",
    "groups",
    "former_names",
    "other_parties",
    "phone",
    "email",
    "language",
    "outcome",
]
RELEASED = ["id", "text"]


def export_requests(by: User | None, released: bool) -> tuple[list[str], Iterator[list[Any]]]:
    """Columns and rows, oldest first. The export is in the audit trail before its first row.

    With `released` there are only the ids and de-identified texts of requests with consent.
    """
    requests = Request.objects.filter(WITH_STORY).order_by("pk")
    if released:
        requests = requests.filter(consent=True, release__state=Release.State.RELEASED)
    pks = list(requests.values_list("pk", flat=True))
    detail = "Exported released texts" if released else "Exported original stories"
    audit.record(by, audit.Action.EXPORTED, detail, pks)
    if not released:
        return ORIGINAL, (row for ids in batched(pks) for row in _original(requests, ids))
    texts = requests.values_list("reference", "release__text")
    return RELEASED, (list(row) for ids in batched(pks) for row in texts.filter(pk__in=ids))


def _original(requests: QuerySet[Request], ids: list[int]) -> Iterator[list[Any]]:
    groups = defaultdict(list)
    members = Request.groups.through.objects.filter(request__in=ids).order_by("group")
    for pk, name in members.values_list("request", "group__name"):
        groups[pk].append(name)
    parties = defaultdict(list)
    for pk, role, name in Party.objects.filter(request__in=ids).values_list(
        "request", "role", "name"
    ):
        parties[pk, role].append(name)
    own = ("reference", "text", "consent", "client_name", "other_party")
    rest = ("case__state", "case__reviewed_at", "source", "received", "case__received_at")
    later = ("contact__phone", "contact__email", "contact__language", "case__outcome")
    for pk, *row in requests.filter(pk__in=ids).values_list("pk", *own, *rest, *later):
        *values, state, reviewed_at, source, known, received = row[: -len(later)]
        *contact, outcome = (value or "" for value in row[-len(later) :])
        names = parties[pk, Party.Role.FORMER_NAME], parties[pk, Party.Role.OTHER_PARTY]
        # Importing the day of storing as the day received would make its deadlines late.
        values += [status(state, reviewed_at), source, known and received, groups[pk], *names]
        yield [*values, *contact, state if state == Case.State.REFERRED else outcome]
