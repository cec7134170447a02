"""Referring a request to other services, and the guidance that goes with it. Nothing is sent.

Doing the same thing twice changes nothing.
"""

from dataclasses import dataclass

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases
from triage.desk.models import Case, Event, Service, Verdict
from triage.guidance.models import Entry
from triage.intake.models import PublicForm, Request

State, Kind = Case.State, Event.Kind
REFERABLE = (*Case.OPEN, State.ACCEPTED, State.REFERRED)


def refer(
    request: Request, by: User, service: Service, note: str = "", keep_open: bool = False
) -> None:
    """Record a referral, which ends the request unless staff `keep_open` for other problems."""
    with cases.changing(request) as case:
        case.require(*REFERABLE)
        if not request.referrals.get_or_create(service=service)[1]:
            _again(case, request, by, note, keep_open)
            return
        if not keep_open and case.state != State.REFERRED:
            _end(case, request, by, note)
        still = "" if case.state == State.REFERRED else ", and kept it open"
        cases.log(request, by, Kind.REFERRED, f"Referred to {service}{still}", note)


def finish(request: Request, by: User, note: str = "") -> None:
    """End a request with the referrals that it has."""
    with cases.changing(request) as case:
        if not request.referrals.exists():
            raise Refused("It has not been referred anywhere. Choose a service.")
        _again(case, request, by, note, keep_open=False)


def _again(case: Case, request: Request, by: User, note: str, keep_open: bool) -> None:
    if not keep_open and case.state != State.REFERRED:
        _end(case, request, by, note)
        cases.log(request, by, Kind.REFERRED, "Finished with the referrals made", note)
    elif note:
        cases.add_note(request, by, note)


def _end(case: Case, request: Request, by: User, note: str) -> None:
    case.move(State.REFERRED)
    cases.require_account(request, by, note)


def take_back(request: Request, by: User, service: Service, note: str = "") -> None:
    """A request that ended in referrals returns to the queue, as a problem is now unplaced."""
    with cases.changing(request) as case:
        if request.referrals.filter(service=service).delete()[0]:
            if case.state == State.REFERRED:
                case.return_to_staff()
            cases.log(
                request, by, Kind.REFERRAL_UNDONE, f"Took back the referral to {service}", note
            )
        elif note:
            cases.add_note(request, by, note)


@dataclass(frozen=True)
class Sheet:
    """What the person is given. `retired` names what is left off it, being no longer current."""

    ours: PublicForm
    helplines: list[tuple[str, list[str]]]
    services: list[Service]
    entries: list[Entry]
    retired: list[Service | Entry]

    @classmethod
    def of(cls, request: Request) -> "Sheet":
        """It has the crisis contacts for any flag that is not a false alarm."""
        ours = PublicForm.load()
        flagged = request.flags.exclude(verdict=Verdict.FALSE_ALARM).exists()
        services = [it.service for it in request.referrals.select_related("service")]
        entries = list(Entry.objects.filter(attachments__request=request).order_by("attachments"))
        return cls(
            ours,
            ours.helplines if flagged else [],
            [it for it in services if not it.retired],
            [it for it in entries if not it.retired],
            [*(it for it in services if it.retired), *(it for it in entries if it.retired)],
        )

    def __bool__(self) -> bool:
        return bool(self.helplines or self.services or self.entries)


def attach(request: Request, by: User, entry: Entry) -> None:
    if entry.retired:
        raise Refused("That guidance is no longer offered.")
    with cases.changing(request):
        if request.attachments.get_or_create(entry=entry)[1]:
            cases.log(request, by, Kind.GUIDANCE_ATTACHED, f"Attached guidance: {entry}")


def detach(request: Request, by: User, entry: Entry) -> None:
    with cases.changing(request):
        if request.attachments.filter(entry=entry).delete()[0]:
            cases.log(request, by, Kind.GUIDANCE_DETACHED, f"Took guidance off: {entry}")
