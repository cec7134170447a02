"""What the queue says of conflicts: the last result of each unfinished request's check.

A check takes too long to make for every row, so its result is kept. `names.outdate` deletes a
result as soon as it may be wrong, and the request reads as not compared until it is checked again.
"""

import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from triage.core.database import insert_rows, lock_until_commit
from triage.desk import conflicts, names
from triage.desk.models import Case, Comparison, Finding, NameKey, SoughtKey
from triage.desk.models.cases import QUEUE_ORDER
from triage.intake.backlog import Backlog
from triage.intake.models import Request
from triage.nlp.names import index_keys

# A change checks the few requests that it affects by itself, for up to this long.
FEW, SECONDS_AT_ONCE = 50, 0.2
_A_TURN = 500


def findings(pks: Collection[int]) -> dict[int, Finding]:
    stored = Comparison.objects.filter(request__in=pks, finding__in=_trusted())
    known = dict(stored.values_list("request", "finding"))
    return {pk: Finding(known.get(pk, Finding.NOT_COMPARED)) for pk in pks}


def found(*wanted: str) -> Q:
    """The cases of which `findings` says one of these."""
    own = Comparison.objects.filter(request=OuterRef("pk"))
    if Finding.NOT_COMPARED in wanted:
        return ~Q(Exists(own.filter(finding__in=_trusted() - set(wanted))))
    return Q(Exists(own.filter(finding__in=_trusted() & set(wanted))))


def _trusted() -> set[str]:
    """While some names are not in the index, nobody can say that there is no conflict."""
    doubtful = {Finding.NONE, Finding.NO_NAMES} if names.unindexed().exists() else set()
    return set(Finding.values) - {Finding.NOT_COMPARED, *doubtful}


def _pending() -> list[QuerySet[Case]]:
    """One query for both would use neither's index."""
    done = Comparison.objects.filter(request=OuterRef("pk")).exclude(finding=Finding.NOT_COMPARED)
    left = Case.objects.filter(~Exists(done)).order_by(*QUEUE_ORDER)
    return [left.filter(open=True), left.filter(state=Case.State.ACCEPTED, open=False)]


def due() -> bool:
    """An import's own screening and indexing would outdate the results again."""
    importing = any(Backlog(stage, bulk=True).steps().exists() for stage in ("words", "names"))
    return not importing and any(cases.exists() for cases in _pending())


def take_turn(seconds: float, **among: Any) -> None:
    """Check the most urgent of those that need it, for about this long."""
    lines = (cases.filter(**among).values_list("pk", flat=True)[:_A_TURN] for cases in _pending())
    ends = time.monotonic() + seconds
    for pk in (pk for line in lines for pk in line):
        # Either request may be erased meanwhile, or another process may make the same check.
        with suppress(IntegrityError, Request.DoesNotExist):
            _compare(pk)
        if time.monotonic() >= ends:
            return


def catch_up(request_ids: Collection[int], **_: Any) -> None:
    """After the commit, so that it holds no lock and its failure loses nothing."""

    def compare_outdated() -> None:
        take_turn(SECONDS_AT_ONCE, pk__in=request_ids, set_aside=False)

    if len(request_ids) <= FEW:
        transaction.on_commit(compare_outdated, robust=True)


def _compare(pk: int) -> None:
    """What a change would look for is stored before anything is read, so none goes unnoticed."""
    with transaction.atomic():
        Comparison.objects.filter(request=pk).delete()
        row = Comparison.objects.filter(pk=Comparison.objects.create(request_id=pk).pk)
    _await_changes()
    check = conflicts.Check(Request.objects.prefetch_related("parties").get(pk=pk), afresh=True)
    keys = [(pk, side.value, key, name) for side, name in check.sought for key in index_keys(name)]
    with transaction.atomic():
        if not row.select_for_update():
            return
        SoughtKey.objects.filter(request=pk).delete()
        insert_rows(SoughtKey, ["request", "side", "key", "name"], keys)
    up_to = NameKey.objects.aggregate(last=Max("pk", default=0))["last"]
    _await_changes()
    if closest := max(check.closest, key=lambda match: match.likely, default=None):
        finding = Finding.LIKELY if closest.likely else Finding.POSSIBLE
    else:
        finding = Finding.NONE if check.clients or check.others else Finding.NO_NAMES
    row.update(
        finding=finding,
        other=closest and closest.other.pk,
        basis=check.basis,
        up_to=up_to,
        matched=sorted({*check.standing, *(hit.request_id for hit in check.namesakes)}),
    )


@transaction.atomic
def _await_changes() -> None:
    """One that has not yet committed may have looked before our rows were there."""
    lock_until_commit(names.CHANGING)
