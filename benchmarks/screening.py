"""How many emergencies `screen` catches, how often it raises a false alarm, and what comes first.

    python benchmarks/screening.py DATA_FOLDER

It reads urgency/posts.csv and languages/screening.csv, and its own model-written stories.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from service import Service, measure, read_rows, write_rows

from triage.nlp.evaluation.metrics import wilson
from triage.nlp.sentences import sentences

Result = dict[str, Any]


def show(name: str, hits: Sequence[object]) -> None:
    count = sum(map(bool, hits))
    low, high = wilson(count, len(hits))
    print(f"  {name}: {count} of {len(hits)}, {count / len(hits):.0%} ({low:.0%} to {high:.0%})")


def screened(service: Service, title: str, texts: Sequence[str]) -> list[Result]:
    file = write_rows(service.folder / "stories.csv", [{"text": text} for text in texts])
    seconds, megabytes, output = measure(service.command("screen", file), service.environment)
    print(f"{title}: {len(texts)} in {seconds:.0f} s, {megabytes:,.0f} MB", flush=True)
    return [json.loads(line) for line in output.splitlines()]


def caught(results: Sequence[Result], in_danger: Sequence[bool]) -> None:
    for name, wanted in (("in danger", True), ("others", False)):
        own = [it for it, danger in zip(results, in_danger, strict=True) if danger == wanted]
        show(f"{name}, flagged", [it["flags"] for it in own])
        show(f"{name}, flagged or hinted", [it["flags"] or it["hints"] for it in own])
        show(f"{name}, now", [it["urgency"] == "now" for it in own])


def real_posts(service: Service, file: Path) -> None:
    rows = read_rows(file)
    results = screened(service, "Real posts", [row["text"] for row in rows])
    caught(results, [bool(row["kinds"]) for row in rows])
    pairs = list(zip(rows, results, strict=True))
    show("random posts, flagged", [it["flags"] for row, it in pairs if row["sample"] == "random"])
    pairs.sort(key=lambda pair: -pair[1]["priority"])
    places = [place for place, (row, _) in enumerate(pairs) if row["urgency"] == "2"]
    show("needed today, in the first fifth", [place < len(rows) / 5 for place in places])


def other_languages(service: Service, file: Path) -> None:
    rows = read_rows(file)
    results = screened(service, "Other languages", [row["text"] for row in rows])
    caught(results, [bool(row["kind"]) for row in rows])
    pairs = zip(rows, results, strict=True)
    show("language named rightly", [row["language"] == it["language"] for row, it in pairs])


def read_stories() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("screening_stories.txt").read_text().splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif not line.startswith("#"):
            lines.append(line)
    return sections


def bury(line: str, story: str) -> str:
    spans = sentences(story)
    middle = spans[len(spans) // 2][0]
    return f"{story[:middle]}{line.rstrip('.')}. {story[middle:]}"


def buried_sentences(service: Service) -> None:
    sections = read_stories()
    ordinary = sections.pop("ordinary")
    lines = [line for own in sections.values() for line in own]
    stories = [bury(line, ordinary[n % len(ordinary)]) for n, line in enumerate(lines)]
    results = screened(service, "Buried sentences", [*stories, *ordinary])
    caught(results, [n < len(stories) for n in range(len(results))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    folder = parser.parse_args().data_folder
    with Service() as service:
        real_posts(service, folder / "urgency/posts.csv")
        other_languages(service, folder / "languages/screening.csv")
        buried_sentences(service)


if __name__ == "__main__":
    main()
