"""Whether a case is in the queue, at what level, and where. `nlp.urgency` does the arithmetic."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Self

from django.utils import timezone

from triage.desk import floods
from triage.desk.models import Case, Deadline, Event, Flag, RunningLimit, Unread
from triage.desk.models.cases import priority_key
from triage.intake import stages
from triage.nlp.deadlines.limits import shortest
from triage.nlp.urgency import (
    DAYS_JUST_MISSED,
    LEVELS,
    NOW,
    ROUTINE,
    Grade,
    Signs,
    grade,
    most_pressing,
)


def grade_by_all(signs: Signs, days: Collection[date], today: date) -> Grade:
    """The highest that any deadline gives, so a distant one hides none that has passed."""
    grades = (grade(replace(signs, due=day), today) for day in {signs.due, *days})
    return max(grades, key=lambda it: it.priority)


@dataclass
class Grounds:
    """A case with what it is placed by: all its flags and deadlines, and its stages' statuses."""

    case: Case
    stages: dict[str, str] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    deadlines: list[Deadline] = field(default_factory=list)
    running: list[RunningLimit] = field(default_factory=list)

    @classmethod
    def of(cls, cases: Collection[Case]) -> dict[int, Self]:
        statuses = stages.statuses([case.pk for case in cases])
        found = {case.pk: cls(case, statuses[case.pk]) for case in cases}
        for flag in Flag.objects.filter(request__in=found):
            found[flag.request_id].flags.append(flag)
        for deadline in Deadline.objects.filter(request__in=found):
            found[deadline.request_id].deadlines.append(deadline)
        for running in RunningLimit.objects.filter(request__in=found).select_related("limit"):
            found[running.request_id].running.append(running)
        return found

    @property
    def days(self) -> list[date]:
        return [it.date for it in self.deadlines if it.state != Deadline.State.DISMISSED]

    @property
    def signs(self) -> Signs:
        received = timezone.localdate(self.case.received_at)
        acted_on = any(flag.acted_on for flag in self.flags)
        unanchored = any(it.in_doubt for it in self.deadlines)
        return Signs(
            flags=[flag.kind for flag in self.flags if flag.live],
            imminence=self.case.imminence,
            watch=bool(self.case.unread(self.stages)) or acted_on or unanchored,
            due=most_pressing(self.days, received, timezone.localdate()),
            received=received,
            running=shortest([it.limit.spec for it in self.running if it.to_ask], received),
        )

    def reasons(self) -> dict[str, str]:
        """The level that the story, each live flag and each deadline would give on its own."""
        signs, today = self.signs, timezone.localdate()
        story = Signs(imminence=signs.imminence)
        alone = {"story": story} | {kind: replace(story, flags=[kind]) for kind in signs.flags}
        alone |= {day.isoformat(): Signs(due=day, received=signs.received) for day in self.days}
        return {name: grade(sign, today).level for name, sign in alone.items()}

    def hidden_by(self, level: str, seen: Mapping[str, str]) -> bool:
        """Some reason is more urgent than this level, and than it was when it was `seen`."""
        return any(
            LEVELS.index(now) < min(LEVELS.index(level), LEVELS.index(seen.get(name, ROUTINE)))
            for name, now in self.reasons().items()
        )

    def _has_unread_change(self) -> bool:
        """Its story has changed since staff dealt with it, and the software cannot read that."""
        case = self.case
        if case.unread(self.stages) not in (Unread.LANGUAGE, Unread.FAILED):
            return False
        changes = Event.objects.filter(request=case.pk, kind=Event.Kind.STORY_CHANGED)
        # A lawyer accepts on the brief alone, so that answers for no earlier change.
        if case.settled_at and case.state != Case.State.ACCEPTED:
            changes = changes.filter(at__gt=case.settled_at)
        return changes.exists()

    def place(self) -> None:
        """Set whether and where the case stands in the queue. The caller saves it."""
        case, signs, today = self.case, self.signs, timezone.localdate()
        if case.stated_level and self.hidden_by(case.stated_level, case.overruled or {}):
            case.stated_level, case.overruled = "", None
            kind = Event.Kind.LEVEL_LAPSED
            Event.objects.create(request_id=case.pk, kind=kind, what=kind.label)
        stated = replace(signs, level=case.stated_level)
        case.level, priority = grade_by_all(stated, self.days, today)
        case.priority_key, case.due = priority_key(priority, signs.received), signs.due
        # A flag or a deadline that came after the hand-off is one that nobody has seen.
        came: list[datetime | None] = [flag.raised_at for flag in self.flags if flag.live]
        if case.state == Case.State.ACCEPTED:
            came += [it.added_at for it in self.deadlines if it.state == it.State.UNCONFIRMED]
            came += [it.added_at for it in self.running if it.to_ask]
        is_news = any(at and case.settled_at and at > case.settled_at for at in came)
        case.open = case.state in Case.OPEN or is_news or self._has_unread_change()
        if case.set_aside:
            floods.place(case, self.flags)
        is_now = case.open and case.level == NOW
        case.now_since = (case.now_since or timezone.now()) if is_now else None
        nearing = case.open and any((today - day).days <= DAYS_JUST_MISSED for day in self.days)
        case.place_on = today + timedelta(days=1) if nearing else None
