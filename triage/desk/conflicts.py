"""Likely conflicts of interest: someone in this request is on the other side in another.

They are looked up afresh each time, so a request that came later counts too. Only the decisions
to clear them are stored. Only the two name fields are compared, and not names within a story.
"""

from collections.abc import Collection
from dataclasses import dataclass

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases, names
from triage.desk.models import Clearance, Side
from triage.desk.related import Other, describe
from triage.intake.models import Request

SHOWN_AT_ONCE = 50


@dataclass(frozen=True)
class Match:
    """In the other request, the like name is on `side`."""

    other: Other
    side: Side

    @property
    def their_client(self) -> bool:
        return self.side == Side.CLIENT


def uncleared(request: Request) -> dict[int, Side]:
    """The other requests' ids, the closest match first, each with the side that matched."""
    found = [
        (-likeness, pk, side)
        for name, side in [
            (request.other_party, Side.CLIENT),
            (request.client_name, Side.OTHER_PARTY),
        ]
        for pk, likeness in names.holders(name, side).items()
        if pk != request.pk
    ]
    cleared = set(request.clearances.values_list("other", flat=True)) if found else set()
    sides: dict[int, Side] = {}
    for _, pk, side in sorted(found):
        if pk not in cleared:
            sides.setdefault(pk, side)
    return sides


def closest(sides: dict[int, Side]) -> list[Match]:
    return [Match(other, sides[other.pk]) for other in describe(list(sides)[:SHOWN_AT_ONCE])]


def any_stand(request: Request) -> bool:
    """The check that guards an assignment. It waits for every imported name to be indexed."""
    names.complete_index()
    return bool(uncleared(request))


def clear(request: Request, by: User, others: Collection[Request], reason: str) -> None:
    with cases.changing(request):
        standing = uncleared(request)
        cleared = set(request.clearances.values_list("other", flat=True))
        if any(other.pk not in standing and other.pk not in cleared for other in others):
            raise Refused("One of those requests is not a likely conflict with this one.")
        if new := {other.pk for other in others} - cleared:
            Clearance.objects.bulk_create(
                Clearance(request=request, other_id=pk, by=by, reason=reason) for pk in new
            )
            audit.record(by, audit.Action.CHANGED, audit.Kind.CONFLICT_CLEARED, [request.pk])
