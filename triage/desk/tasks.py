from triage.core.progress import Progress
from triage.desk import findings, matters, queue
from triage.intake.stages import Trigger
from triage.intake.triggers import fire, would_start
from triage.jobs.models import Queue
from triage.jobs.registry import task


@task(
    "desk.prefetch",
    "Get the next requests ready",
    Queue.BACKGROUND,
    due=lambda: any(would_start(Trigger.COMING_UP, queue.coming_up())),
)
def prefetch(progress: Progress) -> None:
    fire(Trigger.COMING_UP, queue.coming_up())


@task(
    "desk.new_day",
    "Bring deadlines a day nearer",
    Queue.BACKGROUND,
    due=lambda: findings.due_to_be_placed().exists(),
)
def new_day(progress: Progress) -> None:
    findings.start_the_day()


@task(
    "desk.email_lawyers",
    "E-mail lawyers",
    Queue.BACKGROUND,
    due=lambda: matters.notices_owed().exists(),
)
def email_lawyers(progress: Progress) -> None:
    matters.send_notices()
