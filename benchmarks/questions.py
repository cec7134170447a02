"""How often the first area is right, once unsure cases have been put to a simulated person.

    python benchmarks/questions.py FILE [--cache FOLDER]

FILE has the columns `text` and `areas`, the default areas that apply, joined by |. The person picks
an offered area that applies, or else "None of these". One time in five they pick any other option
instead. The figures are expectations over those choices, so there is no seed.
"""

import argparse
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from accuracy import read_requests
from default_areas import AREAS, NO_LABELS, Bench

from triage.nlp import clarification, fast

SLIPS = 0.2


def chance_right(probabilities: Mapping[int, float], labels: Collection[int]) -> float:
    """That the first area is among the labels, after any question."""
    if not (offered := clarification.options(probabilities)):
        return clarification.ranked(probabilities)[0] in labels
    right = {
        answer: clarification.ranked(probabilities, offered, answer)[0] in labels
        for answer in (*offered, None)
    }
    meant = [area for area in offered if area in labels] or [None]
    others = [(sum(right.values()) - right[it]) / len(offered) for it in meant]
    return float((1 - SLIPS) * np.mean([right[it] for it in meant]) + SLIPS * np.mean(others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    parser.set_defaults(encoder=fast.DEFAULTS["encoder"])
    options = parser.parse_args()
    texts, truth = read_requests(options.file, AREAS)
    bench = Bench(options)
    # A request's probabilities are stored to four places.
    rows = bench.classify(bench.train(NO_LABELS), texts).astype(float).round(4)
    posts = [
        (dict(enumerate(row.tolist())), set(np.flatnonzero(labels).tolist()))
        for row, labels in zip(rows, truth, strict=True)
    ]
    asked = np.array([bool(clarification.options(row)) for row, _ in posts])
    before = np.array([clarification.ranked(row)[0] in labels for row, labels in posts])
    after = np.array([chance_right(*post) for post in posts])
    error = after.std(ddof=1) / np.sqrt(len(after))
    print(f"{len(posts)} posts, of which {asked.mean():.1%} are asked")
    print(f"First area right with no question: {before.mean():.1%}")
    print(f"First area right with the answer:  {after.mean():.1%} (standard error {error:.1%})")
    print(f"Among those asked: {before[asked].mean():.1%}, and then {after[asked].mean():.1%}")


if __name__ == "__main__":
    main()
