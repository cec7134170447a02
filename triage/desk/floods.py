"""Requests that came in a flood wait beside the queue. Which of them come in by themselves?

Anyone can type "kill myself" a thousand times, so a sign of danger alone cannot open the door.
Those that stay outside keep their flags and level, and the first page and alerts count them.
"""

import re
from collections.abc import Collection
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Left
from django.utils import timezone

from triage.desk.models import Case, Event, Flag, Level
from triage.intake.models import Request, Step

# How many may be in the queue that read alike, and that came in by themselves for one danger.
MOST_ALIKE, MOST_OF_A_KIND = 3, 10
# One that staff have dealt with keeps its place for this long, or the next would take it at once.
LATELY = timedelta(hours=1)
# The share of two openings' words that both have.
ALIKE = 0.75
_OPENING, _MOST_COMPARED = 500, 300
_WORD = re.compile(r"\b[^\W\d]+\b")


def place(case: Case, flags: Collection[Flag]) -> None:
    """End `set_aside` once staff take the request up, or if it is pressing and there is room."""
    live = [flag for flag in flags if flag.live]
    by_staff = case.owner_id or case.follow_up or case.stated_level
    if case.state != Case.State.WAITING or by_staff or any(flag.raised_by_id for flag in live):
        case.set_aside = False
    elif (live or case.level == Level.NOW) and _has_room(case, {flag.kind for flag in live}):
        case.set_aside, case.surfaced_at, case.now_since = False, timezone.now(), None
        # Neither its reading nor its alert may wait behind the rest of the flood.
        Step.objects.filter(request=case.pk).update(bulk=False)


def _has_room(case: Case, kinds: set[str]) -> bool:
    since = timezone.now() - LATELY
    surfaced = Case.objects.filter(surfaced_at__isnull=False).order_by("-surfaced_at")
    surfaced = surfaced.filter(Q(state=Case.State.WAITING) | Q(surfaced_at__gt=since))
    admitted = list(surfaced.values_list("pk", flat=True)[:_MOST_COMPARED])
    # The start of a flood was within the limit, and so went straight into the queue.
    start = Case.objects.filter(open=True, set_aside=False, received_at__gt=since)
    start = start.filter(request__source=Request.Source.PUBLIC).order_by("-received_at")
    copies = _alike(case.pk, {*admitted, *start.values_list("pk", flat=True)[:_MOST_COMPARED]})
    if len(copies) >= MOST_ALIKE:
        _set_aside_unseen(copies[MOST_ALIKE:])
        return False
    taken = list(Flag.objects.filter(request__in=admitted).values_list("request", "kind"))
    if not kinds:
        return len(set(admitted) - {pk for pk, _ in taken}) < MOST_OF_A_KIND
    return any(sum(kind == other for _, other in taken) < MOST_OF_A_KIND for kind in kinds)


def _alike(pk: int, others: Collection[int]) -> list[int]:
    """The earliest first. Words with digits are passed over, since scripts number their posts."""
    openings = Request.objects.filter(pk__in=[pk, *others]).values_list(
        "pk", Left("text", _OPENING)
    )
    words = {key: set(_WORD.findall(text.casefold())) for key, text in openings}
    own = words.pop(pk)
    return sorted(key for key, its in words.items() if len(own & its) >= ALIKE * len(own | its))


def _set_aside_unseen(pks: Collection[int]) -> None:
    unseen = Case.objects.filter(pk__in=pks, open=True, opened_at=None, surfaced_at=None)
    untouched = unseen.filter(~Exists(Event.objects.filter(request=OuterRef("pk"))))
    if free := list(untouched.select_for_update(skip_locked=True).values_list("pk", flat=True)):
        Case.objects.filter(pk__in=free).update(set_aside=True)
