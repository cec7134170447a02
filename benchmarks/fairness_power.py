"""How often the fairness report finds a planted gap, and how often it raises a false alarm.

    python benchmarks/fairness_power.py [--planted 500] [--null 1500] [--recall 0.62]

The simulated service is sized like the one in Mistica et al. (2021): 3,154 requests with 1.5 true
areas each, a precision near 0.75, and six overlapping groups. Some requests are harder than others,
so errors cluster within a request. Any verdict of worse or better counts as an alarm, whether it is
on a group, on "not stated" or on a pair of groups.
"""

import argparse

import numpy as np
from tqdm import trange

from triage.nlp.evaluation.metrics import Numbers, wilson
from triage.nlp.fairness.assessment import reach_verdicts
from triage.nlp.fairness.significance import BETTER, WORSE

REQUESTS, AREAS = 3154, 33
GROUP_SIZES = (102, 54, 91, 104, 175, 1686)
PLANTED_LABELS, PLANTED_GAP = 200, 0.15


def simulate(
    seed: int, recall: float, gap: float, requests: int = REQUESTS
) -> tuple[Numbers, Numbers, Numbers]:
    """Truth, suggestions and members. With a gap, the first group has 200 labels and suffers it."""
    random = np.random.default_rng(seed)
    common = -np.log(np.arange(1, AREAS + 1))
    ranks = np.argsort(np.argsort(-(common + random.gumbel(size=(requests, AREAS)))))
    truth = ranks < 1 + random.poisson(0.5, (requests, 1))
    members = np.column_stack([random.permutation(requests) < size for size in GROUP_SIZES])
    if gap:
        members[:, 0] = truth.sum(axis=1).cumsum() <= PLANTED_LABELS
    usual = recall - gap * members[:, :1]
    found = random.beta(4 * usual, 4 * (1 - usual))
    wrong = random.gamma(2, 0.25 * recall / (AREAS - 1.5), (requests, 1))
    return truth.astype(float), random.random(truth.shape) < np.where(truth, found, wrong), members


def verdicts(seed: int, recall: float, gap: float) -> list[str]:
    return [finding.verdict for finding in reach_verdicts(*simulate(seed, recall, gap)).findings]


def show(what: str, hits: list[bool], target: str) -> None:
    low, high = wilson(sum(hits), len(hits))
    print(f"{what}: {np.mean(hits):.1%} of {len(hits)} ({low:.1%} to {high:.1%}); target {target}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--planted", type=int, default=500, help="runs with a planted gap")
    parser.add_argument("--null", type=int, default=1500, help="runs with no gap")
    parser.add_argument("--recall", type=float, default=0.62, help="everyone else's recall")
    options = parser.parse_args()
    if options.planted:
        runs = (
            verdicts(seed, options.recall, PLANTED_GAP)
            for seed in trange(options.planted, disable=None)
        )
        show("Planted gap found", [run[0] == WORSE for run in runs], "80% or more")
    if options.null:
        runs = (
            verdicts(10**6 + seed, options.recall, 0) for seed in trange(options.null, disable=None)
        )
        show("Any false alarm", [WORSE in run or BETTER in run for run in runs], "5% or less")


if __name__ == "__main__":
    main()
