"""How a case follows a change to its story."""

from collections.abc import Collection

from triage.accounts.models import User
from triage.desk import cases, findings, screening, translations
from triage.desk.models import Case, Event, Evidence
from triage.intake.changes import Change, How
from triage.intake.differences import Move
from triage.intake.models import Party, Request


def hold(request_ids: Collection[int], **_: object) -> None:
    """Cases are always locked before their requests, or two writers could wait for each other."""
    locked = Case.objects.select_for_update().filter(pk__in=request_ids).order_by("pk")
    list(locked.values_list("pk"))


def follow(request: Request, move: Move, new: list[Change], by: User | None, **_: object) -> None:
    is_addition = bool(new) and all(it.how != How.REWORDED for it in new)
    cases.log(request, by, Event.Kind.STORY_CHANGED, "Added to the story" if is_addition else "")
    with findings.locked([request.pk]) as held:
        found = held[request.pk]
        found.move(move)
        screening.note_language(found.case, request)
        if any(it.how != How.REWORDED for it in new):
            found.case.heard_from_client()
        if any(it.how == How.TOLD for it in new):
            found.case.set_aside = False  # Staff have spoken to them, so it is no junk.
        if new:
            found.case.read_at = None
            if not found.case.readable:
                found.recall()
    Evidence.objects.filter(pk=request.pk).delete()
    translations.forget_summary(request)
    words = " ".join(request.text.split())
    named = Party.objects.filter(request=request, role=Party.Role.NAMED)
    named.filter(pk__in=[it.pk for it in named if it.name not in words]).delete()
