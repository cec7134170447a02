"""Storing the flags, hints and deadlines that screening finds.

Screening leaves people's decisions as they are, and doing the same thing twice changes nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import filterfalse, starmap
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from triage.core.batches import batched
from triage.desk import names
from triage.desk.models import Case, Deadline, Event, Flag, Hint, Outcome, RunningLimit, TimeLimit
from triage.desk.placing import Grounds
from triage.intake.changes import Change, How
from triage.intake.differences import Move
from triage.intake.models import Request, Step
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.nlp import screening
from triage.nlp.deadlines import Deadline as Found
from triage.nlp.screening.flags import fewest
from triage.nlp.sentences import Span
from triage.nlp.urgency import DAYS_JUST_MISSED

SignT = TypeVar("SignT", Flag, Hint)
_EVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Findings(Grounds):
    """A locked case, with all that screening has found in its story."""

    hints: list[Hint] = field(default_factory=list)
    # The stretches of the story and of its translation that came later.
    changes: list[Change] = field(default_factory=list)

    def added_at(self, start: int, end: int, reworded: bool = True) -> datetime | None:
        later = (it for it in self.changes if reworded or it.how != How.REWORDED)
        return max((it.at for it in later if it.start < end and start < it.end), default=None)

    def recall(self) -> None:
        """Put a request that had left the desk back in the queue."""
        if self.case.state in Case.FINISHED:
            was_spam = self.case.outcome == Outcome.SPAM
            self.case.return_to_staff()
            if was_spam:  # Its names were left out of conflict checks.
                self.case.save()
                names.index([Request(pk=self.case.pk)])
            what = "Back in the queue, because of what was added to the story"
            Event.objects.create(request_id=self.case.pk, kind=Event.Kind.REOPENED, what=what)

    def add_wording(self, found: Collection[screening.Flag]) -> None:
        """Wording raises flags at once. What the model has already made a hint stays one."""
        weighed = self.stages.get("meaning") == Step.Status.DONE
        hinted, before = _signs(self.hints), len(self.flags)

        def is_hinted(sign: screening.Flag) -> bool:
            same = (it for it in hinted if it.kind == sign.kind)
            return any(weighed or (it.start < sign.end and sign.start < it.end) for it in same)

        self.add_flags([*_signs(self.flags), *filterfalse(is_hinted, found)])
        self.add_hints([*_signs(self.hints), *found])
        if len(self.flags) > before and not weighed:
            # Any earlier figure came from a reading that did not hold the new flag.
            self.case.imminence = None

    def take(self, assessment: screening.Assessment) -> None:
        """The model's flags become the flags. Others that nobody has touched become hints."""
        self.add_flags(assessment.flags)
        confident = {flag.kind for flag in assessment.flags}
        weak = [
            flag
            for flag in self.flags
            if flag.untouched and flag.kind not in confident and self.case.readable
        ]
        for flag in weak:
            self._delete(flag)
        self.add_hints([*assessment.hints, *_signs(weak)])
        # The model reads only the story, so it cannot weigh what the person has said since.
        if not any(flag.live and flag.from_answer for flag in self.flags):
            self.case.imminence = assessment.imminence

    def add_flags(self, found: Collection[screening.Flag]) -> None:
        """A flag takes over the words of its kind's hint."""
        kinds = {sign.kind for sign in found}
        outgrown = [hint for hint in self.hints if hint.kind in kinds]
        # Only a few quotes are kept, and the newest words must be among them.
        newest = sorted(
            found, key=lambda it: self.added_at(it.start, it.end) or _EVER, reverse=True
        )
        before = {flag.kind: flag for flag in self.flags}
        news = {it.kind for it in found if self._is_new_sign(it, before.get(it.kind))}
        self._add(Flag, self.flags, [*newest, *_signs(outgrown)])
        for hint in outgrown:
            self._delete(hint)
        for kind in news & before.keys():
            self._raise_again(before[kind])
        # History was never settled, so a flag would not bring it into the queue by itself.
        if news and not self.case.settled_at:
            self.recall()

    def _is_new_sign(self, sign: screening.Flag, flag: Flag | None) -> bool:
        """Its words came after the flag. A slip mended in a flag's own words tells nothing new."""
        is_quoted = flag and any(a < sign.end and sign.start < b for a, b in flag.spans)
        return any(
            it.start < sign.end
            and sign.start < it.end
            and it.at > (flag.raised_at if flag else _EVER)
            and not (it.how == How.REWORDED and is_quoted and flag and not flag.cleared)
            for it in self.changes
        )

    def _raise_again(self, flag: Flag) -> None:
        """What was decided about the earlier words does not answer for new ones."""
        if flag.acted_on:
            flag.raised_by_id = flag.cleared_by_id  # So that screening cannot make it a hint.
        flag.raised_at, flag.verdict, flag.cleared_by, flag.note = timezone.now(), "", None, ""
        flag.save()
        if self.case.overruled:
            self.case.overruled.pop(flag.kind, None)

    def add_hints(self, found: Iterable[screening.Flag]) -> None:
        flagged = {flag.kind for flag in self.flags}
        self._add(Hint, self.hints, [sign for sign in found if sign.kind not in flagged])

    def _add(self, model: type[SignT], rows: list[SignT], found: list[screening.Flag]) -> None:
        stored, spans = {row.kind: row for row in rows}, defaultdict(list)
        for sign in fewest([*found, *_signs(rows)]):
            spans[sign.kind].append([sign.start, sign.end])
        for kind, quoted in spans.items():
            if kind not in stored:
                rows.append(model.objects.create(request_id=self.case.pk, kind=kind, spans=quoted))
            elif stored[kind].spans != quoted:
                stored[kind].spans = quoted
                stored[kind].save(update_fields=["spans"])

    def _delete(self, row: Flag | Hint) -> None:
        if isinstance(row, Flag):
            self.flags.remove(row)
        else:
            self.hints.remove(row)
        row.delete()

    def set_running(self, undated: Mapping[int, Span]) -> None:
        """By the limit's id. One that staff have dated or dismissed is not asked again."""
        for row in [row for row in self.running if row.to_ask and row.limit_id not in undated]:
            self.running.remove(row)
            row.delete()
        # A limit may have been deleted since the rules were read.
        new = undated.keys() - {row.limit_id for row in self.running}
        for limit in TimeLimit.objects.filter(pk__in=new) if new else ():
            start, end = undated[limit.pk]
            row = RunningLimit(request_id=self.case.pk, limit=limit, start=start, end=end)
            row.save()
            self.running.append(row)
        for row in self.running:
            if row.limit_id in undated and self._is_news(
                row, *undated[row.limit_id], row.limit_id in new
            ):
                row.dismissed = False
                row.save()
                if row.to_ask:
                    self.recall()

    def _is_news(self, row: Deadline | RunningLimit, start: int, end: int, is_new: bool) -> bool:
        """Whether these words came after any that the row was read from. If so, it takes them.

        Words that were only corrected tell nothing new of a row that was there before.
        """
        at = self.added_at(start, end, reworded=is_new)
        if is_news := bool(at and at > (row.added_at or _EVER)):
            row.start, row.end, row.added_at = start, end, at
        return is_news

    def set_deadlines(self, found: Collection[Found], in_doubt: Callable[[Found], bool]) -> None:
        """Replace the unconfirmed ones. One that staff have dealt with is not offered again."""
        read = {(it.kind, it.date, it.limit): it for it in found}
        limits = {it.limit for it in found}
        decided = [row for row in self.deadlines if row.state != Deadline.State.UNCONFIRMED]
        stored = {(row.kind, row.found, row.limit): row for row in self.deadlines}
        for row in list(self.deadlines):
            if row not in decided and (row.kind, row.found, row.limit) not in read:
                self.deadlines.remove(row)
                row.delete()
        for (kind, day, limit), it in read.items():
            fields: dict[str, Any] = {"start": it.start, "end": it.end, "rule": it.rule}
            fields["unanchored"] = in_doubt(it)
            if same := stored.get((kind, day, limit)):
                if any(getattr(same, name) != value for name, value in fields.items()):
                    vars(same).update(fields)
                    same.save()
            # A decision outlasts a change of the limit's name.
            elif not any(
                (row.kind, row.found or row.date) == (kind, day) and row.limit not in limits - {""}
                for row in decided
            ):
                fields |= {"kind": kind, "date": day, "found": day, "limit": limit}
                same = Deadline.objects.create(request_id=self.case.pk, **fields)
                self.deadlines.append(same)
            if same and self._is_news(same, it.start, it.end, (kind, day, limit) not in stored):
                if same.state == Deadline.State.DISMISSED:
                    same.state = Deadline.State.UNCONFIRMED
                same.save()
                if (timezone.localdate() - same.date).days <= DAYS_JUST_MISSED:
                    self.recall()

    def move(self, move: Move) -> None:
        """Follow a change to the text. What people decided stays, if need be without its quotes."""
        signs: list[Flag | Hint] = [*self.flags, *self.hints]
        for sign in signs:
            sign.spans = [[*to] for to in starmap(move, sign.spans) if to]
            if sign.spans or (isinstance(sign, Flag) and not sign.untouched):
                sign.save(update_fields=["spans"])
            else:
                self._delete(sign)
        rows: list[Deadline | RunningLimit] = [*self.deadlines, *self.running]
        for row in rows:
            to = move(row.start, row.end)
            if not to and isinstance(row, Deadline) and row.state == Deadline.State.UNCONFIRMED:
                self.deadlines.remove(row)
                row.delete()
            else:
                row.start, row.end = to or (0, 0)
                row.save()
        moved = ((pk, move(start, end)) for pk, start, end in self.case.triggers or ())
        self.case.triggers = [[pk, *to] for pk, to in moved if to]


def _signs(rows: Iterable[Flag | Hint]) -> list[screening.Flag]:
    return [screening.Flag(row.kind, *span) for row in rows for span in row.spans]


@contextmanager
def locked(pks: Collection[int]) -> Iterator[dict[int, Findings]]:
    """Those of the requests that still exist. Each is put in its place in the queue at the end."""
    with transaction.atomic():
        held = Findings.of(list(Case.objects.select_for_update().filter(pk__in=pks).order_by("pk")))
        for hint in Hint.objects.filter(request__in=held):
            held[hint.request_id].hints.append(hint)
        yield held
        for findings in held.values():
            findings.place()
            findings.case.save(force_update=True)


def due_to_be_placed() -> QuerySet[Case]:
    return Case.objects.filter(place_on__lte=timezone.localdate())


def start_the_day() -> None:
    """Have each open case whose deadline has come nearer placed again."""
    for pks in batched(list(due_to_be_placed().values_list("pk", flat=True))):
        with transaction.atomic():
            due_to_be_placed().filter(pk__in=pks).update(place_on=None)
            fire(Trigger.NEW_DAY, pks)


def place_again(requests: Sequence[Request]) -> None:
    with locked([request.pk for request in requests]):
        pass
