"""Everything that staff see about one request, on its page and through the API alike."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.desk import conflicts, directory, evidence, matters, names, related, reviews
from triage.desk.conflicts import Match
from triage.desk.eligibility import Assessment, Rules
from triage.desk.models import Case, Deadline, Flag, Matter, Referral, Unread
from triage.desk.questions import display
from triage.desk.questions.areas import Order
from triage.desk.questions.question import Question
from triage.desk.related import Duplicate, Similar
from triage.desk.stored import Stored
from triage.guidance import readings
from triage.intake import stages
from triage.intake.languages import redaction_warning
from triage.intake.models import Party, Release, Request, Step
from triage.intake.stages import Trigger
from triage.intake.triggers import fire


def fetch(**lookup: Any) -> Request:
    """The request, or a 404."""
    related = ("case__owner", "contact", "eligibility__by", "suggestion__version", "evidence")
    large = (f"suggestion__version__{name}" for name in ("record", "data", "libraries", "gate"))
    requests = Request.objects.select_related(*related).defer(*large)
    return get_object_or_404(requests.prefetch_related("parties"), **lookup)


@dataclass(frozen=True)
class TimelineEntry:
    at: datetime
    by: str | None
    what: str
    note: str = ""


class Dossier(Stored):
    def note_seen(self, by: User, detail: str, by_hand: bool = True) -> None:
        """Record the reading, with the other requests that it shows, and ask for what it lacks.

        A program, or a page that fetches late results by itself, may have nobody in front of it.
        """
        shown: list[Any] = [*self.conflicts, *self.duplicates, *self.similar]
        with transaction.atomic():
            audit.record(by, audit.Action.VIEWED, detail, [self.request.pk])
            if others := sorted({it.other.pk for it in shown}):
                audit.record(by, audit.Action.VIEWED, "Seen beside another request", others)
            if by_hand:
                Case.objects.filter(pk=self.case.pk).update(opened_at=timezone.now())
            fire(Trigger.OPENED, [self.request.pk])

    @cached_property
    def stages(self) -> dict[str, str]:
        return stages.statuses([self.request.pk])[self.request.pk]

    @property
    def unscreened(self) -> Unread | None:
        return self.case.unscreened(self.stages)

    @property
    def flags(self) -> list[Flag]:
        return [flag for flag in self._flags if flag.live]

    @property
    def judged_flags(self) -> list[Flag]:
        return [flag for flag in self._flags if not flag.live]

    @cached_property
    def _deadlines(self) -> list[Deadline]:
        return list(self.request.deadlines.all())

    @property
    def deadlines(self) -> list[Deadline]:
        return [it for it in self._deadlines if it.state != Deadline.State.DISMISSED]

    @property
    def dismissed_deadlines(self) -> list[Deadline]:
        return [it for it in self._deadlines if it.state == Deadline.State.DISMISSED]

    @property
    def unanchored(self) -> bool:
        return not self.request.received and any(deadline.in_doubt for deadline in self.deadlines)

    @cached_property
    def answers(self) -> list[display.ShownAnswer]:
        return display.answers_of(self)

    @cached_property
    def to_ask(self) -> list[Question]:
        return display.questions_for(self)

    @cached_property
    def area_order(self) -> Order | None:
        return display.area_order(self)

    @property
    def redaction_warning(self) -> str:
        return redaction_warning(self.request.language)

    @cached_property
    def support(self) -> dict[int, evidence.Support]:
        if self.case.blind or self.stages.get("evidence") != Step.Status.DONE:
            return {}
        found = evidence.support(self.request) if hasattr(self.request, "evidence") else {}
        if self.unscreened:
            for pk in Area.objects.filter(exclusive=True).values_list("pk", flat=True):
                found.pop(pk, None)
        return found

    @cached_property
    def similar(self) -> list[Similar]:
        return [] if self.case.blind else related.decided_like(self.request)

    @cached_property
    def help(self) -> readings.Help:
        """Ranked guidance would give the area away, so a blind review has none."""
        found = readings.help_with(self.request, self.stages)
        return replace(found, guidance=[], has_library=False) if self.case.blind else found

    @cached_property
    def duplicates(self) -> list[Duplicate]:
        return related.duplicates(self.request, self.check.namesakes)

    @cached_property
    def check(self) -> conflicts.Check:
        return conflicts.Check(self.request)

    @property
    def conflicts(self) -> list[Match]:
        return self.check.closest

    @property
    def conflict_count(self) -> int:
        return len(self.check.standing)

    @cached_property
    def conflicts_complete(self) -> bool:
        """False while imported names are still being indexed. An offer waits for them."""
        return not names.unindexed().exists()

    @property
    def named(self) -> list[Party]:
        return [party for party in self.request.parties.all() if party.role == Party.Role.NAMED]

    @property
    def story_names_found(self) -> bool:
        return self.stages.get("parties") == Step.Status.DONE

    @cached_property
    def eligibility(self) -> Assessment:
        return Rules().assess(self.request)

    @cached_property
    def release(self) -> Release | None:
        return Release.objects.filter(pk=self.request.pk).first()

    @property
    def released(self) -> bool:
        return self.release is not None and self.release.state == Release.State.RELEASED

    @cached_property
    def lawyers(self) -> list[matters.Candidate]:
        handing_off = self.case.state == Case.State.HAND_OFF
        return matters.recommend(self.request, self.areas) if handing_off else []

    @cached_property
    def services(self) -> list[directory.Fit]:
        """Ranked by the areas decided, or else by those suggested, unless they are hidden."""
        suggestion = reviews.visible_suggestion(self.request)
        areas = self.areas if self.review else reviews.suggested(suggestion, bool(self.unscreened))
        return directory.ranked(self.request, areas, [it.service_id for it in self.referrals])

    @cached_property
    def referrals(self) -> list[Referral]:
        return list(self.request.referrals.select_related("service"))

    @cached_property
    def matter(self) -> Matter | None:
        if self.case.state not in (Case.State.OFFERED, Case.State.ACCEPTED):
            return None
        return self.request.matters.held().select_related("lawyer").first()

    @cached_property
    def events(self) -> list[Any]:
        """The earliest first."""
        columns = ("at", "by__name", "what", "note", "kind")
        return list(self.request.events.order_by("pk").values_list(*columns, named=True))

    @cached_property
    def timeline(self) -> list[TimelineEntry]:
        """Its history in plain words, the latest first."""
        request = self.request
        # These are not events, since they must go when the other request is erased.
        cleared = request.clearances.values_list("at", "by__name", "other__reference", "reason")
        came = (
            "Received" if request.received == timezone.localdate(request.created_at) else "Stored"
        )
        found = [
            TimelineEntry(request.created_at, None, f"{came}: {request.get_source_display()}"),
            *(TimelineEntry(*event[:4]) for event in self.events),
            *(
                TimelineEntry(at, by, f"Cleared a likely conflict with {id}", why)
                for at, by, id, why in cleared
            ),
        ]
        return sorted(found, key=lambda entry: entry.at)[::-1]
