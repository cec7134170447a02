"""Two model versions, on the areas that they share and on labels that neither was fitted to."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from triage.intake.models import Group
from triage.learning.data import memberships
from triage.learning.evaluation import HeldOut
from triage.nlp.evaluation import metrics
from triage.nlp.fairness.significance import worse_groups

# A few requests cannot prove even a large loss, so one beyond this is refused without proof.
TOLERATED_LOSS = 0.01
# A fair comparison has this many requests with an area to find, and as many with one to leave out.
FEWEST_REQUESTS = 20


class Outcome(StrEnum):
    PASSED = "passed"
    REFUSED = "refused"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Finding:
    """`result` is None where there was nothing to measure."""

    outcome: Outcome
    explanation: str
    result: metrics.PairedComparison | None = None

    @property
    def behind(self) -> bool:
        return self.result is not None and (self.result.difference.value or 0) < 0


def compare(new: HeldOut, old: HeldOut, name: str) -> Finding:
    """What the candidate's predictions show against a baseline's. Sentences call that `name`."""
    shared = [area for area in new.areas if area in old.areas]
    new_columns, old_columns = ([side.areas.index(it) for it in shared] for side in (new, old))
    request_ids, new_rows, old_rows = np.intersect1d(
        new.request_ids, old.request_ids, return_indices=True
    )
    truth = new.truth[new_rows][:, new_columns]
    judged = ~np.isnan(truth).all(axis=1)
    truth, request_ids = truth[judged], request_ids[judged]
    ours = new.suggested[new_rows[judged]][:, new_columns]
    theirs = old.suggested[old_rows[judged]][:, old_columns]

    with_yes, with_no = (int((truth == label).any(axis=1).sum()) for label in (1, 0))
    if min(with_yes, with_no) < FEWEST_REQUESTS:
        lacking = "applies" if with_yes <= with_no else "was ruled out"
        return Finding(
            Outcome.UNDECIDED,
            f"A fair test against {name} needs {FEWEST_REQUESTS} labelled requests in which one of "
            f"their areas {lacking}, and whose answers neither had seen. "
            f"The service has {min(with_yes, with_no)}.",
        )
    result = metrics.compare(truth, ours, theirs)
    scope = "" if len(shared) == len(new.areas) == len(old.areas) else ", in their shared areas"
    now, before = (metrics.count(truth, side).sum() for side in (ours, theirs))
    figures = (
        f"on {len(truth):,} requests whose answers neither had seen{scope}, it found {now.tp:,} of "
        f"{now.cases:,} areas against {before.tp:,}, and its wrong suggestions came to {now.fp:,} "
        f"against {before.fp:,}."
    )
    if result.worse or (result.difference.value or 0) < -TOLERATED_LOSS:
        return Finding(Outcome.REFUSED, f"It is worse than {name}: {figures}", result)
    if not result.candidate.value:
        return Finding(Outcome.REFUSED, f"Like {name}, it finds nothing: {figures}", result)
    groups = list(Group.objects.filter(retired=False, approved=True))
    if harmed := worse_groups(truth, ours, theirs, memberships(request_ids, groups)):
        who = "; ".join(groups[column].name for column in harmed)
        explanation = f"It is significantly worse than {name} for: {who}. Overall, {figures}"
        return Finding(Outcome.REFUSED, explanation, result)
    standing = "better than" if result.better else "about as good as"
    return Finding(Outcome.PASSED, f"It is {standing} {name}: {figures}", result)
