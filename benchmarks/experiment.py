"""Times the `experiment` command on Learned Hands, and runs it on simulated annotators.

    python benchmarks/experiment.py DATA_FOLDER [--cache DIR] [--runs N] [--folds N]

Each part has a scratch installation. The posts are embedded first, which is not timed.
"""

import argparse
import csv
import io
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count
from service import Service, copy_embeddings, read_rows, write_rows

from triage.nlp.simulation import simulate

# Learned Hands has no groupings, so these are model-written. Other areas stand alone.
GROUPS = {
    "theme": {
        "Family life": ("Divorce", "Family", "Estates"),
        "Harm": ("Crime", "Domestic violence", "Torts", "Traffic"),
        "Money and work": ("Benefits", "Business", "Consumer", "Employment"),
        "Public services": ("Courts", "Education", "Health", "Immigration"),
    },
    "specialisation": {
        "Family lawyer": ("Divorce", "Family", "Domestic violence"),
        "Criminal lawyer": ("Crime", "Traffic"),
        "Commercial lawyer": ("Business", "Consumer", "Employment"),
        "Public lawyer": ("Benefits", "Education", "Immigration"),
        "Litigator": ("Courts", "Health", "Torts"),
        "Property lawyer": ("Estates", "Housing"),
    },
}
Rows = list[dict[str, Any]]


def timed(data: Path, cache: Path | None, folds: int, runs: int) -> None:
    posts = read_posts(data)
    with Service() as service:
        install(service, read_rows(data / "areas.csv"), posts, cache)
        print(f"\nLearned Hands' own labels on {len(posts):,} posts")
        experiment(service, folds, runs)


def simulated(data: Path, cache: Path | None, folds: int, runs: int) -> None:
    areas = read_rows(data / "areas.csv")
    names = [area["name"] for area in areas]
    for area in areas:
        for grouping, groups in GROUPS.items():
            area[grouping] = next((g for g in groups if area["name"] in groups[g]), "")
    # Annotators must choose an area, so a post with no known area would get only wrong ones.
    posts = [post for post in read_posts(data) if any(post[name] == "1" for name in names)]
    annotations = simulate([[float(post[name] or "nan") for name in names] for post in posts])
    votes = [
        {
            "request_id": posts[annotation.row]["id"],
            "annotator": f"Simulated {annotation.annotator}",
            "area": names[column],
            "confidence": confidence,
        }
        for annotation in annotations
        for column, confidence in annotation.choices.items()
    ]
    with Service() as service:
        install(service, areas, [{"id": p["id"], "text": p["text"]} for p in posts], cache)
        service.run("import_annotations", write_rows(service.folder / "votes.csv", votes))
        print(f"\n{len(annotations):,} SIMULATED annotations of {len(posts):,} real posts")
        experiment(service, folds, runs, "--variation", "thresholds", "validation", *GROUPS)


def install(service: Service, areas: Rows, posts: Rows, cache: Path | None) -> None:
    service.run("load_areas", write_rows(service.folder / "areas.csv", areas))
    service.run("import_requests", write_rows(service.folder / "posts.csv", posts), "--released")
    service.open_in_this_process()
    from triage.intake.models import Release

    texts = list(Release.objects.values_list("text", flat=True))
    copy_embeddings(cache or service.folder / "cache", texts)


def experiment(service: Service, folds: int, runs: int, *options: str) -> None:
    from reporting.experiments.models import Fold

    began = time.perf_counter()
    output = service.run("experiment", "--folds", folds, "--runs", runs, *options)
    seconds = time.perf_counter() - began
    cpu = np.mean(list(Fold.objects.values_list("cpu_seconds", flat=True)))
    print(
        f"{folds} folds by {runs} runs: {seconds:.0f} s for the whole command on {cpu_count()} "
        f"cores, {cpu:.2f} CPU seconds a fold\n"
    )
    headings = ["System", "Variation", "Precision", "Recall", "F1", "Suggestions", "Change in F1"]
    print(line([*headings, "Verdict"]), line(["---"] * 8), sep="\n")
    for row in csv.DictReader(io.StringIO(output)):
        figures = [interval(row, name) for name in ("precision", "recall", "f1")]
        rest = row["suggestions_per_text"], interval(row, "f1_difference"), row["verdict"]
        print(line([row["system"], row["variation"], *figures, *rest]), flush=True)


def interval(row: dict[str, str], name: str) -> str:
    parts = [row[name + end] for end in ("", "_low", "_high")]
    return "{:.3f} ({:.3f} to {:.3f})".format(*map(float, parts)) if all(parts) else ""


def line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def read_posts(data: Path) -> Rows:
    return read_rows(data / "train.csv") + read_rows(data / "test.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds learned-hands/")
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    parser.add_argument("--folds", type=int, help="default: 20 when timed, 5 when simulated")
    parser.add_argument("--runs", type=int, help="default: 10 when timed, 2 when simulated")
    parser.add_argument("--only", choices=["timed", "simulated"])
    options = parser.parse_args()
    data = options.data / "learned-hands"
    # A process can open only one installation.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for part, folds, runs in ((timed, 20, 10), (simulated, 5, 2)):
            if options.only in (None, part.__name__):
                size = options.folds or folds, options.runs or runs
                fresh.submit(part, data, options.cache, *size).result()


if __name__ == "__main__":
    main()
