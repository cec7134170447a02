"""Merging what a screen found with what is stored, leaving people's decisions as they are."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction

from triage.desk import cases
from triage.desk.models import Case, Deadline, Flag
from triage.intake import stages
from triage.nlp import screening
from triage.nlp.deadlines import Deadline as Found
from triage.nlp.screening.flags import fewest


@dataclass
class Findings:
    """A locked case, with all its flags and deadlines and the status of its screening by words."""

    case: Case
    words: str | None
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
def locked(pks: Collection[int]) -> Iterator[list[Findings]]:
    """Those of the requests that still exist. Each is put in its place in the queue at the end."""
    with transaction.atomic():
        rows = Case.objects.select_for_update().filter(pk__in=pks).order_by("pk")
        held = {case.pk: Findings(case, None) for case in rows}
        for pk, statuses in stages.statuses(held).items():
            held[pk].words = statuses.get("words")
        for flag in Flag.objects.filter(request__in=held):
            held[flag.request_id].flags.append(flag)
        for deadline in Deadline.objects.filter(request__in=held):
            held[deadline.request_id].deadlines.append(deadline)
        yield list(held.values())
        for findings in held.values():
            cases.place(findings.case, findings.flags, findings.deadlines, findings.words)
            findings.case.save(force_update=True)
