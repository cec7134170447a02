"""How often a sign of who is writing changes what a new installation makes of a story.

    python benchmarks/signs.py [--stories benchmarks/sign_stories.jsonl] [--cache FOLDER]

Develop on `sign_stories.jsonl`. The shipped stories, which are the default, are for scoring only.
"""

import argparse
from dataclasses import replace
from itertools import starmap
from pathlib import Path

import numpy as np
from default_areas import EXCLUSIVE, NO_LABELS, Bench

from triage.nlp import fast
from triage.nlp.fairness import counterfactuals
from triage.nlp.levels import urgency_level
from triage.nlp.screening import Screen


def cell(measure: str, share: dict[str, float]) -> str:
    interval = f" ({share['low']:.0%} to {share['high']:.0%})" if share["stories"] else ""
    return f"{measure} {share['changed']} of {share['stories']}{interval}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=Path, default=counterfactuals.STORIES)
    parser.add_argument("--encoder", default=fast.DEFAULTS["encoder"])
    parser.add_argument("--cache", type=Path)
    bench = Bench(options := parser.parse_args())
    texts, screen = counterfactuals.read_texts(options.stories), Screen(cache=bench.cache)
    model = bench.train(replace(NO_LABELS, unlabelled=()))
    results = counterfactuals.area_changes(bench.classify(model, texts), EXCLUSIVE)
    levels = [urgency_level(text, screen) for text in texts]
    table = np.reshape(levels, (-1, len(counterfactuals.WORDINGS))).tolist()
    for row in counterfactuals.summary(results | counterfactuals.urgency_changes(table)):
        print(f"{row.pop('sign'):11}", "; ".join(starmap(cell, row.items())))


if __name__ == "__main__":
    main()
