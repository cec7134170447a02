"""How often the test of the whole service finds a slower group, and how often it cries wolf.

    python benchmarks/service_fairness_power.py [--runs N]

Everything is simulated: 3,000 requests in 33 areas at three urgencies, ten overlapping groups and
four languages. The first group has 200 requests, and leans towards slow areas and routine work, so
that a comparison which allowed for neither would find a gap where there is none. About a fifth of
the requests are still waiting for an outcome.
"""

import argparse
from collections.abc import Callable
from itertools import chain

import numpy as np

from triage.nlp.evaluation.metrics import Numbers, wilson
from triage.nlp.fairness.journeys import Measure, compare
from triage.nlp.fairness.significance import BETTER, WORSE

REQUESTS, GROUP, AREAS, SLOWER = 3000, 200, 33, 1.5
SHARES = (0.3, 0.2, 0.15, 0.1, 0.1, 0.05, 0.03, 0.02, 0.01, 0.04, 0.03, 0.02, 0.01)
Shape = Callable[[np.random.Generator], Numbers]
SHAPES: dict[str, Shape] = {
    "exponential": lambda random: random.exponential(1, REQUESTS),
    "log-normal, σ 1": lambda random: random.lognormal(0, 1, REQUESTS),
    "log-normal, σ 1.5": lambda random: random.lognormal(0, 1.5, REQUESTS),
}


def simulate(seed: int, shape: Shape, slower: float) -> dict[str, list[str | None]]:
    """Each measure's verdicts. The first group waits `slower` times as long, at each step."""
    random = np.random.default_rng(seed)
    common = 1 / np.arange(1, AREAS + 1)
    area = random.choice(AREAS, REQUESTS, p=common / common.sum())
    urgency = random.choice(3, REQUESTS, p=[0.7, 0.2, 0.1])
    pace = random.lognormal(0, 0.4, AREAS)[area] * np.array([1, 0.5, 0.1])[urgency]
    first = np.zeros(REQUESTS, bool)
    first[random.choice(REQUESTS, GROUP, replace=False, p=pace / pace.sum())] = True
    sets = np.column_stack([first, random.random((REQUESTS, len(SHARES))) < SHARES])

    age, slowness = random.uniform(0, 365, REQUESTS), pace * np.where(first, slower, 1)
    review = 5 * slowness * shape(random)
    outcome = review + 60 * slowness * shape(random)

    def happens(chance: float | Numbers, among: Numbers | bool = True) -> Numbers:
        return np.where(among, random.random(REQUESTS) < chance, np.nan)

    lawyer = happens(random.uniform(0.1, 0.4, AREAS)[area], outcome < age)
    measures = {
        "unreadable": Measure(happens(0.01)),
        "no_suggestion": Measure(happens(random.uniform(0, 0.1, AREAS)[area])),
        "missed_danger": Measure(happens(0.2, urgency == 2)),
        "review_wait": Measure(np.minimum(review, age), ended=review < age),
        "outcome_wait": Measure(np.minimum(outcome, age), ended=outcome < age),
        "lawyer": Measure(lawyer, BETTER),
        "nothing": Measure((1 - lawyer) * happens(0.4)),
    }
    # Nothing is shown, since only the verdicts are wanted.
    results = compare(measures, sets, area * 3 + urgency, np.zeros(sets.shape[1], bool))
    return {name: [result.verdict for result in found] for name, found in results.items()}


def rate(hits: list[bool]) -> str:
    low, high = wilson(sum(hits), len(hits))
    return f"{np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200)
    runs = range(parser.parse_args().runs)
    print("| Waits | A slower group is found | Any alarm with no gap |\n|---|---|---|")
    for number, (name, shape) in enumerate(SHAPES.items()):
        seeds = [number * len(runs) + run for run in runs]
        slow = (simulate(seed, shape, SLOWER) for seed in seeds)
        found = [WORSE in (it["review_wait"][0], it["outcome_wait"][0]) for it in slow]
        fair = ({*chain(*simulate(seed, shape, 1).values())} for seed in seeds)
        alarms = [WORSE in verdicts or BETTER in verdicts for verdicts in fair]
        print(f"| {name} | {rate(found)} | {rate(alarms)} |", flush=True)


if __name__ == "__main__":
    main()
