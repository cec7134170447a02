"""The gate that keeps a worse model from becoming the active one."""

from dataclasses import asdict, dataclass, field

import numpy as np
from django.db import transaction

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.core.progress import Progress, silent
from triage.intake.models import Group
from triage.learning.data import Labelled, memberships
from triage.learning.evaluation import HeldOut, evaluate, predict_unseen
from triage.learning.models import Activation, ModelVersion
from triage.nlp.evaluation import metrics
from triage.nlp.fairness.significance import worse_groups

# A few requests cannot prove even a large loss, so one beyond this is refused without proof.
TOLERATED_LOSS = 0.01


@dataclass(frozen=True)
class Verdict:
    passed: bool
    explanation: str
    against: int | None = None
    comparison: dict[str, object] = field(default_factory=dict)


def judge(candidate: ModelVersion, progress: Progress = silent) -> Verdict:
    """Compare the candidate with the active version, and store the verdict on the candidate."""
    active = ModelVersion.objects.active()
    against = active.pk if active else None
    if active is None or not active.labelled:
        verdict = Verdict(True, "No active model was trained on labels.", against)
    elif active.labelled == active.data.get("other_languages"):
        verdict = Verdict(True, "The active model has no labels in English to test.", against)
    elif set(active.area_ids) != set(candidate.area_ids):
        verdict = Verdict(True, "The active model has other areas.", against)
    else:
        labelled = Labelled.load(list(Area.objects.filter(pk__in=active.area_ids)))
        for version in (candidate, active):
            predict_unseen(version, labelled, progress)
        verdict = _compare(evaluate(candidate), evaluate(active), active)
    candidate.gate = asdict(verdict)
    candidate.save(update_fields=["gate"])
    return verdict


def activate_if_good(
    candidate: ModelVersion, by: User | None, progress: Progress = silent
) -> Verdict:
    while True:
        verdict = judge(candidate, progress)
        with transaction.atomic():
            # Another version may have become active during the comparison.
            if _lock_active() == verdict.against:
                if verdict.passed:
                    switch(candidate, by, verdict.explanation)
                return verdict


def override(candidate: ModelVersion, by: User | None, reason: str) -> None:
    """Activate at once, whatever the gate says. This is also how to roll back."""
    if not reason.strip():
        raise Refused("Give a reason for overriding the gate. It is kept with the version.")
    switch(candidate, by, candidate.gate.get("explanation", "Not compared."), reason.strip())


@transaction.atomic
def switch(version: ModelVersion, by: User | None, verdict: str, reason: str = "") -> None:
    """Make it the active version. Workers look for that before each job."""
    if version.trained_at is None:
        raise Refused(f"{version} has not finished training.")
    if _lock_active() == version.pk:
        return
    ModelVersion.objects.filter(active=True).update(active=False)
    version.active = True
    version.save(update_fields=["active"])
    Activation.objects.create(version=version, by=by, verdict=verdict, reason=reason)
    how = ", overriding the gate" if reason else ""
    audit.record(by, audit.Action.CHANGED, f"Activated model version {version.pk}{how}")


def _lock_active() -> int | None:
    """The active version's id. The oldest row serves as the lock, as there may be no active one."""
    ModelVersion.objects.select_for_update(no_key=True).only("pk").order_by("pk").first()
    return ModelVersion.objects.filter(active=True).values_list("pk", flat=True).first()


def _compare(new: HeldOut, old: HeldOut, active: ModelVersion) -> Verdict:
    shared, new_rows, old_rows = np.intersect1d(
        new.request_ids, old.request_ids, return_indices=True
    )
    old_columns = [old.areas.index(area) for area in new.areas]
    outcomes = new.truth[new_rows], new.suggested[new_rows], old.suggested[old_rows][:, old_columns]
    result = metrics.compare(*outcomes)
    if result.difference.value is None:
        return Verdict(
            False,
            f"No labelled request is a fair test of both this and version {active.pk}.",
            active.pk,
        )
    figures = (
        f"F1 is {result.candidate.value:.3f} against {result.baseline.value:.3f} for version "
        f"{active.pk}, on {len(shared):,} requests held out from both."
    )
    groups = list(Group.objects.filter(retired=False))
    harmed = [groups[i].name for i in worse_groups(*outcomes, memberships(shared, groups))]
    if result.worse or result.difference.value < -TOLERATED_LOSS:
        passed, finding = False, "It is worse."
    elif harmed:
        passed, finding = False, f"It is significantly worse for: {'; '.join(harmed)}."
    else:
        passed, finding = True, "It is better." if result.better else "It is no worse."
    return Verdict(passed, f"{finding} {figures}", active.pk, asdict(result))
