"""Time annotation beside Label Studio, on the same job and with the same HTTP client.

    PEERS_DIR=... python benchmarks/annotation_speed.py PEERS_FOLDER [--only ours]

PEERS_FOLDER holds bench_ls.py and common.py. PEERS_DIR holds Label Studio's environment, ls-venv.
Ours is `legal-triage serve` with its workers, driven through the calls that its pages make.
Half of the texts are given three annotations, and all a made-up suggestion, untimed: so the texts
are ranked as in service. The import is marked as screened too, so that the workers are not still
busy with it during the timings.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from service import Service, signed_in

ROSTER, CLIENTS, CAP = 243, 16, 3
CONFIDENCE, SPAN = 70, [12, 60]
# Each figure: its name in Label Studio's results, and how many times better ours should be.
TARGETS = {"import": 1, "next": 5, "submit": 5, "export JSON": 20, "16 clients": 10}


class Person:
    """Someone signed in, who opens a new connection for each call."""

    def __init__(self, common: Any, url: str, role: str) -> None:
        self.user, headers = signed_in(role)
        del headers["Authorization"]
        self.timed, self.url, self.session = common.timed, url, common.session()
        self.session.headers.update(headers)

    def call(self, method: str, path: str, **options: Any) -> tuple[float, Any]:
        seconds, reply = self.timed(self.session.request, method, self.url + path, **options)
        reply.raise_for_status()
        return seconds, reply

    def annotate(self, areas: list[str]) -> tuple[float, float, int] | None:
        """The seconds for next and for submit, and the annotation's id. None if no text is left."""
        asking, reply = self.call("POST", "/annotate/next/", json={})
        if not (task := reply.json()):
            return None
        body = {key: task[key] for key in ("version", "revision", "area_list")}
        body["areas"] = [{"area": a, "confidence": CONFIDENCE, "spans": [SPAN]} for a in areas]
        return (
            asking,
            self.call("POST", f"/annotate/{task['id']}/submit/", json=body)[0],
            task["id"],
        )


def upload(admin: Person, texts: list[str]) -> float:
    """Seconds from sending the file, through its preview, until a worker has stored every row."""
    from triage.intake.models import Release

    body = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    started = time.perf_counter()
    _, preview = admin.call(
        "POST",
        "/imports/",
        files={"file": ("f.jsonl", body)},
        data={"released": "on"},
        allow_redirects=False,
    )
    admin.call("POST", preview.headers["Location"] + "start/", allow_redirects=False)
    while not Release.objects.exists():
        if time.perf_counter() - started > 600:
            raise RuntimeError("The import did not finish.")
        time.sleep(0.02)
    return time.perf_counter() - started


def seed(people: int) -> list[str]:
    """Fill the roster and annotate half of the texts. Returns the two areas that everyone picks."""
    from django.db import transaction
    from django.utils import timezone

    from annotation import line, summary
    from annotation.models import Annotation, Text
    from annotation.tally import Rules, lock_tallies, recount
    from triage.accounts.models import User
    from triage.core.batches import batched
    from triage.intake.models import Step
    from triage.jobs.models import Job
    from triage.learning.models import ModelVersion, Suggestion

    rules, draw = Rules.load(), random.Random(0)
    picked = [list(rules.names)[1], list(rules.names)[5]]
    work = {
        "state": "finished",
        "finished_at": timezone.now(),
        "judged": list(rules.names),
        "areas": dict.fromkeys(picked, CONFIDENCE),
        "spans": [[int(area), *SPAN] for area in picked],
    }
    ids = list(Text.objects.order_by("pk").values_list("pk", flat=True))
    version = ModelVersion.objects.active() or ModelVersion.objects.create()
    with transaction.atomic():
        Step.objects.update(status="done")
        roster = User.objects.bulk_create(
            User(email=f"v{n}@example.org", is_annotator=True) for n in range(ROSTER - people)
        )
        for batch in batched(ids):
            guesses = ({area: round(draw.random() ** 8, 3) for area in rules.names} for _ in batch)
            Suggestion.objects.bulk_create(
                (Suggestion(pk=pk, version=version, probabilities=next(guesses)) for pk in batch),
                ignore_conflicts=True,
            )
        for batch in batched(ids[: len(ids) // 2]):
            Annotation.objects.bulk_create(
                Annotation(text_id=pk, annotator=roster[(pk * CAP + k) % len(roster)], **work)
                for pk in batch
                for k in range(CAP)
            )
            recount(lock_tallies(batch))
    Job.objects.filter(task__endswith="suggest_backlog").cancel()
    line.ranking.refresh()
    summary.figures.refresh()
    while Job.objects.open().exists():
        time.sleep(0.5)
    return [rules.names[area] for area in picked]


def stress(people: list[Person], areas: list[str], seconds: float) -> dict[str, Any]:
    from django.db.models import Count

    from annotation.models import Annotation

    started, failures = time.perf_counter(), Counter[str]()

    def work(person: Person) -> list[int]:
        acknowledged = []
        while time.perf_counter() - started < seconds:
            try:
                if not (done := person.annotate(areas)):
                    break
                acknowledged.append(done[2])
            except OSError as error:
                failures[type(error).__name__] += 1
        return acknowledged

    with ThreadPoolExecutor(len(people)) as pool:
        acknowledged = [pk for each in pool.map(work, people) for pk in each]
    elapsed = time.perf_counter() - started
    stored = Annotation.objects.filter(state="finished").values_list("pk", flat=True)
    given = Annotation.objects.filter(
        text__in=Annotation.objects.filter(annotator__in=[person.user for person in people]).values(
            "text"
        )
    )
    return {
        "per_s": len(acknowledged) / elapsed,
        "failed": failures.total(),
        "acked_but_missing": len(set(acknowledged) - set(stored)),
        "annotations_per_text": Counter(
            n for _, n in given.values_list("text").annotate(Count("pk"))
        ),
    }


def page_weight(person: Person) -> int:
    """Uncompressed bytes of the page, all that it loads, and its first text."""
    total = len(person.call("POST", "/annotate/next/", json={})[1].content)
    paths = ["/annotate/"]
    for path in paths:
        reply = person.call("GET", path)[1]
        total += len(reply.content)
        linked = re.findall(r'(?:(?:href|src)="(?=/static/)|from "(?=\./))([^"]+)"', reply.text)
        paths += {urljoin(path, link) for link in linked} - set(paths)
    return total


def ours(folder: Path, size: int, seconds: float, environment: dict[str, str]) -> dict[str, Any]:
    """The figures of one new installation: with no `seconds` of load, only its import."""
    sys.path.insert(0, str(folder))
    common = import_module("common")
    with Service(**environment) as service:
        service.open_in_this_process()
        with service.serving():
            admin = Person(common, service.url, "admin")
            people = [Person(common, service.url, "annotator") for _ in range(CLIENTS + 1)]
            found = {"import": common.stats([upload(admin, common.texts(size))])}
            if not seconds:
                return found
            areas = seed(len(people))
            rounds = [people[n % CAP].annotate(areas) for n in range(45)][3:]
            found["next"] = common.stats([done[0] for done in rounds if done])
            found["submit"] = common.stats([done[1] for done in rounds if done])
            # Before the stress, which would leave us far more to export than Label Studio has.
            for name, path in (("export JSON", "/labels/export/texts/"), ("progress", "/labels/")):
                found[name] = common.stats([admin.call("GET", path)[0] for _ in range(3)])
            found["16 clients"] = stress(people[:CLIENTS], areas, seconds)
            return found | {"page": page_weight(people[-1])}


def label_studio(folder: Path, run: bool) -> dict[str, Any]:
    """Its latest results, by key."""
    root = Path(os.environ["PEERS_DIR"])
    if run:
        script = [root / "ls-venv/bin/python", "-B", folder / "bench_ls.py"]
        subprocess.run(script, check=True, stdout=sys.stderr)
    lines = (root / "results.jsonl").read_text().splitlines()
    return {entry["key"]: entry["value"] for entry in map(json.loads, lines)}


def report(size: int, found: dict[str, Any], peer: dict[str, Any]) -> None:
    print(f"\n{size:,} texts{'ours':>26}{'Label Studio':>14}{'ratio':>8}{'target':>8}")
    for name, target in TARGETS.items():
        key, unit = ("per_s", "submits/s") if name == "16 clients" else ("median_ms", "ms")
        line = f"  {name + ', ' + unit:<25}{found[name][key]:>10.1f}"
        if theirs := peer.get(f"{size} {name}"):
            ratio = theirs[key] / found[name][key]
            line += f"{theirs[key]:>14.1f}{ratio if unit == 'ms' else 1 / ratio:>7.1f}x{target:>7}x"
        print(line)
    for who, load in (
        ("ours", found["16 clients"]),
        ("Label Studio", peer.get(f"{size} 16 clients")),
    ):
        if load:
            counts = load["annotations_per_text"]
            over = sum(texts for n, texts in counts.items() if int(n) > CAP)
            print(
                f"  {who}: {over} of {sum(counts.values())} texts over their cap, "
                f"{load['acked_but_missing']} submits lost"
            )
    print(f"  failed calls {found['16 clients']['failed']}")
    print(f"  progress page {found['progress']['median_ms']} ms")
    print(f"  annotation page {found['page'] / 1000:.0f} KB (target 250)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="PEERS_FOLDER")
    parser.add_argument("--only", choices=["ours"], help="leave Label Studio out")
    parser.add_argument("--reuse", action="store_true", help="compare with its last results")
    parser.add_argument("--sizes", type=int, nargs="+", default=[4000, 40_000])
    parser.add_argument("--seconds", type=float, default=20, help="how long 16 clients work")
    parser.add_argument("--database-url", help="an empty PostgreSQL database, for one size")
    options = parser.parse_args()
    if options.only:
        os.environ.setdefault("PEERS_DIR", tempfile.gettempdir())
    elif "PEERS_DIR" not in os.environ:
        parser.error("Set PEERS_DIR to the folder that holds ls-venv.")
    if options.database_url and len(options.sizes) > 1:
        parser.error("Give one size with --database-url, as each needs an empty database.")
    peer = {} if options.only else label_studio(options.folder, run=not options.reuse)
    environment = {"DATABASE_URL": options.database_url} if options.database_url else {}
    results = []
    for size in options.sizes:
        # Label Studio's smaller import is the median of three, so ours is too.
        loads = [0, 0] if size == 4000 and not environment else []
        # Django can be pointed at only one installation in a process.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            runs = [
                pool.submit(ours, options.folder, size, seconds, environment).result()
                for seconds in (*loads, options.seconds)
            ]
        imports = [run["import"]["median_ms"] for run in runs]
        found = runs[-1] | {"import": {"median_ms": statistics.median(imports)}}
        report(size, found, peer)
        results.append(found)
    for name in ("next", "submit") if len(results) > 1 else ():
        growth = results[-1][name]["median_ms"] / results[0][name]["median_ms"]
        print(f"{name} takes {growth:.2f} times as long at the last size as at the first")


if __name__ == "__main__":
    main()
