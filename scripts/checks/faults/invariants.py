"""What must hold once the faults are over. Import it only after Django is set up."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from zipfile import ZipFile

from django.db.models import Count, Q, QuerySet

from annotation.models import SUBMITTED, Annotation
from benchmarks.service import write_rows
from scripts.checks.demo_stories import STORIES
from scripts.checks.faults.load import MARK, Load, new_story
from scripts.checks.faults.rig import Rig
from triage.areas.models import Area
from triage.desk.models import Case, Review
from triage.intake.models import Request, Step
from triage.jobs.models import Job, State
from triage.learning.models import ModelVersion


class Check(NamedTuple):
    what: str
    of: int
    wrong: int


def unread() -> QuerySet[Request]:
    """Requests that lack a screening or a suggestion."""
    done = Step.objects.filter(status=Step.Status.DONE).values("request")
    screened = Q(pk__in=done.filter(stage="words")) & Q(pk__in=done.filter(stage="meaning"))
    return _in_need().filter(Q(suggestion=None) | ~screened)


def _in_need() -> QuerySet[Request]:
    """Those imported with labels are past cases, which never enter the queue."""
    return Request.objects.exclude(case__state=Case.State.LABELLED)


def check_active_model(load: Load) -> None:
    """The file is read here too, since the web server may hold the model in memory."""
    with ZipFile(ModelVersion.objects.get(active=True).file.path) as archive:
        if archive.testzip():
            raise AssertionError("The active model's file is damaged.")
    load.call("POST", "/api/v1/classify/", load.staff, json={"text": new_story()})


def failures(load: Load) -> Iterator[Check]:
    """A job may fail only for a cause that this script gave it, and its page must say so."""
    failed = list(Job.objects.filter(state=State.FAILED))
    for (title, error), times in Counter((job.title, job.error) for job in failed).items():
        print(f"Failed {times} time{'s' * (times > 1)}: {title}. {error}")
    causes = ("No space left", "worker died", "losing the database")
    pages = [load.call("GET", job.get_absolute_url(), load.staff).text for job in failed]
    shown = sum(any(cause in page for cause in causes) for page in pages)
    yield Check("Failed jobs show their cause", len(failed), len(failed) - shown)


def acknowledged(load: Load, seeded: int) -> Iterator[Check]:
    stored = dict(Request.objects.values_list("reference", "text"))
    yield _kept("Requests survive", load.requests, stored)
    yield _kept("Imported requests survive", load.imported, stored)
    sent = seeded + len(load.requests) + len(load.imported)
    yield Check("No request is stored twice", sent, abs(len(stored) - sent))

    names = dict(Area.objects.values_list("pk", "name"))
    submitted = Annotation.objects.filter(state__in=SUBMITTED).values_list("pk", "areas")
    votes = {pk: (names[int(a)], sure) for pk, areas in submitted for a, sure in areas.items()}
    yield _kept("Annotations survive", load.annotations, votes)
    reviews = list(Review.objects.values_list("request__reference", "areas__name"))
    yield _kept("Reviews survive", load.reviews, dict(reviews))
    yield Check("No review is stored twice", len(reviews), len(reviews) - len(dict(reviews)))
    yield Check("Requests are screened and scored", _in_need().count(), unread().count())
    yield Check("Clients meet no error but 503", len(load.answers), load.surprises.total())


def jobs_and_models(rig: Rig, load: Load, jobs: QuerySet[Job]) -> Iterator[Check]:
    yield Check("Jobs are done", jobs.count(), jobs.exclude(state=State.DONE).count())
    asked = ModelVersion.objects.filter(pk__in=load.versions).annotate(times=Count("activations"))
    once = asked.trained().filter(times__lte=1).exclude(evaluation={}).exclude(gate={})
    yield Check("Training runs finish once", len(load.versions), len(load.versions) - once.count())
    named = {version.file.name for version in ModelVersion.objects.trained()}
    found = {f"models/{file.name}" for file in rig.files.glob("models/*")}
    yield Check("Each version has a file, with none over", len(named), len(named ^ found))
    file = write_rows(rig.service.folder / "one.csv", [{"id": "probe", "text": new_story()}])
    classified = "\nprobe," in rig.service.run("classify", file)
    yield Check("A new process classifies", 1, not classified)


def logs(rig: Rig) -> Iterator[Check]:
    telltales = [MARK, *(story["text"][:30] for story in STORIES)]
    lines = rig.service.log.read_text().splitlines()
    leaks = sum(any(words in line for words in telltales) for line in lines)
    yield Check("Log lines hold no story", len(lines), leaks)


def _kept(what: str, told: Mapping[Any, Any], stored: Mapping[Any, Any]) -> Check:
    if not told:
        raise AssertionError(f"Nothing was acknowledged, so this shows nothing: {what}.")
    return Check(what, len(told), sum(stored.get(key) != value for key, value in told.items()))
