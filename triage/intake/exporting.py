"""Requests as a table that `import_requests` reads back."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
from triage.intake.models import Release, Request

ORIGINAL = {
    "id": "reference",
    **{
        name: name for name in ("text", "consent", "client_name", "other_party", "status", "source")
    },
    "received": "created_at",
}
RELEASED = {"id": "reference", "text": "release__text"}


def export_requests(by: User | None, released: bool) -> tuple[list[str], Iterator[list[Any]]]:
    """Columns and rows, oldest first. The export is in the audit trail before its first row.

    With `released` there are only the ids and de-identified texts of requests with consent.
    """
    requests = Request.objects.order_by("pk")
    if released:
        requests = requests.filter(consent=True, release__state=Release.State.RELEASED)
    pks = list(requests.values_list("pk", flat=True))
    detail = "Exported released texts" if released else "Exported original stories"
    audit.record(by, audit.Action.EXPORTED, detail, pks)
    fields = RELEASED if released else ORIGINAL

    def rows() -> Iterator[list[Any]]:
        for batch in batched(pks):
            groups = {} if released else _groups(batch)
            for pk, *values in requests.filter(pk__in=batch).values_list("pk", *fields.values()):
                yield values if released else [*values, groups[pk]]

    return [*fields] if released else [*fields, "groups"], rows()


def _groups(pks: list[int]) -> dict[int, list[str]]:
    names = defaultdict(list)
    members = Request.groups.through.objects.filter(request__in=pks).order_by("group")
    for pk, name in members.values_list("request", "group__name"):
        names[pk].append(name)
    return names
