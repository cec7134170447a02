"""The queue, its filters, search and the review page, with 100,000 requests.

    python benchmarks/desk_at_scale.py [--requests N] [--open N] [--folder DIR] [--database URL]

The stories are the demo's model-written ones, joined in pairs, with names that Faker draws by how
common they are. The indexes of names and for search are real, and so are the conflict checks of
the requests reviewed. Flags, owners, suggestions and the other checks' results are random.
Each call opens a new HTTP connection. A `--folder` that is already filled is used as it is.
"""

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from desk_seed import SAMPLE, people_and_services, results
from everywhere_seed import settle_down
from faker import Faker
from service import Service, fetch, signed_in

STAFF, DAYS, SET_ASIDE = 8, 1000, 500
LANGUAGES = ["", "", "", "", "", "en", "en", "ar", "vi", "zh"]


def fill(count: int, still_open: int) -> None:
    from django.db import transaction
    from django.utils import timezone

    from triage.accounts.models import User
    from triage.areas.models import Area
    from triage.core.batches import batched
    from triage.intake.backlog import Backlog
    from triage.intake.models import Step
    from triage.learning.models import ModelVersion
    from triage.service import demo

    draw, fake = random.Random(0), Faker("en_AU")
    Faker.seed(0)
    lines = (Path(demo.__file__).parent / "stories.jsonl").read_text("utf-8").splitlines()
    stories = [json.loads(line)["text"] for line in lines]
    people_and_services(draw)
    staff = User.objects.bulk_create(
        User(email=f"staff{n}@example.org", name=fake.name(), is_intake=True, password="unused")
        for n in range(STAFF)
    )
    areas = list(Area.objects.values_list("pk", flat=True))
    ModelVersion.objects.create(trained_at=timezone.now(), area_ids=areas, active=True)
    for numbers in batched(range(count)):
        with transaction.atomic():
            ago = timedelta(days=DAYS * (1 - numbers[-1] / count))
            pks = _requests([" ".join(draw.sample(stories, 2)) for _ in numbers], ago, draw, fake)
            results(pks, draw)
            # The open ones are spread through the last third of the table, as they would be.
            late = numbers[0] >= count - 3 * still_open
            share = max(1 / 3, still_open / count) if late else 0
            _cases(pks, share, [it.pk for it in staff], areas, draw)
    for stage in "names", "search":
        Backlog(stage).take_turn(math.inf)
    Step.objects.exclude(status="done").update(status="done")
    _other_comparisons(draw)
    settle_down()


def _requests(texts: Sequence[str], ago: timedelta, draw: random.Random, fake: Faker) -> list[int]:
    from django.utils import timezone

    from triage.core.database import insert_rows
    from triage.desk.opening import open_cases
    from triage.intake.models import Contact, Request, Step

    at, others = timezone.now() - ago, [fake.name, fake.company, fake.name, str]
    stored = Request.objects.bulk_create(
        Request(
            source="public",
            text=text,
            created_at=at,
            received=timezone.localdate(at),
            client_name=fake.name(),
            other_party=draw.choice(others)(),
        )
        for text in texts
    )
    pks = [request.pk for request in stored]
    contacts = (
        (pk, f"04{pk:08}", f"person.{pk}@example.org", language, language not in ("", "en"))
        for pk, language in zip(pks, draw.choices(LANGUAGES, k=len(pks)), strict=True)
    )
    insert_rows(Contact, ["request", "phone", "email", "language", "interpreter"], contacts)
    open_cases(pks)
    stages = "words", "names", "search", "areas", "meaning", "limits", "redaction", "parties"
    steps = ((pk, stage) for pk in pks for stage in stages)
    insert_rows(Step, ["request", "stage"], steps, bulk=True, size=1000)
    return pks


def _cases(
    pks: list[int], open_share: float, staff: list[int], areas: list[int], draw: random.Random
) -> None:
    from django.db.models import F
    from django.utils import timezone

    from triage.desk import findings
    from triage.desk.models import Case, Deadline, Event, Flag, Review
    from triage.intake.models import Request

    def some(among: Sequence[int], share: float) -> list[int]:
        return draw.sample(among, round(len(among) * share))

    def change(chosen: Sequence[int], **fields: Any) -> None:
        Case.objects.filter(pk__in=chosen).update(**fields)

    now, today, queued = timezone.now(), timezone.localdate(), some(pks, open_share)
    finished = sorted(set(pks) - set(queued))
    reviewed = [*finished, *some(queued, 0.3)]
    Flag.objects.bulk_create(
        Flag(request_id=pk, kind="violence", spans=[[0, 20]]) for pk in some(pks, 0.14)
    )
    days = {pk: today + timedelta(draw.randint(-30, 90)) for pk in some(queued, 0.2)}
    Deadline.objects.bulk_create(
        Deadline(request_id=pk, kind="hearing", date=day, found=day) for pk, day in days.items()
    )
    reviews = Review.objects.bulk_create(
        Review(request_id=pk, number=1, by_id=staff[0]) for pk in reviewed
    )
    links = Review.areas.through
    links.objects.bulk_create(links(review=it, area_id=draw.choice(areas)) for it in reviews)
    Event.objects.bulk_create(
        Event(request_id=pk, by_id=staff[0], kind="reviewed", what="Chose an area")
        for pk in reviewed
    )
    change(pks, digest=F("pk"), language="en", imminence=0.1)
    change(reviewed, state="hand_off", blind=False, reviewed_at=now, read_at=now, opened_at=now)
    change(finished, state="closed", outcome="advised", open=False, settled_at=now + timedelta(1))
    for owner in staff:
        change(some(pks, 0.1), owner=owner)
    change(some(queued, 0.1), follow_up=today - timedelta(1))
    change(some(queued, 0.1), follow_up=today + timedelta(5), waiting_for_client=True)
    findings.place_again([Request(pk=pk) for pk in queued])


def _other_comparisons(draw: random.Random) -> None:
    from triage.desk.models import Case, Comparison

    rest = Case.objects.filter(open=True, request__comparison=None).values_list("pk", flat=True)
    Comparison.objects.bulk_create(
        Comparison(request_id=pk, finding=draw.choice(["likely", "possible", "none", "none"]))
        for pk in rest
    )
    untouched = Case.objects.filter(state="waiting", owner=None, follow_up=None).order_by("-pk")
    flood = list(untouched.values_list("pk", flat=True)[:SET_ASIDE])
    Case.objects.filter(pk__in=flood).update(set_aside=True)


def pages() -> dict[str, Callable[[], str]]:
    from triage.desk import comparisons
    from triage.desk.models import Case, Comparison
    from triage.intake.models import Request

    draw, queued = random.Random(1), Case.objects.filter(open=True, set_aside=False)
    last_page, last = queued.count() // 25, Request.objects.latest("pk").pk
    owner = queued.exclude(owner=None).values_list("owner", flat=True)[0]
    sample = Request.objects.filter(pk__in=draw.sample(range(1, last), 100))
    people = list(sample.select_related("contact"))
    print(f"{Case.objects.count():,} requests, of which {queued.count():,} are in the queue")

    def queue(**query: object) -> Callable[[], str]:
        return lambda: f"/requests/?{urlencode(query)}"

    def search(words: Callable[[Any], str]) -> Callable[[], str]:
        return lambda: queue(q=words(draw.choice(people)))()

    def review(state: str) -> Callable[[], str]:
        everyone = list(queued.filter(state=state).values_list("pk", flat=True))
        pks = draw.sample(everyone, min(SAMPLE, len(everyone)))
        # These get the real conflict check that a worker would have made.
        Comparison.objects.filter(request__in=pks, basis=None).delete()
        comparisons.take_turn(math.inf, pk__in=pks)
        return lambda: f"/requests/{draw.choice(pks)}/"

    filters = {
        "show": ["danger", "overdue", "mine", "unread"],
        "status": ["waiting", "waiting_for_client", "set_aside", "closed", "any"],
        "level": ["now", "routine"],
        "owner": [owner, "nobody"],
        "language": ["ar", "en", "interpreter"],
        "conflict": ["found", "none", "not_compared"],
        "area": [3, "none"],
    }
    return {
        "Queue": queue(),
        "Queue, its last page": queue(page=last_page),
        **{f"Queue, {k}={it}": queue(**{k: it}) for k, values in filters.items() for it in values},
        "Search, a name": search(lambda it: it.client_name),
        "Search, a phone number": search(lambda it: it.contact.phone),
        "Search, an e-mail address": search(lambda it: it.contact.email),
        "Search, a reference": search(lambda it: it.reference.replace("-", "").lower()),
        "Search, a common word": queue(q="landlord"),
        "Search, rare words": queue(q="mould ceiling"),
        "Review": review("waiting"),
        "Review, handing off": review("hand_off"),
        "API, 100 of the queue": lambda: "/api/v1/queue/",
    }


def time_pages(service: Service, calls: int, only: str) -> None:
    from triage.accounts.models import User
    from triage.desk.models import Case

    (user, headers), paths = signed_in("intake"), pages()
    lender = User.objects.get(email="staff1@example.org")
    Case.objects.filter(owner=lender).update(owner=user)
    try:
        with service.serving("--no-workers") as server:

            def used() -> float:
                return sum(sum(it.cpu_times()[:2]) for it in server.children(recursive=True))

            for name, path in ((k, v) for k, v in paths.items() if only in k):
                for _ in range(3):
                    fetch(service.url + path(), headers)
                before = used()
                times = [fetch(service.url + path(), headers)[0] * 1000 for _ in range(calls)]
                print(
                    f"{name}: median {statistics.median(times):.0f} ms, "
                    f"9 in 10 within {statistics.quantiles(times, n=10)[-1]:.0f} ms, "
                    f"the server's CPU {(used() - before) * 1000 / calls:.0f} ms",
                    flush=True,
                )
    finally:
        Case.objects.filter(owner=user).update(owner=lender)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--open", type=int, default=10_000, help="How many of them are open.")
    parser.add_argument("--folder", type=Path, help="A data folder to fill and keep, or to reuse.")
    parser.add_argument("--database", help="The URL of a scratch PostgreSQL database.")
    parser.add_argument("--calls", type=int, default=40, help="For each page. 0 only fills.")
    parser.add_argument("--only", default="", help="Time the pages whose name holds this.")
    arguments = parser.parse_args()
    chosen = {"LEGAL_TRIAGE_HOME": arguments.folder, "DATABASE_URL": arguments.database}

    with Service(**{name: str(it) for name, it in chosen.items() if it}) as service:
        service.open_in_this_process()
        from triage.accounts.models import User
        from triage.intake.models import Request

        if not Request.objects.exists():
            started = time.perf_counter()
            fill(arguments.requests, arguments.open)
            print(f"Filling: {time.perf_counter() - started:.0f} s", flush=True)
        elif not User.objects.filter(email="staff1@example.org").exists():
            raise SystemExit("That installation holds requests that this benchmark did not make.")
        if arguments.calls:
            time_pages(service, arguments.calls, arguments.only)


if __name__ == "__main__":
    main()
