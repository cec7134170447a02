"""A simulated year of finished requests, so that the reports on the service have enough to go on.

They are written as bulk rows, and no model reads them. One gap is planted: see `wait`.
"""

import math
import random
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from reporting.service_fairness import PLANTED_IN_DEMO
from triage.accounts.models import Role, User
from triage.areas.models import Area
from triage.desk.models import Case, Level, Matter, Outcome, Referral, Review, Service
from triage.intake.models import Contact, Group, Release, Request, Step
from triage.service.demo.sign_in import person

REQUESTS = 900
STORY = "This request is simulated history, and has no story."
# Each with the share of requests that prefer it.
LANGUAGES = {"": 0.84, "vi": 0.06, "ar": 0.05, "zh": 0.05}
REASONS = {
    Outcome.ADVISED: 8,
    Outcome.NO_CAPACITY: 4,
    Outcome.NOT_ELIGIBLE: 3,
    Outcome.NO_CONTACT: 2,
}
RESULTS = ("advised", "advised", "drafted", "settled", "represented")


class Ending(NamedTuple):
    """It has a `lawyer`, who reports `result` and `minutes`, or a `service`, or is just closed."""

    outcome: str = ""
    service: Service | None = None
    lawyer: User | None = None
    result: str = ""
    minutes: int | None = None


class Simulation:
    """The demo's stories and its bulk rows fare by the same rules, so no other gap creeps in."""

    def __init__(self, lawyers: Sequence[User], services: Sequence[Service]) -> None:
        self.draw = random.Random(0)
        self.lawyers = {area: it for it in lawyers for area in it.specialities.all()}
        self.services = {area: it for it in services for area in it.areas.all()}

    def wait(self, groups: Collection[Group]) -> timedelta:
        """Until the first review. An outcome takes three times as long."""
        planted = any(group.name == PLANTED_IN_DEMO for group in groups)
        return timedelta(hours=self.draw.lognormvariate(math.log(9), 0.6) * (2 if planted else 1))

    def ending(self, areas: Sequence[Area]) -> Ending:
        draw = self.draw
        if any(area.exclusive for area in areas):
            return Ending(Outcome.NOT_LEGAL)
        lawyer = next(filter(None, map(self.lawyers.get, areas)), None)
        if lawyer and draw.random() < 0.55:
            minutes = 30 * draw.randint(2, 20) if draw.random() < 0.9 else None
            return Ending(Outcome.FINISHED, None, lawyer, draw.choice(RESULTS), minutes)
        service = next(filter(None, map(self.services.get, areas)), None)
        if service and draw.random() < 0.6:
            return Ending(service=service)
        return Ending(draw.choices([*REASONS], [*REASONS.values()])[0])

    def add_history(self) -> None:
        """Each takes its areas from one reviewed story, and its groups from another."""
        draw, now, staff = self.draw, timezone.now(), person(Role.INTAKE)
        reviews = Review.objects.prefetch_related("areas", "request__groups").order_by("pk")
        all_areas = [[*it.areas.all()] for it in reviews]
        all_groups = [[*it.request.groups.all()] for it in reviews]
        times = sorted(now - timedelta(days=draw.uniform(14, 360)) for _ in range(REQUESTS))
        requests = Request.objects.bulk_create(
            Request(
                reference=f"SIMULATED-{n:03}",
                source=Request.Source.DEMO,
                text=STORY,
                created_at=at,
                received=timezone.localdate(at),
            )
            for n, at in enumerate(times, 1)
        )
        rows: list[Any] = []
        chosen = []
        for request in requests:
            areas, groups = draw.choice(all_areas), draw.choice(all_groups)
            wait = self.wait(groups)
            chosen.append((Review(request=request, by=staff, number=1), areas))
            chosen[-1][0].at = request.created_at + wait
            rows += _journey(request, wait, self.ending(areas))
            rows += [Request.groups.through(request_id=request.pk, group=it) for it in groups]
            if language := draw.choices([*LANGUAGES], [*LANGUAGES.values()])[0]:
                rows.append(Contact(request=request, language=language))
        Review.objects.bulk_create(review for review, _ in chosen)
        link = Review.areas.through
        rows += [link(review_id=it.pk, area_id=area.pk) for it, areas in chosen for area in areas]
        models: list[Any] = [*dict.fromkeys(map(type, rows))]
        for model in models:
            model.objects.bulk_create(row for row in rows if type(row) is model)


def _journey(request: Request, wait: timedelta, end: Ending) -> list[Any]:
    reviewed, settled = request.created_at + wait, request.created_at + 3 * wait
    rows: list[Any] = [
        Step(request=request, stage="words", status=Step.Status.DONE, bulk=True, size=len(STORY)),
        Release(request=request, state=Release.State.RELEASED, text=STORY, released_at=reviewed),
        Case(
            request=request,
            received_at=request.created_at,
            state=Case.State.REFERRED if end.service else Case.State.CLOSED,
            outcome=end.outcome,
            open=False,
            blind=False,
            level=Level.ROUTINE,
            language="en",
            read_at=reviewed,
            reviewed_at=reviewed,
            settled_at=settled,
        ),
    ]
    if end.service:
        rows.append(Referral(request=request, service=end.service, at=settled))
    if end.lawyer:
        done = {"state": Matter.State.FINISHED, "outcome": end.result, "minutes": end.minutes}
        times = {"offered_at": settled, "changed_at": settled}
        rows.append(Matter(request=request, lawyer=end.lawyer, **done, **times))
    return rows
