from annotation import line, summary
from triage.core.progress import Progress
from triage.jobs.models import Queue
from triage.jobs.registry import task


@task(
    "annotation.rank_texts",
    "Order the texts to annotate",
    Queue.BACKGROUND,
    due=line.ranking.is_due,
)
def rank_texts(progress: Progress) -> None:
    line.ranking.refresh(progress)


@task(
    "annotation.measure_agreement",
    "Measure annotators' agreement",
    Queue.BACKGROUND,
    due=summary.figures.is_due,
)
def measure_agreement(progress: Progress) -> None:
    summary.figures.refresh()
