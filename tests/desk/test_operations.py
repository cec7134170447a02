import csv
from datetime import timedelta

import pytest
from django.utils import timezone
from scipy.stats import binomtest

from reporting import operations, tasks
from tests.desk.steps import THREAT, offered, reviewed
from tests.factories import HOUSING, WORK, area, make_request, make_user
from triage.areas.models import Area
from triage.desk import cases, matters
from triage.desk.models import Service
from triage.desk.reviews import Shown, decide
from triage.jobs.models import Job


def ago(**time):
    return {"created_at": timezone.now() - timedelta(**time)}


def test_the_figures_match_what_happened(client_for, api_for, admin, intake, suggested, imported):
    Area.objects.filter(name=HOUSING).update(code="=H1")
    matters.accept(offered(make_user("lawyer"), **ago(hours=2)))
    cases.close(reviewed(**ago(hours=4)), intake, "not_eligible")
    request = suggested({HOUSING: 0.9, WORK: 0.8}, **ago(hours=12))
    decide(request, intake, [area(HOUSING)], 0, Shown.of(request.suggestion))
    make_request(THREAT, client_name="Ada Okafor"), reviewed(**ago(days=800))
    imported({"text": "Training data.", "areas": HOUSING})

    found = api_for(admin).get("/api/v1/operations/").json()
    ends = {"with_lawyer": 1, "referred": 0, "closed": 1}
    assert found["totals"] == {"received": 4, "reviewed": 3, **ends, "open": 2}
    assert round(found["waits"][0]["median_hours"]) == 4
    assert {"outcome": "Closed: not eligible", "requests": 1} in found["outcomes"]
    [flags] = found["flags"]
    assert flags.items() >= {"flag": "Violence or abuse", "raised": 1, "cleared": 0}.items()

    client = client_for(admin)
    rows = list(csv.reader(client.get("/operations/areas.csv").text.splitlines()))
    assert rows[1] == [HOUSING, "'=H1", "3", "1", "0", "1", "1", "1", "1"]
    assert [WORK, "", "0", "0", "0", "0", "0", "1", "0"] in rows
    page = client.get("/operations/").text
    assert "1 of 1 (100%)" in page and "Okafor" not in page


def test_verdicts_give_each_kind_of_flag_a_precision(client_for, api_for, admin, intake):
    def flag(kind, verdict, **fields):
        by = intake if verdict else None
        make_request().flags.create(kind=kind, verdict=verdict, cleared_by=by, **fields)

    for verdict in [*["acted_on"] * 8, *["false_alarm"] * 2, "cleared", ""]:
        flag("violence", verdict)
    flag("violence", "acted_on", by_screening=False)
    flag("violence", "acted_on", by_screening=False, from_answer=True)
    flag("self_harm", "acted_on")

    few, many = api_for(admin).get("/api/v1/operations/").json()["flags"]
    interval = binomtest(8, 10).proportion_ci(method="wilson")
    assert (many["precision_low"], many["precision_high"]) == pytest.approx(interval, abs=1e-4)
    assert (few["confirmed"], few["precision"]) == (1, None)
    client = client_for(admin)
    rows = client.get("/operations/flags.csv").text.splitlines()
    assert "flag,raised,cleared,confirmed,false_alarms,raised_by_staff,raised_by_answer," in rows[0]
    assert rows[2].startswith("Violence or abuse,14,13,8,2,1,1,0.8,")
    page = client.get("/operations/").text
    assert "probably 49% to 94%" in page and page.count("Too few verdicts") == 1


def test_an_empty_or_impossible_period_is_explained(client_for, admin):
    client = client_for(admin)
    assert "No request was received" in client.get("/operations/").text
    assert "comes after" in client.get("/operations/?first=2027-02-01&last=2027-01-01").text
    assert client.get("/operations/areas.csv?last=9999-12-31").status_code == 400
    assert client.get("/operations/rows.csv").status_code == 404


def test_a_large_period_is_worked_out_by_a_worker(client_for, admin, run_jobs, monkeypatch):
    monkeypatch.setattr(operations, "LIVE_LIMIT", 1)
    reviewed(**ago(days=2))
    assert not operations.usual_is_due()
    reviewed(**ago(days=3))
    assert operations.usual_is_due()
    tasks.keep_figures.start_once()
    run_jobs(tasks.keep_figures)
    assert not operations.usual_is_due()
    client = client_for(admin)
    assert "As of" in client.get("/operations/").text

    other = "/operations/?first=2020-01-01"
    assert all("Working out" in client.get(other).text for _ in range(2))
    assert Job.objects.open().filter(task=tasks.keep_figures.name).count() == 1
    run_jobs(tasks.keep_figures)
    assert client.get(other).context["figures"]["totals"]["received"] == 2


def test_a_finished_matter_that_is_reopened_still_got_a_lawyer(intake):
    matters.accept(matter := offered(make_user("lawyer"), **ago(hours=2)))
    matters.finish(matter)
    cases.reopen(matter.request, intake)
    for _ in range(2):
        found = operations.figures(**operations.usual())
        assert found["totals"]["with_lawyer"] == found["areas"][0]["with_lawyer"] == 1
        assert round(found["waits"][2]["median_hours"]) == 2
        cases.close(matter.request, intake, "advised")


def test_a_request_counts_once_and_each_referral_under_its_service(intake):
    first, second = (Service.objects.create(name=name) for name in "AB")
    ended, still_open = make_request(), make_request()
    for request, service in (ended, first), (ended, second), (still_open, first):
        request.referrals.create(service=service)
    with cases.changing(ended) as case:
        case.move(case.State.REFERRED)
    cases.close(make_request(), intake, "spam")
    found = operations.figures(**operations.usual())
    assert [found["totals"][name] for name in ("received", "referred", "closed")] == [2, 1, 0]
    assert {"outcome": "Referred to several services", "requests": 1} in found["outcomes"]
    assert found["referrals"] == [{"service": "A", "requests": 2}, {"service": "B", "requests": 1}]
