import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from reporting.experiments import tasks
from reporting.experiments.models import Experiment
from tests.reporting.steps import JARGON
from triage.intake.models import Labels
from triage.jobs.models import Job
from triage.jobs.runs import run

CHOICES = {"recipe": "fast", "schemes": ["majority"], "folds": 20, "runs": 10}


def test_an_admin_starts_stops_and_finishes_an_experiment(
    labelled, admin, page_for, run_jobs, check_accessible
):
    page = page_for(admin, viewport={"width": 390, "height": 800})
    page.goto(reverse("experiments:list"))
    expect(page.get_by_text("No experiments yet")).to_be_visible()
    page.get_by_role("link", name="New experiment").click()
    page.get_by_label("A threshold learned for each area").check()
    page.get_by_label("Folds").fill("3")
    page.get_by_label("Runs").fill("1")
    check_accessible(page)
    page.get_by_role("button", name="Start the experiment").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()

    run_jobs(tasks.prepare)
    run(Job.objects.filter(task=tasks.fold.name).first().pk)
    expect(page.get_by_text("1 of 3 folds done")).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("The results below cover only those")).to_be_visible()
    page.get_by_role("button", name="Carry on").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()

    run_jobs(tasks.prepare, tasks.fold)
    expect(page.get_by_text("It clearly beat every baseline.")).to_be_visible()
    expect(page.get_by_text("labels are identical")).to_be_visible()
    check_accessible(page)
    assert not JARGON.search(page.locator("main").inner_text())
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 3 + 4 + 3


def test_too_few_texts_are_refused_on_the_form(admin, client_for):
    response = client_for(admin).post(reverse("experiments:new"), CHOICES)
    assert "needs at least 30 different texts" in response.text
    assert not Experiment.objects.exists()


def test_a_failure_is_explained_and_there_is_nothing_to_export(
    labelled, admin, client_for, run_jobs
):
    client = client_for(admin)
    Labels.objects.update(annotator={})
    url = client.post(reverse("experiments:new"), CHOICES | {"schemes": ["annotator"]}).url
    run_jobs(tasks.prepare)
    assert "3 or more annotators" in client.get(url).text
    assert client.get(f"{url}results.csv").status_code == 404


@pytest.mark.parametrize("name", ["list", "new", "detail", "cancel", "resume", "export"])
def test_only_admins_are_let_in(name, intake, client_for, new_experiment):
    arguments = [] if name in ("list", "new") else [new_experiment().pk]
    url = reverse(f"experiments:{name}", args=arguments)
    assert client_for(intake).post(url).status_code == 403


def test_the_list_makes_no_more_queries_for_more_experiments(admin, client_for, new_experiment):
    client, counts = client_for(admin), []
    for _ in range(2):
        tasks.start(new_experiment())
        with CaptureQueriesContext(connection) as queries:
            assert "Running" in client.get(reverse("experiments:list")).text
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_page_takes_an_encoder_and_epochs_for_bert_and_starts_small(
    labelled, admin, client_for
):
    answers = {"schemes": ["majority"], "encoder": "a/small-bert", "epochs": 2}
    for recipe in "bert", "fast":
        client_for(admin).post(reverse("experiments:new"), {"recipe": recipe, **answers})
    bert, fast = Experiment.objects.order_by("pk")
    assert (bert.settings, bert.total) == ({"encoder": "a/small-bert", "epochs": 2}, 5)
    assert (fast.total, "epochs" in fast.settings) == (200, False)
