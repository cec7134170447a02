from datetime import date

from reporting import operations, reports
from triage.accounts.models import User
from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.jobs.models import Job, Queue, State
from triage.jobs.registry import Continue, task
from triage.learning.data import has_group_to_debias
from triage.learning.models import ModelVersion
from triage.nlp.debiasing import NO_GROUP


@task(
    "reporting.refresh",
    "Work out reports",
    Queue.BACKGROUND,
    due=lambda: reports.next_outdated() is not None,
)
def refresh(progress: Progress, version_id: int | None = None) -> None:
    """One version's report, or else each that is needed, giving other jobs a turn in between."""
    if chosen := version_id or reports.next_outdated():
        reports.up_to_date(ModelVersion.objects.get(pk=chosen), progress)
        if not version_id and reports.next_outdated() not in (None, chosen):
            raise Continue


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
    days = {name: date.fromisoformat(day) for name, day in period.items()}
    operations.keep(**days or operations.usual())
