"""Every page, API endpoint and command, timed in a service of each size.

    python benchmarks/everywhere.py DATA_FOLDER [--sizes N ...] [--sqlite] [--cache DIR] [--all]

It starts a PostgreSQL of its own. `everywhere_seed` says what the service holds. Pages and
endpoints get the median of five calls, and commands one run, with their peak memory.
"""

import argparse
import statistics
import sys
import timeit
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context
from pathlib import Path

import everywhere_actions as actions
import everywhere_seed as seed
from everywhere_calls import DOWNLOADS, Caller, download_everything, read_everything
from servers import Postgres
from service import Service, copy_embeddings, measure, read_rows, write_rows

ROUNDS, FEW, SLOWEST = 5, 20, 15
Figures = dict[str, dict[str, str]]


class Run:
    """One size. `figures` has a table of results for each kind of interface."""

    def __init__(self, service: Service, data: Path) -> None:
        self.service, self.data = service, data
        self.posts = [row["text"] for row in read_rows(data / "learned-hands/train.csv")]
        self.figures: Figures = {"Pages and endpoints": {}, "Downloads": {}, "Commands": {}}
        few = [{"text": text} for text in self.posts[:FEW]]
        self.few = write_rows(service.folder / "few.csv", few)
        self.areas = service.folder / "areas.csv"

    def command(self, name: str, *arguments: object, **environment: str) -> None:
        command = self.service.command(*name.split(" (")[0].split(), *arguments)
        seconds, peak, _ = measure(command, self.service.environment | environment)
        self.figures["Commands"][name] = f"{seconds:.1f} s, {peak:.0f} MB"
        print(f"{name}: {self.figures['Commands'][name]}", file=sys.stderr)

    def fill(self, size: int, cache: Path | None) -> None:
        from triage.learning.models import ModelVersion

        seed.start_with_the_demo()
        files = seed.write_files(self.service.folder, self.posts, size)
        self.command("import_requests --released (four in ten)", files["released"])
        self.command("import_requests (the rest)", files["raw"])
        self.command("import_annotations", files["votes"])
        seed.simulate_the_year()
        if cache:
            copy_embeddings(cache, self.posts[: size * 4 // 10])
        seed.settle_down()
        self.command("train")
        self.command("activate", ModelVersion.objects.last().pk, "--reason", "Simulated labels")
        self.command("report")
        seed.settle_down()

    def over_http(self) -> None:
        with self.service.serving("--no-workers"):
            caller = Caller(self.service.url)
            self.areas.write_bytes(caller.get("/areas/download/").content)
            for _ in range(ROUNDS):
                read_everything(caller)
            download_everything(caller)
            for story in self.posts[-ROUNDS:]:
                actions.handle_a_request(caller, story)
                actions.work_at_the_desk(caller, story)
                actions.annotate(caller)
                actions.administer(caller, self.few, self.areas)
        for name, times in caller.times.items():
            table = self.figures["Downloads" if DOWNLOADS.search(name) else "Pages and endpoints"]
            table[name] = f"{statistics.median(times) * 1000:.0f} ms"
        print("Not timed:", *caller.untimed(), file=sys.stderr)

    def as_a_worker(self) -> None:
        """No worker runs while pages are timed, so this does their routine part."""
        from reporting import operations
        from triage.jobs.registry import TASKS

        chores = {
            "the operations figures": lambda: operations.keep(**operations.usual()),
            "asking what is due": lambda: [task.due() for task in TASKS.values() if task.due],
        }
        for name, chore in chores.items():
            if "due" in name or operations.usual_is_due():
                seconds = min(timeit.repeat(chore, number=1, repeat=2))
                self.figures["Commands"][f"worker ({name})"] = f"{seconds:.2f} s"

    def other_commands(self, empty_database: dict[str, str]) -> None:
        folder, answers = self.service.folder, self.data / "answers/holdings-test.csv"
        answers = write_rows(folder / "answers.csv", read_rows(answers)[: 5 * FEW])
        for name in "--help", "export_requests", "export_annotations", "export_spans":
            self.command(name)
        self.command("export_labels --scheme majority")
        for name in "classify", "redact", "screen":
            self.command(f"{name} ({FEW} posts)", self.few)
        longest = [{"text": max(self.posts[:FEW], key=len)}]
        self.command("summarise (one post)", write_rows(folder / "long.csv", longest))
        self.command(f"rank_answers ({FEW} questions)", answers)
        self.command(f"compare_answers --method word2vec-cosine ({FEW} questions)", *[answers] * 3)
        self.command("import_guidance", Path(__file__).parents[1] / "reporting/demo/guidance.csv")
        self.command("load_areas", self.areas)
        self.command("invite", "new@example.org", "--role", "annotator")
        self.command("experiment --scheme majority --folds 2 --runs 1")
        self.command("compare_debiasing")
        self.command("export_person", f"{seed.PREFIX}1")
        self.command("erase", f"{seed.PREFIX}1")
        self.command("backup", archive := folder / "backup.zip")
        self.command("restore", archive, LEGAL_TRIAGE_HOME=str(folder / "new"), **empty_database)


def at_size(size: int, options: argparse.Namespace) -> Figures:
    with nullcontext() if options.sqlite else Postgres() as postgres:
        first, second = (
            {"DATABASE_URL": postgres.new_database()} if postgres else {} for _ in "12"
        )
        with Service(**first) as service:
            service.open_in_this_process()
            run = Run(service, options.data_folder)
            run.fill(size, options.cache)
            run.as_a_worker()
            run.over_http()
            run.other_commands(second)
    return run.figures


def show(sizes: list[int], results: list[Figures], everything: bool) -> None:
    for kind, last in results[-1].items():
        names = sorted(last, key=lambda name: -float(last[name].split()[0]))
        print(f"\n| {kind} ({len(names)}) |", *(f"{size:,} |" for size in sizes))
        print("|---" * (len(sizes) + 1) + "|")
        for name in names if everything or kind == "Commands" else names[:SLOWEST]:
            print(f"| `{name}` |", *(f"{each[kind].get(name, '')} |" for each in results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[4000, 100_000])
    parser.add_argument("--sqlite", action="store_true", help="in place of PostgreSQL")
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    parser.add_argument("--all", action="store_true", help="list all pages, not just the slowest")
    options = parser.parse_args()
    results = []
    for size in options.sizes:
        # Django can be pointed at only one installation in a process.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results.append(pool.submit(at_size, size, options).result())
    show(options.sizes, results, options.all)


if __name__ == "__main__":
    main()
