"""Offering a request to a lawyer: whom to ask, telling them, and what becomes of the offer.

Every change locks the request's case, so an answer and a withdrawal cannot both succeed.
"""

import smtplib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Count, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Conflict, Refused
from triage.desk import cases, conflicts, names
from triage.desk.models import Case, Event, Matter, Outcome
from triage.intake import release
from triage.intake.drafts import Draft
from triage.intake.models import Release, Request

# A notice holds a matter's number, and nothing about the person or their problem.
SUBJECTS = {
    Matter.State.OFFERED.value: "A matter is waiting for your answer",
    Matter.State.WITHDRAWN.value: "A matter has been taken back",
}
State = Matter.State
_LATE_CONFLICT = "A likely conflict of interest came up after the offer."


@dataclass(frozen=True)
class Candidate:
    """`specialities` are those among the request's areas. `declined` means this very request."""

    id: int
    name: str
    firm: str
    specialities: list[str]
    spare: int
    declined: bool


def active() -> QuerySet[User]:
    return User.objects.filter(is_lawyer=True, is_active=True)


def recommend(request: Request, areas: Collection[Area]) -> list[Candidate]:
    """Every lawyer with room: those who cover most of the areas first, then the least busy."""
    load = dict(Matter.objects.live().values_list("lawyer").annotate(Count("pk")))
    refusals = request.matters.filter(state=Matter.State.DECLINED)
    declined = set(refusals.values_list("lawyer", flat=True))
    names, covered = {area.pk: area.name for area in areas}, defaultdict(list)
    links = Area.specialists.through.objects.filter(area__in=names)
    for lawyer, area in links.values_list("user", "area"):
        covered[lawyer].append(names[area])
    found = [
        Candidate(pk, name, firm, sorted(covered[pk]), capacity - load.get(pk, 0), pk in declined)
        for pk, name, firm, capacity in active().values_list("pk", "name", "firm", "capacity")
        if capacity > load.get(pk, 0)
    ]
    return sorted(found, key=lambda it: (it.declined, -len(it.specialities), -it.spare, it.name))


def notices_owed() -> QuerySet[Matter]:
    return Matter.objects.filter(to_tell=True).order_by("pk")


def send_notices() -> None:
    """A notice stays owed until the mail server has taken it, so a failure loses none."""
    try:
        with mail.get_connection() as connection:
            for matter in notices_owed().select_related("lawyer"):
                if matter.lawyer.is_active:
                    _send(matter, connection)
                notices_owed().filter(pk=matter.pk, state=matter.state).update(to_tell=False)
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise Refused(f"The mail server failed ({cause}). It will be tried again.") from None


def _send(matter: Matter, connection: BaseEmailBackend) -> None:
    url = settings.PUBLIC_URL and settings.PUBLIC_URL + reverse("desk:matters")
    body = render_to_string("desk/notice.txt", {"matter": matter, "url": url})
    subject = f"{SUBJECTS[matter.state]} (matter {matter.pk})"
    try:
        mail.EmailMessage(subject, body, to=[matter.lawyer.email], connection=connection).send()
    except (smtplib.SMTPRecipientsRefused, ValueError):
        what = f"The e-mail to {matter.lawyer} was refused. Tell them another way"
        Event.objects.create(request_id=matter.request_id, kind=Event.Kind.MAIL_REFUSED, what=what)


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
    held = active().select_for_update(no_key=True).filter(pk=lawyer.pk).first()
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


ANSWERS = {"accept": accept, "decline": decline, "finish": finish}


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
