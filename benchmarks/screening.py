"""How many emergencies the screen catches, and how often it raises a false alarm.

    python benchmarks/screening.py DATA_FOLDER [--cache DIR] [--encoder NAME] [--tuning]

With --tuning it scores only the model-written tuning stories and train.csv.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from disk_cache import DiskCache
from service import read_rows

from triage.nlp.evaluation.metrics import wilson
from triage.nlp.screening import KINDS, Flag, Screen, by_words
from triage.nlp.sentences import sentences

Screener = Callable[[Sequence[str]], list[list[Flag]]]


def share(hits: Sequence[bool]) -> str:
    low, high = wilson(sum(hits), len(hits))
    return f"{sum(hits)}/{len(hits)} = {sum(hits) / len(hits):.1%} ({low:.1%} to {high:.1%})"


def raised(screen: Screener, texts: Sequence[str], kind: str) -> list[bool]:
    return [any(flag.kind == kind for flag in flags) for flags in screen(texts)]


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


def written_stories(screen: Screener, part: str) -> None:
    sections = read_stories()
    ordinary = sections[part]
    for kind in KINDS:
        lines = sections[f"{part} {kind}"]
        stories = [bury(line, ordinary[n % len(ordinary)]) for n, line in enumerate(lines)]
        alarms = raised(screen, ordinary, kind)
        print(f"  {part} {kind}: caught {share(raised(screen, stories, kind))}", end="")
        print(f", false alarms {sum(alarms)}/{len(alarms)}")


def groups(file: Path) -> tuple[list[str], list[str]]:
    """Posts marked Domestic violence, and those marked not Family and not marked Crime or Torts."""
    rows = read_rows(file)
    return (
        [row["text"] for row in rows if row["Domestic violence"] == "1"],
        [r["text"] for r in rows if r["Family"] == "0" and "1" not in (r["Crime"], r["Torts"])],
    )


def learned_hands(screen: Screener, files: Sequence[Path]) -> None:
    results = {
        file.name: [raised(screen, texts, "violence") for texts in groups(file)] for file in files
    }
    if len(files) > 1:
        results["together"] = [
            first + second for first, second in zip(*results.values(), strict=True)
        ]
    for name, (caught, alarms) in results.items():
        print(f"  {name} violence: caught {share(caught)}, alarms {share(alarms)}")
    unrelated = [flags for file in files for flags in screen(groups(file)[1])]
    for kind in list(KINDS)[1:]:
        alarms = [any(flag.kind == kind for flag in flags) for flags in unrelated]
        print(f"  {kind} in the same alarm group: {share(alarms)}")


def cost(encoder: str | None, texts: Sequence[str]) -> None:
    screen = Screen(encoder)
    screen.flags(["He hit me, and this first reading also loads the weights."])
    for name, read in (("words", by_words), ("words and meaning", lambda t: screen.flags([t]))):
        started = time.process_time()
        for text in texts:
            read(text)
        print(f"{name}: {(time.process_time() - started) / len(texts) * 1000:.1f} ms of CPU a post")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--encoder")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    names = ["train.csv"] if arguments.tuning else ["train.csv", "test.csv"]
    files = [arguments.data_folder / "learned-hands" / name for name in names]
    full = Screen(arguments.encoder, cache=DiskCache(arguments.cache) if arguments.cache else None)
    screens: dict[str, Screener] = {
        "Words alone": lambda texts: [by_words(text) for text in texts],
        "Words and meaning": full.flags,
    }
    for name, screen in screens.items():
        print(name)
        written_stories(screen, "tuning" if arguments.tuning else "held_back")
        learned_hands(screen, files)
    cost(arguments.encoder, groups(files[0])[1][:30])


if __name__ == "__main__":
    main()
