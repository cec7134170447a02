"""The desk at scale: its pages, screening an import, the wait for results, and the server's memory.

    python benchmarks/desk_speed.py DATA_FOLDER [--requests N] [--pages-only]

The stories are Learned Hands posts, repeated, with names that Faker draws by how common they are.
Screening by words and the name index are real. Suggestions, vectors and reviews are random, so
that the workers start with no backlog. Each call opens a new HTTP connection.
"""

import argparse
import json
import math
import random
import statistics
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from desk_seed import seed
from faker import Faker
from service import Service, fetch, read_rows, signed_in, write_rows

CALLS = 40


def timed(name: str, work: Callable[[], object]) -> None:
    started = time.perf_counter()
    work()
    print(f"{name}: {time.perf_counter() - started:.1f} s", flush=True)


def screen_import() -> None:
    from triage.intake.backlog import Backlog

    timed("Screening it by words", lambda: Backlog("words").take_turn(math.inf))
    timed("Indexing its names", lambda: Backlog("names").take_turn(math.inf))
    timed("Indexing it for search", lambda: Backlog("search").take_turn(math.inf))


def pages(count: int, sample: dict[str, list[int]]) -> dict[str, Callable[[], str]]:
    draw = random.Random(1)
    return {
        "Sign-in page, for comparison": lambda: "/account/sign-in/",
        "Queue": lambda: "/requests/",
        "Queue, any page": lambda: f"/requests/?page={draw.randint(1, count // 30)}",
        "Queue, by area": lambda: f"/requests/?area={draw.randint(1, 33)}",
        "Queue, a common word": lambda: "/requests/?q=landlord",
        "Queue, rare words": lambda: "/requests/?q=asbestos+ceiling",
        "Review": lambda: f"/requests/{draw.choice(sample['waiting'])}/",
        "Review, handing off": lambda: f"/requests/{draw.choice(sample['hand_off'])}/",
        "Review, the commonest names": lambda: f"/requests/{sample['common'][0]}/",
        "Operations": lambda: "/operations/",
    }


def time_pages(url: str, headers: dict[str, str], paths: dict[str, Callable[[], str]]) -> None:
    for name, path in paths.items():
        sent = {} if "sign-in" in path() else headers
        times = [fetch(url + path(), sent)[0] * 1000 for _ in range(CALLS)]
        slow = statistics.quantiles(times, n=10)[-1]
        print(f"{name}: median {statistics.median(times):.0f} ms, 9 in 10 within {slow:.0f} ms")


def time_arrivals(url: str, headers: dict[str, str], texts: list[str]) -> None:
    ends = {"scored": "its suggestions", "screened_by_meaning": "its flags by meaning"}
    waits: dict[str, list[float]] = {"its flags by words": [], **{n: [] for n in ends.values()}}
    for text in texts:
        started, left = time.perf_counter(), dict(ends)
        stored = json.loads(fetch(f"{url}/api/v1/requests/", headers, {"text": text})[1])
        waits["its flags by words"].append(time.perf_counter() - started)
        while left:
            time.sleep(0.02)
            stored = json.loads(fetch(f"{url}/api/v1/requests/{stored['id']}/", headers)[1])
            for done in [field for field in left if stored[field]]:
                waits[left.pop(done)].append(time.perf_counter() - started)
    for name, times in waits.items():
        print(
            f"From sending a request to {name}, {len(times)} in a row: "
            f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s"
        )


def import_rows(posts: list[str], count: int) -> list[dict[str, Any]]:
    Faker.seed(0)
    fake = Faker("en_US")
    others = cycle([fake.name, fake.company, fake.name, str])
    return [
        {"id": number, "text": text, "client_name": fake.name(), "other_party": next(others)()}
        for number, text in enumerate(islice(cycle(posts), count))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--requests", type=int, default=40_000)
    parser.add_argument("--pages-only", action="store_true", help="Start no workers.")
    arguments = parser.parse_args()
    posts = [row["text"] for row in read_rows(arguments.data_folder / "learned-hands/train.csv")]

    with Service() as service:
        rows = import_rows(posts[CALLS:], arguments.requests)
        file = write_rows(service.folder / "requests.csv", rows)
        service.open_in_this_process()
        timed("Importing", lambda: service.run("import_requests", file))
        screen_import()
        paths = pages(arguments.requests, seed())
        _, headers = signed_in("intake", "admin")
        with service.serving("--no-workers"):
            time_pages(service.url, headers, paths)
        if arguments.pages_only:
            return
        with service.serving() as server:
            time_arrivals(service.url, headers, posts[:CALLS])
            master = next(child for child in server.children() if "gunicorn" in child.cmdline())
            sizes = [p.memory_info().rss / 2**20 for p in (master, *master.children())]
            print(f"Web process, idle: {sizes[1]:.0f} MB, and {sizes[0]:.0f} MB for its master")


if __name__ == "__main__":
    main()
