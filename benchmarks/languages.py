"""How much of its accuracy `classify` keeps on translations of Learned Hands posts.

    python benchmarks/languages.py DATA_FOLDER [--day-one]

It reads languages/posts.csv, and joins it on `id` to learned-hands/test.csv for the English and
the labels. Only judged cells are scored, at a threshold of 0.5. Training uses train.csv.
"""

import argparse
import csv
import io
from pathlib import Path

import numpy as np
from service import Service, measure, read_rows, write_rows

from triage.nlp.evaluation import metrics
from triage.nlp.interface import THRESHOLD

Rows = list[dict[str, str]]


def compare(title: str, service: Service, posts: Rows, originals: Rows, areas: list[str]) -> None:
    truth = np.array([[float(row[area] or "nan") for area in areas] for row in originals])
    for name, rows in (("English", originals), ("translated", posts)):
        command = service.command("classify", stories(service, rows[:1]))
        seconds, megabytes, _ = measure(command, service.environment)
        print(f"{title}, the first {name} story: {seconds:.1f} s, {megabytes:,.0f} MB", flush=True)
    english, translated = (suggested(service, rows, areas) for rows in (originals, posts))
    languages = np.array([post.get("language", "") for post in posts])
    print(f"\n{title:20}{'posts':>8}{'English':>10}{'translated':>12}{'kept':>8}")
    for language in ["all", *sorted(filter(None, set(languages)))]:
        own = (languages == language) | (language == "all")
        before, after = (
            metrics.score(truth[own], chosen[own], resamples=1).f1.value or 0
            for chosen in (english, translated)
        )
        kept = f"{after / before:.0%}" if before else ""
        print(f"{language:20}{own.sum():8}{before:10.3f}{after:12.3f}{kept:>8}")
    print(flush=True)


def suggested(service: Service, rows: Rows, areas: list[str]) -> np.ndarray:
    results = csv.DictReader(io.StringIO(service.run("classify", stories(service, rows))))
    return np.array([[float(row[area]) >= THRESHOLD for area in areas] for row in results])


def stories(service: Service, rows: Rows) -> Path:
    return write_rows(service.folder / "stories.csv", [{"text": row["text"]} for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--day-one", action="store_true", help="stop before training")
    options = parser.parse_args()
    folder = options.data_folder / "learned-hands"
    posts = read_rows(options.data_folder / "languages/posts.csv")
    by_id = {row["id"]: row for row in read_rows(folder / "test.csv")}
    originals = [by_id[post["id"]] for post in posts]
    areas = [row["name"] for row in read_rows(folder / "areas.csv")]

    with Service() as service:
        service.run("load_areas", folder / "areas.csv")
        compare("Day one", service, posts, originals, areas)
        if not options.day_one:
            service.run("import_requests", folder / "train.csv", "--released")
            service.run("train", "--activate")
            compare("After training", service, posts, originals, areas)


if __name__ == "__main__":
    main()
