from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from reporting import operations, reports, service_fairness
from triage.accounts.models import User
from triage.core.errors import ModelError, Refused
from triage.core.progress import Progress
from triage.jobs.models import OPEN, Job, Queue, State
from triage.jobs.registry import Continue, Task, task
from triage.jobs.snapshots import Snapshot
from triage.learning.data import has_group_to_debias
from triage.learning.evaluation import predict_unseen, untested
from triage.learning.models import ModelVersion
from triage.nlp.debiasing import NO_GROUP

SECONDS_A_TURN = 3
# Figures that someone is reading rest only this long for each so many requests that they count.
REST_WHILE_READ, REQUESTS_A_REST = timedelta(minutes=1), 3000


@task(
    "reporting.refresh",
    "Work out reports",
    Queue.BACKGROUND,
    due=lambda: reports.next_outdated() is not None,
)
def refresh(progress: Progress, version_id: int | None = None) -> None:
    """One version's report, or else each that is needed, giving other jobs a turn in between.

    The active version, and one that is asked for, are first tested on any new labels.
    """
    if not (chosen := version_id or reports.next_outdated()):
        return
    version = ModelVersion.objects.get(pk=chosen)
    if (version_id or version.active) and untested(version).exists():
        with suppress(ModelError):  # The job below shows it, and the report still gets made.
            predict_unseen(version, progress, SECONDS_A_TURN)
        if untested(version).exists() and not _testing(version):
            test_version.start(version_id=version.pk)
        reports.compute(version, progress)
    else:
        reports.up_to_date(version, progress)
    if not version_id and reports.next_outdated() not in (None, chosen):
        raise Continue


@task("reporting.test_version", "Test a model on new labels", Queue.BACKGROUND, last=True)
def test_version(progress: Progress, version_id: int) -> None:
    """After a large import. It takes turns with the backlogs, which screen for emergencies."""
    version = ModelVersion.objects.get(pk=version_id)
    predict_unseen(version, progress, SECONDS_A_TURN)
    if untested(version).exists():
        raise Continue
    reports.compute(version, progress)


def updating(version: ModelVersion) -> Job | None:
    """An open job that may be about to change this version's report."""
    return refresh.latest(state__in=OPEN) or _testing(version)


def _testing(version: ModelVersion) -> Job | None:
    return test_version.latest(state__in=OPEN, arguments__version_id=version.pk)


@task("reporting.compare_debiasing", "Compare debiasing methods", Queue.TRAINING)
def compare_debiasing(progress: Progress) -> None:
    from reporting import debiasing

    debiasing.compute(progress)


def start_comparison(by: User | None = None) -> Job | None:
    """Queue a comparison of the debiasing methods, unless one is under way."""
    if not has_group_to_debias():
        raise Refused(NO_GROUP)
    return compare_debiasing.start_once(by)


def awaited_job(by: User) -> Job | None:
    """The job that will supply a missing report. One that failed is shown, and not started over."""
    job = refresh.latest()
    if job is None or job.state == State.DONE:
        return refresh.start_once(by) or refresh.latest()
    return job


@task(
    "reporting.keep_figures",
    "Work out the operations figures",
    Queue.BACKGROUND,
    due=operations.usual_is_due,
)
def keep_figures(progress: Progress, **period: str) -> None:
    operations.keep(**_days(period))
    if not period:
        operations.month_so_far.refresh()


@task(
    "reporting.keep_service_fairness",
    "Compare groups and languages",
    Queue.BACKGROUND,
    due=lambda: service_fairness.is_due(**operations.usual()),
    last=True,
)
def keep_service_fairness(progress: Progress, **period: str) -> None:
    service_fairness.kept(**_days(period)).refresh()


def _days(period: dict[str, str]) -> dict[str, date]:
    return {name: date.fromisoformat(day) for name, day in period.items()} or operations.usual()


def job_for(work: Task, by: User, period: dict[str, str]) -> Job:
    """The period's latest job, or a new one if that is done. A failed one is not started over."""
    job = work.latest(arguments=period)
    return job if job and job.state != State.DONE else work.start(by, **period)


def service_fairness_or_job(
    by: User, first: date, last: date
) -> tuple[Snapshot[dict[str, Any]] | None, Job | None]:
    """The kept figures, and the job that is to supply them or to bring them up to date."""
    kept = service_fairness.latest(first, last)
    if kept and (
        not kept.at
        or timezone.now() - kept.at
        < REST_WHILE_READ * (1 + kept.figures["requests"] // REQUESTS_A_REST)
        or service_fairness.kept(first, last).is_fresh(kept)
    ):
        return kept, None
    months = {"first": f"{first:%Y-%m}-01", "last": f"{last:%Y-%m}-01"}
    return kept, job_for(keep_service_fairness, by, months)
