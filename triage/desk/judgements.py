"""What staff decide about a request's urgency: its flags and level, and that it is read.

Doing the same thing twice changes nothing.
"""

from django.utils import timezone

from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.desk import cases
from triage.desk.models import Event, Flag, Level, Verdict
from triage.desk.placing import Grounds
from triage.intake.models import Request

Kind = Event.Kind


def raise_flag(request: Request, by: User, kind: str, note: str = "") -> None:
    with cases.changing(request):
        flag = _flag(request, kind) or Flag(request=request, kind=kind, by_screening=False)
        if flag.pk and flag.live:
            Flag.objects.filter(pk=flag.pk, raised_by=None).update(raised_by=by)
            return
        flag.raised_at = timezone.now()
        _make_live(flag, by)
        cases.log(request, by, Kind.FLAG_RAISED, f"Raised the flag “{flag.label}”", note)


def act_on_flag(request: Request, by: User, kind: str, note: str) -> None:
    _judge(request, by, kind, Verdict.ACTED_ON, note)


def clear_flag(request: Request, by: User, kind: str, note: str = "") -> None:
    _judge(request, by, kind, Verdict.FALSE_ALARM, note)


def restore_flag(request: Request, by: User, kind: str) -> None:
    with cases.changing(request):
        if not (flag := request.flags.filter(kind=kind).first()):
            raise Refused("This request has no such flag.")
        if not flag.live:
            _make_live(flag, by)
            cases.log(request, by, Kind.FLAG_RESTORED, f"Restored the flag “{flag.label}”")


def _judge(request: Request, by: User, kind: str, verdict: Verdict, note: str) -> None:
    with cases.changing(request):
        if not (flag := _flag(request, kind)):
            raise Refused("This request has no such flag.")
        if flag.live:
            flag.verdict, flag.cleared_by, flag.note = verdict, by, note
            flag.save()
            done = Kind.FLAG_ACTED_ON if flag.acted_on else Kind.FLAG_CLEARED
            cases.log(request, by, done, f"Flag “{flag.label}”: {verdict.label.lower()}", note)
        elif flag.acted_on != (verdict == Verdict.ACTED_ON):
            said = f"{flag.cleared_by} has marked this flag “{flag.get_verdict_display().lower()}”"
            raise Conflict(f"Nothing was changed, as {said}. Undo that first.")
        elif note and note != flag.note:
            cases.add_note(request, by, note)


def _flag(request: Request, kind: str) -> Flag | None:
    """The flag of this kind, or an unsaved one in place of its hint.

    A flag can become a hint while someone has it in front of them.
    """
    if hint := request.hints.filter(kind=kind).first():
        hint.delete()
        return Flag(request=request, kind=kind, spans=hint.spans, by_screening=False)
    return request.flags.filter(kind=kind).first()


def _make_live(flag: Flag, by: User) -> None:
    flag.raised_by, flag.verdict, flag.cleared_by, flag.note = by, "", None, ""
    flag.save()


def set_level(request: Request, by: User, level: str, note: str = "") -> None:
    """An empty `level` hands it back to the software."""
    with cases.changing(request) as case:
        grounds = Grounds.of([case])[case.pk]
        if level == case.stated_level:
            if note:
                cases.add_note(request, by, note)
            return
        case.stated_level, case.overruled = level, grounds.reasons() if level else None
        what = f"Set the level to “{Level(level)}”" if level else "Left the level to the software"
        cases.log(request, by, Kind.LEVEL_SET, what, note)


def mark_read(request: Request, by: User) -> None:
    with cases.changing(request) as case:
        if not case.read_at:
            case.read_at = timezone.now()
            cases.log(request, by, Kind.MARKED_READ)


def mark_unread(request: Request, by: User) -> None:
    with cases.changing(request) as case:
        if case.read_at:
            case.read_at = None
            cases.log(request, by, Kind.MARKED_UNREAD)
