"""Offering a request to a lawyer: whom to ask, and what becomes of the offer.

Every change locks the request's case, so an answer and a withdrawal cannot both succeed.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Conflict, Refused
from triage.desk import briefs, cases, conflicts, expiry, hand_off, names, notices, precautions
from triage.desk.hours import in_words
from triage.desk.models import Case, Event, Matter, Outcome
from triage.intake import release
from triage.intake.drafts import Draft
from triage.intake.models import Release, Request
from triage.web.staleness import Facts, require_unchanged

State, Kind = Matter.State, Event.Kind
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
    refusals = request.matters.filter(state=State.DECLINED)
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


def release_proposal(request: Request, by: User, revision: int) -> None:
    """Release the proposed text just as it stands. Any change to it is made on its own page."""
    row = Release.objects.filter(pk=request.pk).exclude(state=Release.State.FLAGGED).first()
    if not (row and row.text):
        raise Conflict("There is no proposed text to release. De-identify the story first.")
    release.save(request, Draft.of(request, row), revision=revision, by=by, release=True)


def offer(
    request: Request, by: User, lawyer: User, message: str = "", hours: int | None = None
) -> Matter:
    """The lawyer has `hours` to answer, or less if a deadline comes first."""
    names.complete_index()  # A large import takes a while, so not with the case locked.
    with cases.changing(request) as case:
        _expire_if_lapsed(case)
        if same := request.matters.live().filter(lawyer=lawyer).first():
            _add_message(same, by, message)
            return same
        if case.state == Case.State.WAITING:
            raise Refused("Choose its areas of law first.")
        case.move(Case.State.OFFERED)
        if conflicts.any_stand(request):
            raise Conflict("There may be a conflict of interest. Someone must clear it first.")
        if briefs.released_text(request.pk) is None:
            raise Refused("Release its de-identified text first: that is what the lawyer reads.")
        _check_room(lawyer)
        cases.log(request, by, Kind.OFFERED, f"Offered to {lawyer}", message)
        expires_at = expiry.of_offer(request.pk, hours or expiry.DEFAULT_HOURS[case.level])
        return request.matters.create(
            lawyer=lawyer, message=message, expires_at=expires_at, **notices.owed()
        )


def _check_room(lawyer: User) -> None:
    # The lock stops two requests from each taking the last place.
    held = active().select_for_update(no_key=True).filter(pk=lawyer.pk).first()
    if held is None:
        raise Refused(f"{lawyer} is not a lawyer who can sign in.")
    if held.matters.live().count() >= held.capacity:
        raise Conflict(f"{lawyer} has no room for another matter.")


def tell_lawyer(request: Request, by: User, message: str) -> None:
    """Add to the message from staff. A lawyer who has accepted is warned of it as a change."""
    with cases.changing(request):
        if not (matter := request.matters.live().first()):
            raise Conflict("No lawyer has this request.")
        _add_message(matter, by, message)


def _add_message(matter: Matter, by: User, message: str) -> None:
    if message and not f"\n\n{matter.message}".endswith(f"\n\n{message}"):
        matter.message = f"{matter.message}\n\n{message}".strip()
        matter.save(update_fields=["message"])
        cases.log(matter.request, by, Kind.NOTE, f"Wrote to {matter.lawyer}", message)


def withdraw(request: Request, by: User | None, note: str = "") -> None:
    """Take a request back from its lawyer, whether or not they have accepted it."""
    with cases.changing(request) as case:
        _expire_if_lapsed(case)
        if matter := request.matters.held().first():
            _take_back(matter, case, by, Kind.TAKEN_BACK, note)
        elif not case.with_staff:
            raise Conflict("No lawyer has this request.")
        elif by and note:
            cases.add_note(request, by, note)


def _take_back(matter: Matter, case: Case, by: User | None, kind: Event.Kind, note: str) -> None:
    _return(matter, case, State.WITHDRAWN)
    cases.log(matter.request, by, kind, f"Taken back from {matter.lawyer}", note)


def expire_offers() -> None:
    for pk, sooner in expiry.overtaken().items():
        longer = Matter.objects.filter(pk=pk, state=State.OFFERED, expires_at__gt=sooner)
        longer.update(expires_at=sooner, **notices.owed())
    for matter in Matter.objects.lapsed().select_related("request"):
        with suppress(Conflict), cases.changing(matter.request) as case:
            _expire_if_lapsed(case)


def _expire_if_lapsed(case: Case) -> None:
    if matter := Matter.objects.lapsed().filter(request=case.pk).first():
        _return(matter, case, State.EXPIRED)
        what = f"The offer to {matter.lawyer} expired unanswered"
        cases.log(matter.request, None, Kind.OFFER_EXPIRED, what)


def _return(matter: Matter, case: Case, state: str) -> None:
    _move(matter, state)
    case.return_to_staff()
    if state != State.WITHDRAWN:
        # No member of staff is looking at it, so one that is "now" alerts whoever is on duty again.
        case.now_since = None


def _move(matter: Matter, state: str) -> None:
    matter.state, matter.changed_at = state, timezone.now()
    matter.to_tell = bool(settings.EMAIL_HOST) and state in (State.WITHDRAWN, State.EXPIRED)
    matter.tell_after = None
    matter.save()


@contextmanager
def _answering(
    matter: Matter, seen: str, facts: Callable[[Matter], Facts], *allowed: str
) -> Iterator[Case]:
    """Lock the case. Refuse unless the matter is as the lawyer saw it, in an allowed state."""
    with cases.changing(matter.request) as case:
        matter.refresh_from_db()
        matter.request = Request.objects.get(pk=case.pk)
        require_unchanged(seen, facts(matter))
        if matter.standing not in allowed:
            raise Conflict(f"Nothing was changed, as this matter is {matter.standing}.")
        yield case


def ask_for_names(matter: Matter, seen: str = "") -> None:
    """From now on the brief holds the parties' names, for the firm's own conflict check."""
    with _answering(matter, seen, briefs.standing, State.OFFERED, State.ACCEPTED):
        if not matter.names_seen_at:
            matter.names_seen_at = timezone.now()
            matter.save(update_fields=["names_seen_at"])
            cases.log(matter.request, matter.lawyer, Kind.NAMES_DISCLOSED)


def accept(matter: Matter, note: str = "", seen: str = "") -> None:
    """A conflict that has come to light since the offer sends the request back to staff."""
    names.complete_index()
    with _answering(matter, seen, briefs.facts, State.OFFERED, State.ACCEPTED) as case:
        if matter.state == State.ACCEPTED:
            _keep_note(matter, note)
            return
        if briefs.released_text(case.pk) is None:
            raise Conflict("Staff are correcting this brief. Try again once it is back.")
        if not conflicts.any_stand(matter.request):
            precautions.mark_read(matter)
            _move(matter, State.ACCEPTED)
            case.move(Case.State.ACCEPTED)
            cases.log(matter.request, matter.lawyer, Kind.ACCEPTED, note=note)
            hand_off.begin(matter)
            return
        _keep_note(matter, note)
        _take_back(matter, case, None, Kind.TAKEN_BACK_FOR_CONFLICT, _LATE_CONFLICT)
    raise Conflict("Staff need to check this request again, so it has gone back to them.")


def acknowledge(matter: Matter, seen: str = "") -> None:
    """The lawyer has read what has changed in the precautions."""
    with _answering(matter, seen, briefs.facts, State.ACCEPTED):
        if precautions.unread(matter):
            precautions.mark_read(matter)
            matter.to_tell = False
            matter.save()
            read = "Confirmed reading a change to the safety details"
            audit.record(matter.lawyer, audit.Action.CHANGED, read, [matter.request_id])


def decline(matter: Matter, note: str = "", minutes: int | None = None, seen: str = "") -> None:
    """Turn down an offer or hand back a matter. Either way the request is in the queue again."""
    allowed = State.OFFERED, State.ACCEPTED, State.DECLINED
    with _answering(matter, seen, briefs.standing, *allowed) as case:
        if matter.state == State.DECLINED:
            _require_repeat(matter, note, "", minutes)
            return
        kind = Kind.DECLINED if matter.state == State.OFFERED else Kind.HANDED_BACK
        matter.minutes = minutes
        _return(matter, case, State.DECLINED)
        cases.log(matter.request, matter.lawyer, kind, _ending(kind, matter), note)


def finish(
    matter: Matter, note: str = "", outcome: str = "", minutes: int | None = None, seen: str = ""
) -> None:
    if outcome == Matter.Result.OTHER and not note:
        raise Refused("Say in the note what the outcome was.")
    with _answering(matter, seen, briefs.standing, State.ACCEPTED, State.FINISHED) as case:
        if matter.state == State.FINISHED:
            _require_repeat(matter, note, outcome, minutes)
            return
        matter.outcome, matter.minutes = outcome, minutes
        _move(matter, State.FINISHED)
        case.move(Case.State.CLOSED, Outcome.FINISHED)
        cases.log(
            matter.request, matter.lawyer, Kind.FINISHED, _ending(Kind.FINISHED, matter), note
        )


ANSWERS: dict[str, Callable[..., None]] = {
    "ask-for-names": ask_for_names,
    "accept": accept,
    "acknowledge": acknowledge,
    "decline": decline,
    "finish": finish,
}


def _ending(kind: Event.Kind, matter: Matter) -> str:
    time = matter.minutes is not None and in_words(matter.minutes)
    details = ", ".join(it for it in (matter.get_outcome_display().lower(), time) if it)
    return f"{kind.label}: {details}" if details else kind.label


def _is_new(matter: Matter, note: str) -> bool:
    return bool(note) and not matter.request.events.filter(by=matter.lawyer, note=note).exists()


def _keep_note(matter: Matter, note: str) -> None:
    if _is_new(matter, note):
        cases.log(matter.request, matter.lawyer, Kind.NOTE, note=note)


def _require_repeat(matter: Matter, note: str, outcome: str, minutes: int | None) -> None:
    """Ending a matter twice is harmless, but anything new in the second must not seem saved."""
    differs = outcome not in ("", matter.outcome) or minutes not in (None, matter.minutes)
    if differs or _is_new(matter, note):
        raise Conflict(f"Nothing was changed, as this matter is already {matter.state}.")


def take_back_if_gone(person: User, **_: Any) -> None:
    """A lawyer who leaves must not take requests out of sight."""
    if not (person.is_active and person.is_lawyer):
        for matter in person.matters.held():
            withdraw(matter.request, None, "They can no longer sign in as a lawyer.")
