"""Who is working on which request, and so which one a person should take next."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from triage.accounts.models import User
from triage.core.database import named_lock
from triage.desk.filters import SET_ASIDE, WAITING_FOR_CLIENT, QueueForm, flagged
from triage.desk.models import Case, Hold, Level
from triage.desk.models.cases import QUEUE_ORDER
from triage.intake.models import Request
from triage.nlp.urgency import DAYS_TO_SOON

# A page that is in use renews its hold several times within this.
HELD_FOR = timedelta(seconds=60)
LOOK_AHEAD = 200
# One that has been reviewed comes round again if it has become "now" since anyone saw it.
_UNSEEN = Q(now_since__isnull=False) & ~(
    Q(opened_at__gte=F("now_since")) | Q(reviewed_at__gte=F("now_since"))
)


def take(user: User, request_id: int, page: str = "") -> str:
    """Let go of any other request. Returns the mark by which the page renews or releases it."""
    until = timezone.now() + HELD_FOR
    hold = Hold(by=user, request_id=request_id, page=page or secrets.token_hex(8), until=until)
    changed = ["request", "page", "until"]
    with transaction.atomic():
        if Request.objects.lock([request_id]):
            Hold.objects.bulk_create(
                [hold], update_conflicts=True, update_fields=changed, unique_fields=["by"]
            )
    return hold.page


def renew(user: User, page: str) -> None:
    Hold.objects.filter(by=user, page=page).update(until=timezone.now() + HELD_FOR)


def release(user: User, page: str | None = None) -> None:
    """A page that is being left must not release the hold of the one that has replaced it."""
    Hold.objects.filter(by=user, **({} if page is None else {"page": page})).delete()


def colleagues(user: User, request_ids: Collection[int]) -> dict[int, str]:
    """The name of someone else who is working on each of these, where there is anyone."""
    held = Hold.objects.filter(request__in=request_ids, until__gt=timezone.now()).exclude(by=user)
    return {hold.request_id: str(hold.by) for hold in held.select_related("by")}


@dataclass
class Next:
    """`passed` says, in a sentence each, why more urgent requests were not chosen."""

    pk: int | None
    passed: list[str] = field(default_factory=list)


def ready_for(user: User) -> Q:
    """Those that "next" gives to this person, unless they have asked for others by a filter.

    A colleague's are left to them, and one that waits for the client or a later follow-up is left
    until then. Neither holds back one that is "now", and waiting holds back no flag or deadline.
    """
    today = timezone.localdate()
    near = Q(due__lte=today + timedelta(DAYS_TO_SOON))
    timely = Q(follow_up=None) | Q(follow_up__lte=today) | near | flagged()
    return Q(level=Level.NOW) | ((Q(owner=None) | Q(owner=user)) & timely)


def to_review(filters: QueueForm) -> QuerySet[Case]:
    among = filters.cases()
    if filters.scope != SET_ASIDE:
        among = among.filter(set_aside=False)
    asked = "owner" in filters.chosen or filters.scope == WAITING_FOR_CLIENT
    return among if asked else among.filter(ready_for(filters.user))


def take_next(among: QuerySet[Case], user: User, after: int, skipped: Mapping[int, str]) -> Next:
    """Hold the most urgent request to review that nobody else is working on, other than `after`.

    `skipped` holds the level at which the user skipped each, the earliest first. Unless that has
    since changed, they come round again only when nothing else is left.
    """
    with named_lock("next"):
        line = [case for case in _line(among) if case.pk != after]
        taken = colleagues(user, [case.pk for case in line])
        put_off = {case.pk for case in line if skipped.get(case.pk) == case.level}
        turn = {pk: place for place, pk in enumerate(skipped, 1) if pk in put_off}
        free = (case for case in line if case.pk not in taken)
        chosen = min(free, key=lambda case: turn.get(case.pk, 0), default=None)
        if chosen:
            take(user, chosen.pk)
    ahead = line[: line.index(chosen)] if chosen else line
    why = {case: f"{taken[case.pk]} is working on it" for case in ahead if case.pk in taken}
    if mine := [case for case in ahead if case.pk not in taken]:
        why[mine[0]] = "you skipped it" + (f", and {len(mine) - 1} more" if mine[1:] else "")
    if not (chosen and chosen.level == Level.NOW) and (outside := _outside(among, user, after)):
        why[outside] = "it is outside your search"
    named = Request.objects.only("reference").in_bulk([case.pk for case in why])
    passed = [
        f"Passed over {named[case.pk]} ({case.level}): {reason}."
        for case, reason in why.items()
        if case.pk in named
    ]
    return Next(chosen.pk if chosen else None, passed)


def _line(among: QuerySet[Case]) -> list[Case]:
    """One query for both would use neither's index."""
    unseen = Case.objects.filter(_UNSEEN).exclude(state=Case.State.WAITING).order_by("-now_since")
    pks = list(unseen.values_list("pk", flat=True)[:LOOK_AHEAD])
    among = among.only("level", "priority_key", "received_at")
    waiting = among.filter(state=Case.State.WAITING).order_by(*QUEUE_ORDER)[:LOOK_AHEAD]
    found = [*waiting, *among.filter(pk__in=pks).order_by()]
    return sorted(found, key=lambda case: (-case.priority_key, case.received_at, case.pk))


def _outside(among: QuerySet[Case], user: User, after: int) -> Case | None:
    """The first "now" request that the queue's filters leave out."""
    urgent = [
        case for case in _line(Case.objects.filter(set_aside=False)) if case.level == Level.NOW
    ]
    pks = [case.pk for case in urgent]
    covered = {
        after,
        *colleagues(user, pks),
        *among.filter(pk__in=pks).values_list("pk", flat=True),
    }
    return next((case for case in urgent if case.pk not in covered), None)
