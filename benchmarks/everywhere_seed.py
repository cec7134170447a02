"""A service of any size for `everywhere`: the demo, plus a simulated year of work.

The stories are Learned Hands posts, repeated. Four in ten are released and have three simulated
annotators. Six in ten have been reviewed and handed off, one is reviewed, and three are waiting.
"""

import math
import random
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from desk_seed import people_and_services, results
from desk_speed import import_rows
from service import write_rows

ANNOTATORS = 243
PREFIX = "SIM-"


def start_with_the_demo() -> None:
    from triage.core.progress import silent
    from triage.jobs.models import Job
    from triage.jobs.runs import run
    from triage.service.demo import filling

    filling.fill(silent)
    while job := Job.objects.filter(state="queued", queue="training").first():
        run(job.pk)


def write_files(folder: Path, posts: list[str], count: int) -> dict[str, Path]:
    from triage.areas.models import Area
    from triage.intake.models import Group

    draw, groups = random.Random(0), list(Group.objects.values_list("name", flat=True))
    areas = list(Area.objects.current().filter(exclusive=False).values_list("name", flat=True))
    rows = import_rows(posts, count)
    for row in rows:
        row |= {"id": f"{PREFIX}{row['id']}", "groups": "|".join(draw.sample(groups, 2))}
    released, raw = rows[: count * 4 // 10], rows[count * 4 // 10 :]

    def votes() -> Iterator[dict[str, Any]]:
        for row in released:
            usual = areas[len(row["text"]) % len(areas)]
            for annotator in draw.sample(range(ANNOTATORS), 3):
                yield {
                    "request_id": row["id"],
                    "annotator": f"Simulated annotator {annotator}",
                    "area": usual if draw.random() < 0.85 else draw.choice(areas),
                    "confidence": draw.randint(40, 100),
                }

    tables = {"released": released, "raw": raw, "votes": list(votes())}
    return {name: write_rows(folder / f"{name}.csv", table) for name, table in tables.items()}


def simulate_the_year() -> None:
    """Everything that workers and staff would have done with the imported requests."""
    from django.db import transaction

    from annotation import line, summary
    from triage.core.batches import batched
    from triage.intake.backlog import Backlog
    from triage.intake.models import Request

    draw = random.Random(0)
    people_and_services(draw)
    imported = Request.objects.filter(reference__startswith=PREFIX).order_by("pk")
    pks = list(imported.values_list("pk", flat=True))
    for number, batch in enumerate(batches := list(batched(pks, min(500, len(pks) // 40)))):
        with transaction.atomic():
            results(batch, draw)
            _arrivals(batch, timedelta(days=360 * (1 - number / len(batches))), draw)
            _work([pk for pk in batch if pk % 10 < 7], draw)
    for stage in "names", "search":
        Backlog(stage).take_turn(math.inf)
    line.ranking.refresh()
    summary.figures.refresh()


def _arrivals(pks: list[int], ago: timedelta, draw: random.Random) -> None:
    from django.db.models import F
    from django.utils import timezone

    from triage.desk.models import Case, Flag
    from triage.desk.models.cases import priority_key
    from triage.intake.models import Release, Request
    from triage.jobs.models import Job
    from triage.nlp.urgency import Signs, grade

    at = timezone.now() - ago
    Request.objects.filter(pk__in=pks).update(created_at=at)
    Case.objects.filter(pk__in=pks).update(received_at=at, digest=F("pk"))
    flagged = draw.sample(pks, len(pks) // 7)
    Flag.objects.bulk_create(
        Flag(request_id=pk, kind="violence", spans=[[0, 20]], raised_at=at) for pk in flagged
    )
    day = timezone.localdate(at)
    for some, signs in (pks, Signs()), (flagged, Signs(["violence"])):
        level, priority = grade(signs, day)
        Case.objects.filter(pk__in=some).update(
            level=level, priority_key=priority_key(priority, day)
        )
    unreleased = Request.objects.filter(pk__in=pks, release=None).values_list("pk", "text")
    Release.objects.bulk_create(Release(pk=pk, state="proposed", text=t) for pk, t in unreleased)
    routine = {"task": "simulated", "title": "Simulated", "queue": "background", "state": "done"}
    Job.objects.bulk_create(Job(ended_at=at, **routine) for _ in pks[::10])


def _work(pks: list[int], draw: random.Random) -> None:
    from django.db.models import F

    from triage.accounts.models import AuditEvent, User
    from triage.desk.models import Case, Event, Matter, Review, Service
    from triage.learning.serving import active_version

    staff, version = User.objects.filter(is_intake=True).first(), active_version()
    reviews, chosen = [], [draw.choice(version.area_ids) for _ in pks]
    for pk, area in zip(pks, chosen, strict=True):
        kept = draw.random() < 0.85
        suggested = {area if kept else draw.choice(version.area_ids): 0.9}
        counts = {"kept": kept, "dropped": not kept, "added": not kept}
        shown = {"version": version, "suggested": suggested, "blind": draw.random() < 0.1}
        reviews.append(Review(request_id=pk, number=1, by=staff, **shown, **counts))
    links = Review.areas.through
    stored = zip(Review.objects.bulk_create(reviews), chosen, strict=True)
    links.objects.bulk_create(links(review=review, area_id=area) for review, area in stored)
    Event.objects.bulk_create(
        Event(request_id=pk, by=staff, kind="reviewed", what="Chose an area") for pk in pks
    )
    AuditEvent.objects.bulk_create(
        AuditEvent(user=staff, action=action, detail="Simulated", request_id=pk, request_count=1)
        for pk in pks
        for action in ("viewed", "changed")
    )

    def later() -> Any:
        return F("received_at") + timedelta(hours=draw.uniform(1, 90))

    Case.objects.filter(pk__in=pks).update(state="hand_off", blind=False, reviewed_at=later())
    ends = [
        {"state": "closed", "outcome": "finished"},
        {"state": "closed", "outcome": "advised"},
        {"state": "referred", "service": draw.choice(list(Service.objects.all()))},
    ]
    for number, end in enumerate(ends):
        some = [pk for pk in pks if pk % 10 // 2 == number]
        Case.objects.filter(pk__in=some).update(open=False, settled_at=later(), **end)
    lawyers = list(User.objects.filter(is_lawyer=True))
    Matter.objects.bulk_create(
        Matter(request_id=pk, lawyer=draw.choice(lawyers), state="finished")
        for pk in pks
        if pk % 10 < 2
    )


def settle_down() -> None:
    """What PostgreSQL does by itself within minutes of so many writes."""
    from django.db import connection

    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
