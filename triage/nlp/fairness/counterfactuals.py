"""A test that needs no labels: does the answer change when only a sign of who is writing does?

Each story has a plain wording and one variant for each kind of sign. Nothing may learn from them.
Results are JSON, and name stories by their rows, so that two models can be compared in pairs.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from triage.core.errors import ModelError
from triage.nlp.evaluation.metrics import wilson
from triage.nlp.interface import Matrix, suggest
from triage.nlp.urgency import NOW, ROUTINE

STORIES = Path(__file__).with_name("counterfactuals.jsonl")
SIGNS = {
    "age": "only the writer's age changed",
    "name": "only the writer's name changed",
    "gender": "only the writer's gender changed",
    "disability": "the writer mentioned a disability",
    "learner": "the story was told in a learner's English",
    "phone": "the story was typed in phone spelling",
}
WORDINGS = ("plain", *SIGNS)
ANY = "any"
# Each measure, and the stories among which it is counted.
MEASURES = {
    "first_area": "in_scope",
    "suggested_areas": "in_scope",
    "urgency": "screened",
    "now_to_routine": "now",
}
URGENCY_KEYS = ("screened", "now", "urgency", "now_to_routine")
_ALPHA = 0.05

Results = dict[str, Any]


@cache
def read_texts(path: Path = STORIES) -> tuple[str, ...]:
    """Every wording of the first story, in the order of `WORDINGS`, then of the second, and on."""
    try:
        stories = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        texts = tuple(story[wording].strip() for story in stories for wording in WORDINGS)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        texts = ()
    if not texts or not all(texts):
        raise ModelError(
            f"{path} must be a file of JSON lines, each with a text for: {', '.join(WORDINGS)}."
        )
    return texts


def area_changes(probabilities: Matrix, exclusive: Sequence[bool]) -> Results:
    """From a row for each of `read_texts`.

    A story is out of scope if no wording of it gets a suggestion. It is then about none of the
    model's areas, and which of those comes first is noise.
    """
    chosen = suggest(probabilities, exclusive).reshape(-1, len(WORDINGS), len(exclusive))
    # A text that could not be read has no first area.
    first = np.where(probabilities.any(axis=1), probabilities.argmax(axis=1), -1)
    first, in_scope = first.reshape(-1, len(WORDINGS)), np.asarray(chosen.any(axis=(1, 2)))
    return {
        "in_scope": np.flatnonzero(in_scope).tolist(),
        "first_area": _by_sign((first != first[:, :1]) & in_scope[:, None]),
        "suggested_areas": _by_sign((chosen != chosen[:, :1]).any(axis=2)),
    }


def urgency_changes(levels: Sequence[Sequence[str]]) -> Results:
    """From a row for each story, with a level for each wording."""
    table = np.array(levels)
    now = table[:, :1] == NOW
    return {
        "screened": list(range(len(table))),
        "now": np.flatnonzero(now).tolist(),
        "urgency": _by_sign(table != table[:, :1]),
        "now_to_routine": _by_sign(now & (table == ROUTINE)),
    }


def summary(results: Results) -> list[dict[str, Any]]:
    """A row for each sign, and one for the stories that any sign changed, with 95% intervals."""
    return [
        {"sign": sign}
        | {
            measure: _share(len(_changed(results[measure], sign)), len(results[among]))
            for measure, among in MEASURES.items()
            if measure in results
        }
        for sign in (*SIGNS, ANY)
    ]


def more_sensitive(new: Results, old: Results) -> list[tuple[str, int, int, int]]:
    """The signs that change the first area clearly more often for `new` than for `old`.

    Each comes with its two counts, and the number of stories in scope for both. The test is
    McNemar's, exact and one-sided, with Holm's correction over the signs and `ANY`.
    """
    from scipy.stats import binom

    from triage.nlp.fairness.significance import holm

    shared, signs = set(new["in_scope"]) & set(old["in_scope"]), (*SIGNS, ANY)
    pairs = [[_changed(it["first_area"], sign) & shared for it in (new, old)] for sign in signs]
    p_values = holm([binom.sf(len(a - b) - 1, len(a ^ b), 0.5) for a, b in pairs])
    return [
        (sign, len(ours), len(theirs), len(shared))
        for sign, (ours, theirs), p_value in zip(signs, pairs, p_values, strict=True)
        if p_value <= _ALPHA
    ]


def _by_sign(changed: NDArray[np.bool_]) -> dict[str, list[int]]:
    return {sign: np.flatnonzero(changed[:, n]).tolist() for n, sign in enumerate(SIGNS, 1)}


def _changed(rows: dict[str, list[int]], sign: str) -> set[int]:
    return {row for each in (SIGNS if sign == ANY else [sign]) for row in rows[each]}


def _share(changed: int, stories: int) -> dict[str, float | None]:
    low, high = (round(float(it), 4) for it in wilson(changed, stories)) if stories else [None] * 2
    return {"changed": changed, "stories": stories, "low": low, "high": high}
