import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse

from reporting import tasks
from reporting.reports import compute
from reporting.tables import COLUMNS, REPORT, SINGLE
from tests.factories import make_labelled
from tests.reporting.steps import SENIORS, biased_service, by_name, make_measured, make_version
from triage.accounts.models import AuditEvent
from triage.areas.models import Area
from triage.intake.models import Group, Request
from triage.jobs.models import Job
from triage.learning.models import TierSettings

TRUTH, PROBABILITIES, MEMBERS = biased_service()
DASHBOARDS = ["overview", "tiers", "fairness", "trends", "errors"]


@pytest.fixture
def version(db):
    version = make_measured(TRUTH, PROBABILITIES, MEMBERS)
    compute(version)
    return version


@pytest.fixture
def get(admin, client_for):
    client = client_for(admin)
    return lambda name, *args, **query: client.get(reverse(f"reporting:{name}", args=args), query)


def test_the_overview_answers_the_three_questions(version, get):
    page = get("overview").text
    names = [Area.objects.get(pk=pk).name for pk in version.area_ids]
    assert ">In part<" in page
    assert "Worse for 1 group" in page
    assert f"Find out where it falls short for {SENIORS}" in page
    assert f"Read the errors in {names[2]}" in page
    assert f"Collect {20 - TRUTH[:, 3].sum():.0f} more {names[3]} labels" in page


def test_without_labels_each_page_says_what_to_do(get, run_jobs):
    assert "No model is in use yet" in get("overview").text
    version = make_version(labelled=0)
    assert "Waiting for a worker" in get("overview").text
    run_jobs(tasks.refresh)
    for name in DASHBOARDS:
        assert "Get some requests labelled" in get(name).text
    assert "has not been tested" in get("card", version.pk).text
    make_labelled("My boss has not paid me.")
    assert "yet to be tested on 1 labelled request" in get("overview").text


def test_a_service_that_records_no_groups_is_told_so(get):
    compute(make_measured(TRUTH[:30], PROBABILITIES[:30]))
    assert "Ask people which groups they belong to" in get("overview").text
    assert "Too few labels to tell" in get("fairness").text
    assert "nothing can be compared" in get("group", 0).text


def test_a_failed_job_is_shown_and_not_started_again_by_each_visit(get, admin, api_for):
    make_version()
    assert api_for(admin).get("/api/v1/report/").status_code == 202
    Job.objects.update(state="failed", error="The disk is full.")
    assert "The disk is full." in get("tiers").text
    assert api_for(admin).get("/api/v1/report/").status_code == 503
    assert Job.objects.count() == 1


def test_the_command_the_api_and_the_downloads_give_the_same_report(version, get, admin, api_for):
    output = io.StringIO()
    call_command("report", model=version.pk, stdout=output)
    printed = json.loads(output.getvalue())
    assert printed == api_for(admin).get("/api/v1/report/").json()
    assert printed == get("download", version.pk, "report", "json").json()
    tables = printed | api_for(admin).get("/api/v1/report/trends/").json()
    assert set(REPORT) < set(printed)
    for table, columns in COLUMNS.items():
        rows = list(filter(None, [tables[table]])) if table in SINGLE else tables[table]
        assert get("download", version.pk, table, "json").json() == rows
        text = get("download", version.pk, table, "csv").content.decode("utf-8-sig")
        written = list(csv.reader(io.StringIO(text)))
        cells = [["" if cell is None else str(cell) for cell in row.values()] for row in rows]
        assert written == [columns, *cells]
    assert by_name(printed["groups"])[SENIORS]["f1"] == tables["version_groups"][0]["f1"]


def test_a_groups_name_stays_text_in_pages_charts_and_files(get):
    name = '=1+1"><script>alert(1)</script>'
    version = make_measured(TRUTH, PROBABILITIES, {name: MEMBERS[SENIORS]})
    compute(version)
    pages = [get(page) for page in DASHBOARDS]
    pages += [get("card", version.pk), get("group", Group.objects.get(name=name).pk)]
    assert not any("<script>alert" in page.text for page in pages)
    assert ",\"'=1+1" in get("download", version.pk, "groups", "csv").text


def test_the_errors_behind_a_figure_are_listed_as_released_text_and_audited(version, get):
    (first, *_), top = version.area_ids, version.report.data["confusions"][0]
    missed = np.flatnonzero((TRUTH[:, 0] == 1) & (PROBABILITIES[:, 0] < 0.5))
    rows = get("errors", area=first, error="missed", format="json").json()
    assert [row["id"] for row in rows] == [
        f"r{r}" for r in sorted(missed, key=PROBABILITIES[:, 0].item)
    ]
    event = AuditEvent.objects.get(action="exported")
    assert len(event.request_ids) == len(missed)

    confused = {"area": top["missed_id"], "error": "missed", "instead": top["instead_id"]}
    assert len(get("errors", format="json", **confused).json()) == top["n"]
    weakest = {row["area"] for row in get("errors", tier="IV", format="json").json()}
    assert weakest == {Area.objects.get(pk=version.area_ids[2]).name}
    sure = ((PROBABILITIES >= 0.9) & (TRUTH == 0)).sum()
    month = version.report.data["months"][0]["month"]
    assert len(get("errors", band=9, month=month, format="json").json()) == sure

    Request.objects.filter(reference=rows[0]["id"]).update(consent=False)
    page = get("errors", area=first, error="missed").text
    assert rows[1]["text"] in page
    assert not any(word in page for word in (rows[0]["text"], "Original story", SENIORS))
    assert len(AuditEvent.objects.get(action="viewed").request_ids) == 19


def test_a_request_is_not_listed_where_the_figures_would_then_give_its_group_away(get):
    truth, probabilities = np.ones((60, 2)), np.full((60, 2), 0.9)
    probabilities[0, 0] = probabilities[[0, 1, 50], 1] = 0.1
    compute(make_measured(truth, probabilities, {SENIORS: np.arange(60) < 20}))
    assert [row["id"] for row in get("errors", format="json").json()] == ["r1", "r50"]


def test_bad_addresses_and_choices_are_refused_plainly(version, get):
    for number in ("x", "-1", "999999", "9" * 30, "²"):
        assert get("tiers", version=number).status_code == 404
    assert get("group", 999_999).status_code == 404
    assert get("download", version.pk, "report", "csv").status_code == 404
    assert "Select a valid choice" in get("errors", month="soon", format="csv").text


def test_new_cut_offs_are_checked_and_then_reach_the_report(
    version, admin, client_for, get, run_jobs
):
    client, url = client_for(admin), reverse("reporting:tier-settings")
    settings = {"first": 0.99, "second": 0.98, "third": 0.25, "minimum": 20}
    for bad in ({"second": 0.99}, {"first": 1.5}, {"third": "nan"}, {"minimum": 0}):
        assert "There is a problem" in client.post(url, settings | bad).text
    assert not TierSettings.objects.exists()
    assert "Working out the report" in client.post(url, settings, follow=True).text
    run_jobs(tasks.refresh)
    assert "Not yet" in get("overview").text


def test_the_web_process_loads_no_heavy_library(cli):
    script = (
        "import sys, django; django.setup(); import triage.urls, reporting.templatetags.reports; "
        "print({'fairlearn', 'pandas', 'scipy', 'sklearn', 'torch'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=cli.environment) == b"set()\n"
    )
