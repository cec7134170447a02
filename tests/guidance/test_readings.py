import pytest

from tests.factories import STORY, make_request, sample_stories
from triage.guidance import readings
from triage.guidance.models import Entry
from triage.intake import stages
from triage.intake.arrival import receive
from triage.intake.backlog import Lane
from triage.intake.models import Request
from triage.intake.stages import Trigger
from triage.intake.triggers import fire
from triage.jobs.models import Job
from triage.nlp.summaries import faithful_sentences

pytestmark = pytest.mark.django_db

BOND = "How do I get my rental bond back from my landlord?"


def help_with(request):
    fire(Trigger.OPENED, [request.pk])
    return readings.help_with(request, stages.statuses([request.pk])[request.pk])


@pytest.fixture
def ranked(run_stages):
    Entry.objects.create(question="Can I be sacked while sick?", answer="Not for a short illness.")
    Entry.objects.create(question=BOND, answer="Ask the bond authority to repay it.")

    def ranked(request):
        assert help_with(request).guidance_pending
        run_stages("guidance")
        found = help_with(request)
        assert not found.guidance_pending
        return [entry.question for entry in found.guidance]

    return ranked


def test_only_guidance_that_fits_is_offered(ranked):
    assert ranked(make_request(STORY)) == [BOND]
    assert ranked(make_request("Someone copied my song and put it online.")) == []


def test_the_public_are_offered_only_what_clearly_fits(ranked):
    Entry.objects.update(public=True)
    clear = make_request("I moved out a month ago and my landlord will not give my bond back.")
    assert ranked(clear) == [BOND]
    loose = make_request("The real estate agent has put my rent up twice this year.")
    assert ranked(loose) == [BOND]
    assert (readings.for_public(clear).question, readings.for_public(loose)) == (BOND, None)


def test_a_change_to_the_library_ranks_again(ranked):
    request = make_request(STORY)
    ranked(request)
    bond = Entry.objects.get(question=BOND)
    bond.retired = True
    bond.save()
    assert ranked(request) == []


def test_with_no_library_there_is_nothing_to_wait_for():
    found = help_with(make_request())
    assert not (found.has_library or found.guidance_pending or found.summary_pending)


def test_a_long_story_is_summarised_once_its_worker_is_free(intake, run_jobs):
    story = max((text for text, _ in sample_stories(200)), key=len)
    request, _ = receive(by=intake, source=Request.Source.STAFF, text=story)
    task = Lane("summary", bulk=False).task
    assert help_with(request).summary_pending and not task.due()
    Job.objects.cancel()
    assert task.due()
    task.start_once()
    run_jobs(task)
    summary = help_with(request).summary
    assert 0 < len(summary) < len(story) / 2
    assert " ".join(faithful_sentences(summary, story)) == summary
