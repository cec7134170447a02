"""A request's flags and deadlines: what screening adds, and what staff decide.

Screening leaves people's decisions as they are, and doing the same thing twice changes nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

from django.db import transaction
from django.utils import timezone

from triage.accounts.models import User
from triage.core.errors import Refused
from triage.desk import cases
from triage.desk.models import Case, Deadline, Event, Flag
from triage.intake import stages
from triage.intake.models import Request
from triage.nlp import screening
from triage.nlp.deadlines import Deadline as Found
from triage.nlp.screening import KINDS
from triage.nlp.screening.flags import fewest

Kind = Event.Kind
MOST_DEADLINES = 100


@dataclass
class Findings:
    """A locked case, with all its flags and deadlines and the status of its screening by words."""

    case: Case
    stages: dict[str, str]
    flags: list[Flag] = field(default_factory=list)
    deadlines: list[Deadline] = field(default_factory=list)

    def add_flags(self, found: Iterable[screening.Flag]) -> None:
        """Flags and their quotes are only ever added. A cleared flag is left alone."""
        stored = {flag.kind: flag for flag in self.flags}
        known = [screening.Flag(flag.kind, *span) for flag in self.flags for span in flag.spans]
        spans = defaultdict(list)
        for sign in fewest([*known, *found]):
            spans[sign.kind].append([sign.start, sign.end])
        for kind, quoted in spans.items():
            if kind not in stored:
                flag = Flag.objects.create(request_id=self.case.pk, kind=kind, spans=quoted)
                self.flags.append(flag)
            elif not stored[kind].cleared and stored[kind].spans != quoted:
                Flag.objects.filter(pk=stored[kind].pk).update(spans=quoted)

    def set_deadlines(self, found: Collection[Found]) -> None:
        """Replace the unconfirmed ones. One that staff have dealt with is not offered again."""
        read = {(it.kind, it.date) for it in found}
        for row in list(self.deadlines):
            if row.state == Deadline.State.UNCONFIRMED and (row.kind, row.found) not in read:
                self.deadlines.remove(row)
                row.delete()
        known = {(row.kind, row.found or row.date) for row in self.deadlines}
        self.deadlines += [
            Deadline.objects.create(request_id=self.case.pk, found=it.date, **vars(it))
            for it in found
            if (it.kind, it.date) not in known
        ]


@contextmanager
def locked(pks: Collection[int]) -> Iterator[dict[int, Findings]]:
    """Those of the requests that still exist. Each is put in its place in the queue at the end."""
    with transaction.atomic():
        rows = Case.objects.select_for_update().filter(pk__in=pks).order_by("pk")
        held = {case.pk: Findings(case, {}) for case in rows}
        for pk, statuses in stages.statuses(held).items():
            held[pk].stages = statuses
        for flag in Flag.objects.filter(request__in=held):
            held[flag.request_id].flags.append(flag)
        for deadline in Deadline.objects.filter(request__in=held):
            held[deadline.request_id].deadlines.append(deadline)
        yield held
        for findings in held.values():
            cases.place(findings.case, findings.flags, findings.deadlines, findings.stages)
            findings.case.save(force_update=True)


def raise_flag(request: Request, by: User, kind: str, note: str = "") -> None:
    with cases.changing(request):
        flag, new = request.flags.get_or_create(kind=kind)
        if new or flag.cleared:
            flag.cleared_by, flag.verdict, flag.raised_at = None, "", timezone.now()
            flag.save()
            cases.log(request, by, Kind.FLAG_RAISED, f"Raised the flag “{KINDS[kind]}”", note)


def clear_flag(request: Request, by: User, kind: str, note: str = "") -> None:
    with cases.changing(request):
        flags = request.flags.filter(kind=kind)
        if flags.filter(cleared_by=None).update(cleared_by=by, verdict="false_alarm"):
            cases.log(request, by, Kind.FLAG_CLEARED, f"Cleared the flag “{KINDS[kind]}”", note)
        elif not flags.exists():
            raise Refused("This request has no such flag.")


def add_deadline(request: Request, by: User, kind: str, date: date, note: str = "") -> None:
    with cases.changing(request):
        if request.deadlines.count() >= MOST_DEADLINES:
            raise Refused(f"A request can have {MOST_DEADLINES} deadlines.")
        fields = {"kind": kind, "date": date, "state": Deadline.State.CONFIRMED}
        if not request.deadlines.filter(**fields).exists():
            added = request.deadlines.create(**fields)
            cases.log(request, by, Kind.DEADLINE_ADDED, f"Added a deadline: {_named(added)}", note)


def confirm_deadline(request: Request, by: User, deadline: int, date: date | None = None) -> None:
    """With a `date`, this corrects it too."""
    with cases.changing(request):
        row = _deadline(request, deadline)
        was, state = row.date, row.state
        row.date, row.state = date or was, Deadline.State.CONFIRMED
        row.save()
        if row.date != was:
            what = f"Corrected a deadline from {_written(was)}: {_named(row)}"
            cases.log(request, by, Kind.DEADLINE_CORRECTED, what)
        elif row.state != state:
            cases.log(request, by, Kind.DEADLINE_CONFIRMED, f"Confirmed a deadline: {_named(row)}")


def dismiss_deadline(request: Request, by: User, deadline: int) -> None:
    with cases.changing(request):
        row = _deadline(request, deadline)
        if row.state != Deadline.State.DISMISSED:
            row.state = Deadline.State.DISMISSED
            row.save()
            cases.log(request, by, Kind.DEADLINE_DISMISSED, f"Dismissed a deadline: {_named(row)}")


def _deadline(request: Request, pk: int) -> Deadline:
    if row := request.deadlines.filter(pk=pk).first():
        return row
    raise Refused("This request has no such deadline. The time limits may have changed.")


def _named(deadline: Deadline) -> str:
    return f"{deadline.label.lower()}, {_written(deadline.date)}"


def _written(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
