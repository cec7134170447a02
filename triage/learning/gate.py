"""The gate that keeps a worse model from becoming the active one. Only `switch` activates."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cached_property

from django.db import transaction
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import ModelError, Refused
from triage.core.progress import Progress, silent
from triage.learning import signs, storage, training
from triage.learning.comparison import Finding, Outcome, compare
from triage.learning.evaluation import HeldOut, evaluate, predict_unseen
from triage.learning.models import Activation, ModelVersion

Kind = Activation.Kind
# Each with its baseline, if it has one.
Findings = list[tuple[ModelVersion | None, Finding]]
NOT_COMPARED = "It was not compared with another model."
NO_AREAS = "Every area that it knows has been retired."


class Situation:
    """What a verdict rests on besides the labels. Once that has changed, the verdict is void."""

    def __init__(self) -> None:
        # Read first, so that an activation between these reads shows as a change.
        self.activation = Activation.objects.order_by("pk").last()
        self.active = ModelVersion.objects.active()
        self.areas = list(Area.objects.current())

    @cached_property
    def digest(self) -> str:
        return training.areas_digest(self.areas)

    @cached_property
    def earlier(self) -> list[ModelVersion]:
        """Versions that were once active and have not been matched since a person last chose.

        Without them, each version could lose a little to the last, and the losses would add up.
        """
        ahead = self.activation.ahead if self.activation else []
        return list(ModelVersion.objects.filter(pk__in=ahead).order_by("pk"))

    def still_holds(self) -> bool:
        """If so, it goes on holding until the caller's transaction ends."""
        _lock()
        now = Situation()
        return (now.activation, now.digest) == (self.activation, self.digest)


@dataclass(frozen=True)
class Verdict:
    """`against` is the version that was active, and `ahead` holds those not yet matched."""

    outcome: Outcome
    explanation: str
    against: int | None = None
    comparison: dict[str, object] = field(default_factory=dict)
    ahead: list[int] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.outcome == Outcome.PASSED


def judge(
    candidate: ModelVersion, progress: Progress = silent, situation: Situation | None = None
) -> Verdict:
    """Compare the candidate with each baseline, and store the verdict on the candidate.

    It passes only if every comparison does. Any that it loses refuses it. One that would pass is
    left to a person if signs of who is writing sway it clearly more than the active version.
    """
    situation = situation or Situation()
    findings = list(_findings(candidate, situation, progress))
    active = situation.active
    if active and active != candidate and verdict_of(findings, situation).passed:
        findings += [(None, doubt) for doubt in signs.doubts(candidate, active, progress)]
    return _store(candidate, verdict_of(findings, situation))


def verdict_of(findings: Findings, situation: Situation) -> Verdict:
    findings = findings or [(None, Finding(Outcome.UNDECIDED, NOT_COMPARED))]
    outcomes = {finding.outcome for _, finding in findings}
    outcome = next(o for o in (Outcome.REFUSED, Outcome.UNDECIDED, Outcome.PASSED) if o in outcomes)
    deciding = [finding for _, finding in findings if finding.outcome == outcome]
    behind = {baseline.pk for baseline, finding in findings if baseline and finding.behind}
    measured = {baseline for baseline, finding in findings if finding.result}
    unmeasured = {it for it in (situation.active, *situation.earlier) if it not in measured}
    return Verdict(
        outcome,
        " ".join(finding.explanation for finding in deciding),
        situation.active.pk if situation.active else None,
        asdict(deciding[0].result) if deciding[0].result else {},
        sorted(behind | {version.pk for version in unmeasured if version and version.labelled}),
    )


def activate_if_good(
    candidate: ModelVersion,
    by: User | None,
    progress: Progress = silent,
    asked_at: datetime | None = None,
) -> Verdict:
    """A person's choice of version since this was asked for, such as a rollback, is not undone."""
    chosen = Activation.objects.exclude(reason="").filter(at__gt=asked_at or timezone.now())
    while True:
        situation = Situation()
        verdict = judge(candidate, progress, situation)
        with transaction.atomic():
            if not situation.still_holds():
                continue
            if not verdict.passed or candidate == situation.active:
                return verdict
            if choice := chosen.order_by("pk").last():
                said = f"Someone chose version {choice.version_id} meanwhile. {verdict.explanation}"
                undecided = replace(verdict, outcome=Outcome.UNDECIDED, explanation=said)
                return _store(candidate, undecided)
            switch(candidate, by, verdict.explanation, Kind.PASSED, ahead=verdict.ahead)
            return verdict


def override(candidate: ModelVersion, by: User | None, reason: str) -> None:
    """Activate at once, whatever the gate says. This is also how to roll back."""
    if not reason.strip():
        raise Refused("Give a reason for choosing it. The reason is kept with the version.")
    if candidate.activations.exists():
        kind = Kind.ROLLBACK
    else:
        kind = Kind.OVERRIDDEN if candidate.gate.get("outcome") == Outcome.REFUSED else Kind.CHOSEN
    switch(candidate, by, candidate.gate.get("explanation", NOT_COMPARED), kind, reason.strip())


@transaction.atomic
def switch(
    version: ModelVersion,
    by: User | None,
    verdict: str,
    kind: Activation.Kind = Kind.UNCOMPARED,
    reason: str = "",
    ahead: list[int] | None = None,
) -> None:
    """Make it the active version. Workers look for that before each job."""
    if version.trained_at is None:
        raise Refused(f"{version} has not finished training.")
    _lock()
    now = Situation()
    if now.active == version:
        return
    if not version.knows_any(now.areas):
        raise Refused(f"{version} cannot be used. {NO_AREAS} Bring those areas back first.")
    ModelVersion.objects.filter(active=True).update(active=False)
    version.active = True
    version.save(update_fields=["active"])
    version.activations.create(
        by=by, verdict=verdict, kind=kind, reason=reason, areas_digest=now.digest, ahead=ahead or []
    )
    how = f" ({kind.label.lower()})" if reason else ""
    audit.record(by, audit.Action.CHANGED, f"Activated model version {version.pk}{how}")


def _lock() -> None:
    """The oldest row serves as the lock, as there may be no active one."""
    ModelVersion.objects.select_for_update(no_key=True).only("pk").order_by("pk").first()


def _store(candidate: ModelVersion, verdict: Verdict) -> Verdict:
    candidate.gate = asdict(verdict) | {"passed": verdict.passed}
    candidate.save(update_fields=["gate"])
    return verdict


def _findings(
    candidate: ModelVersion, situation: Situation, progress: Progress
) -> Iterator[tuple[ModelVersion | None, Finding]]:
    if not candidate.knows_any(situation.areas):
        yield None, Finding(Outcome.REFUSED, NO_AREAS)
        return
    try:
        storage.load(candidate.file.name)
    except ModelError as error:
        yield None, Finding(Outcome.REFUSED, str(error))
        return
    required = [situation.active] if situation.active else []
    try:
        required.append(training.day_one_model(situation.areas, progress))
    except ModelError as error:
        yield None, Finding(Outcome.UNDECIDED, f"The day-one model could not be made. {error}")
    # A day-one model stands in while a trained version is out, and need not be as good.
    earlier = [it for it in situation.earlier if not (candidate.day_one and it.labelled)]

    predict_unseen(candidate, progress)
    ours = evaluate(candidate)
    for baseline in dict.fromkeys([*required, *earlier]):
        if baseline != candidate and baseline.knows_any(situation.areas):
            for finding in _against(baseline, candidate, ours, progress):
                if baseline in required or finding.outcome != Outcome.UNDECIDED:
                    yield baseline, finding
    for doubt in _untested_losses(candidate, situation):
        yield None, Finding(Outcome.UNDECIDED, doubt)


def _against(
    baseline: ModelVersion, candidate: ModelVersion, ours: HeldOut, progress: Progress
) -> Iterator[Finding]:
    # A baseline whose file is lost must not block its replacement. Its stored predictions serve.
    with suppress(ModelError):
        predict_unseen(baseline, progress)
    name = f"version {baseline.pk}{' (day-one model)' * baseline.day_one}"
    finding = compare(ours, evaluate(baseline), name)
    yield finding
    retired = set(candidate.area_ids) - {area.pk for area in ours.areas}
    if finding.outcome == Outcome.PASSED and retired & set(baseline.area_ids):
        # Retiring an area for a while must not hide a loss in it.
        new, old = (HeldOut.load(version, retired=True) for version in (candidate, baseline))
        whole = compare(new, old, f"{name}, counting retired areas")
        if whole.outcome == Outcome.REFUSED:
            yield whole


def _untested_losses(candidate: ModelVersion, situation: Situation) -> Iterator[str]:
    """What the service would give up in areas that no comparison covers."""
    if (active := situation.active) and active.labelled:
        dropped = set(active.area_ids) - set(candidate.area_ids)
        if names := [area.name for area in situation.areas if area.pk in dropped]:
            yield f"Unlike version {active.pk}, it was not trained on: {'; '.join(names)}."
    if names := candidate.record.get("areas_not_learned"):
        yield f"It had too few labels to learn, and would never suggest: {'; '.join(names)}."
