"""Offering a request to a lawyer, and what becomes of the offer.

Every change locks the request's case, so an answer and a withdrawal cannot both succeed.
"""

from typing import Any

from django.conf import settings
from django.utils import timezone

from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import cases, conflicts, lawyers, names
from triage.desk.models import Case, Event, Matter, Outcome
from triage.intake import release
from triage.intake.drafts import Draft
from triage.intake.models import Release, Request

State = Matter.State
ANSWERS = ("accept", "decline", "finish")
_LATE_CONFLICT = "A likely conflict of interest came up after the offer."


def released_text(request_id: int) -> str | None:
    """What a lawyer may read. It needs release, but not consent to training."""
    released = Release.objects.filter(pk=request_id, state=Release.State.RELEASED)
    return released.values_list("text", flat=True).first()


def release_proposal(request: Request, by: User, revision: int) -> None:
    """Release the proposed text just as it stands. Any change to it is made on its own page."""
    row = Release.objects.filter(pk=request.pk).exclude(state=Release.State.FLAGGED).first()
    if not (row and row.text):
        raise Conflict("There is no proposed text to release. De-identify the story first.")
    release.save(request, Draft.of(request, row), revision=revision, by=by, release=True)


def offer(request: Request, by: User, lawyer: User) -> Matter:
    names.complete_index()  # A large import takes a while, so not with the case locked.
    with cases.changing(request) as case:
        if same := request.matters.live().filter(lawyer=lawyer).first():
            return same
        if case.state == Case.State.WAITING:
            raise Refused("Choose its areas of law first.")
        case.move(Case.State.OFFERED)
        if conflicts.any_stand(request):
            raise Conflict("There may be a conflict of interest. Someone must clear it first.")
        if released_text(request.pk) is None:
            raise Refused("Release its de-identified text first: that is what the lawyer reads.")
        _check_room(lawyer)
        cases.log(request, by, Event.Kind.OFFERED, f"Offered to {lawyer}")
        return request.matters.create(lawyer=lawyer, to_tell=bool(settings.EMAIL_HOST))


def _check_room(lawyer: User) -> None:
    # The lock stops two requests from each taking the last place.
    held = lawyers.active().select_for_update(no_key=True).filter(pk=lawyer.pk).first()
    if held is None:
        raise Refused(f"{lawyer} is not a lawyer who can sign in.")
    if held.matters.live().count() >= held.capacity:
        raise Conflict(f"{lawyer} has no room for another matter.")


def withdraw(request: Request, by: User | None, note: str = "") -> None:
    """Take a request back from its lawyer, whether or not they have accepted it."""
    with cases.changing(request) as case:
        if matter := request.matters.live().first():
            _take_back(matter, case, by, Event.Kind.TAKEN_BACK, note)
        elif not case.with_staff:
            raise Conflict("No lawyer has this request.")


def _take_back(matter: Matter, case: Case, by: User | None, kind: Event.Kind, note: str) -> None:
    matter.to_tell = bool(settings.EMAIL_HOST)
    _move(matter, State.WITHDRAWN)
    case.return_to_staff()
    cases.log(matter.request, by, kind, f"Taken back from {matter.lawyer}", note)


def answer(matter: Matter, choice: str, note: str = "") -> None:
    """Carry out one of `ANSWERS`, on behalf of the matter's lawyer."""
    if choice == "accept":
        accept(matter, note)
    elif choice == "decline":
        decline(matter, note)
    else:
        finish(matter, note)


def accept(matter: Matter, note: str = "") -> None:
    """A conflict that has come to light since the offer sends the request back to staff."""
    names.complete_index()
    with cases.changing(matter.request) as case:
        if not _is_to_become(matter, State.ACCEPTED, State.OFFERED):
            return
        if released_text(case.pk) is None:
            raise Conflict("Staff are correcting this brief. Try again once it is back.")
        if not conflicts.any_stand(matter.request):
            _move(matter, State.ACCEPTED)
            case.move(Case.State.ACCEPTED)
            cases.log(matter.request, matter.lawyer, Event.Kind.ACCEPTED, note=note)
            return
        _take_back(matter, case, None, Event.Kind.TAKEN_BACK_FOR_CONFLICT, _LATE_CONFLICT)
    raise Conflict("Staff need to check this request again, so it has gone back to them.")


def decline(matter: Matter, note: str = "") -> None:
    """Turn down an offer or hand back a matter. Either way the request is in the queue again."""
    with cases.changing(matter.request) as case:
        if _is_to_become(matter, State.DECLINED, State.OFFERED, State.ACCEPTED):
            kind = Event.Kind.DECLINED if matter.state == State.OFFERED else Event.Kind.HANDED_BACK
            _move(matter, State.DECLINED)
            case.return_to_staff()
            cases.log(matter.request, matter.lawyer, kind, note=note)


def finish(matter: Matter, note: str = "") -> None:
    with cases.changing(matter.request) as case:
        if _is_to_become(matter, State.FINISHED, State.ACCEPTED):
            _move(matter, State.FINISHED)
            case.move(Case.State.CLOSED, Outcome.FINISHED)
            cases.log(matter.request, matter.lawyer, Event.Kind.FINISHED, note=note)


def _is_to_become(matter: Matter, goal: str, *allowed: str) -> bool:
    matter.refresh_from_db(fields=["state"])
    if matter.state not in (goal, *allowed):
        raise Conflict(f"Nothing was changed, as this matter is {matter.state}.")
    matter.to_tell = False
    return matter.state != goal


def _move(matter: Matter, state: str) -> None:
    matter.state, matter.changed_at = state, timezone.now()
    matter.save()


def take_back_if_gone(person: User, **_: Any) -> None:
    """A lawyer who leaves must not take requests out of sight."""
    if not (person.is_active and person.is_lawyer):
        for matter in person.matters.live():
            withdraw(matter.request, None, "They can no longer sign in as a lawyer.")
