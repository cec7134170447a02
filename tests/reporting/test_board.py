import io
import re
from datetime import datetime, timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone
from openpyxl import load_workbook

from reporting import operations, service_fairness, tasks
from tests.desk.steps import THREAT, hearing_in, offered, reviewed
from tests.factories import HOUSING, WORK, area, make_request, make_user
from tests.reporting.steps import SENIORS
from tests.reporting.test_service_fairness import arrive, hours
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.desk import cases, matters
from triage.desk.models import Matter, Review
from triage.intake.models import Group, PublicForm
from triage.jobs.models import Job
from triage.learning.summaries import TECHNICAL

pytestmark = pytest.mark.django_db

SERVICE, BOARD, API = "/reports/service/", "/reports/board/", "/api/v1/report/service/"
GAP = f"The service does worse for: {SENIORS}"


@pytest.fixture
def slow_for_seniors():
    arrive(150, hours=hours(150, 24))
    arrive(40, hours=hours(40, 120), groups=[SENIORS])


@pytest.fixture
def client(client_for, admin):
    return client_for(admin)


def words(response):
    return " ".join(re.sub(r"<[^>]*>", " ", response.text).split())


def finish(minutes, outcome="advised"):
    matters.accept(matter := offered(make_user("lawyer")))
    matters.finish(matter, outcome=outcome, minutes=minutes)
    return matter


def test_a_worker_finds_the_gap_and_every_page_then_tells_of_it(
    client, api_for, admin, run_jobs, slow_for_seniors
):
    assert tasks.keep_service_fairness.due()
    assert all("Working out" in client.get(page).text for page in (SERVICE, BOARD))
    assert api_for(admin).get(API).status_code == 202
    assert client.get(f"{BOARD}workbook.xlsx").url.startswith(f"{BOARD}?first=")
    assert Job.objects.filter(task=tasks.keep_service_fairness.name).count() == 1
    run_jobs(tasks.keep_service_fairness)

    assert not tasks.keep_service_fairness.due()
    assert api_for(admin).get(API).json()["heading"] == GAP
    assert GAP in words(client.get("/reports/"))
    for page in map(words, map(client.get, (SERVICE, BOARD))):
        assert GAP in page and "Half of their 40 requests are first reviewed within" in page
        assert page.count("not proof of cause") == 1 and "planted" not in page
        assert "count 190 requests, received in" in page and not TECHNICAL.search(page)
    assert f"group,{SENIORS},40" in client.get(f"{SERVICE}demand.csv").text


def test_one_more_request_moves_no_figure_by_group(client, run_jobs, monkeypatch, slow_for_seniors):
    service_fairness.kept(**operations.usual()).refresh()
    arrive(1, groups=[SENIORS])
    monkeypatch.setattr(tasks, "REST_WHILE_READ", timedelta(0))
    assert "newer figures are on their way" in client.get(SERVICE).text
    run_jobs(tasks.keep_service_fairness)
    page = client.get(BOARD)
    assert "191 requests for help" in words(page) and f"{SENIORS} 40 " in words(page)
    assert not page.context["job"]


def test_the_groups_of_the_few_who_still_wait_are_not_told(slow_for_seniors):
    arrive(2, groups=[SENIORS])
    rows = service_fairness.compute(**operations.usual())["comparisons"]
    assert {row["waiting"] for row in rows} == {None}


def test_a_new_service_is_told_how_many_requests_it_takes_without_any_job(client):
    make_request()
    for page in SERVICE, BOARD, "/reports/":
        assert "Too few requests to tell: about 700 more" in client.get(page).text
    assert not tasks.keep_service_fairness.due() and not tasks.keep_service_fairness.latest()
    assert "No request was received" in client.get(f"{BOARD}?first=2001-01-01&last=2001-02-01").text
    for page in SERVICE, BOARD:
        assert "comes after" in client.get(f"{page}?first=2027-02-01&last=2027-01-01").text
    assert client.get(f"{BOARD}workbook.xlsx?first=soon").status_code == 400


def test_unmet_need_is_counted_by_area_and_once_in_all(client, intake):
    cases.close(both := reviewed(), intake, "no_capacity")
    both.reviews.get().areas.add(area(WORK))
    cases.close(reviewed(), intake, "no_contact")
    cases.close(reviewed(), intake, "advised")
    make_request()
    found = operations.figures(**operations.usual())
    assert [[*row.values()] for row in found["unmet"][::2]] == [
        [HOUSING, "", 1, 0, 0, 1, 0],
        ["No area chosen", "", 0, 0, 0, 0, 1],
    ]
    page = words(client.get(BOARD))
    assert "2 of 4 (50%) were closed" in page and "All requests 1 0 0 1 1" in page
    assert f"Find more lawyers for {HOUSING}" in page


def test_hours_count_when_the_matter_is_finished_and_never_twice(client):
    Review.objects.get(request=finish(90).request).areas.add(area(WORK))
    finish(30, "settled"), finish(None)
    long_ago = timezone.now() - timedelta(800)
    Matter.objects.filter(pk=finish(600).pk).update(changed_at=long_ago)
    found = operations.figures(**operations.usual())
    assert found["pro_bono_totals"] == {"matters": 3, "timed": 2, "hours": 2, "lawyers": 3}
    assert {it["area"]: it["hours"] for it in found["pro_bono_areas"]} == {
        HOUSING: 1.25,
        WORK: 0.75,
    }
    assert "They recorded 2 hours, on 2 of these" in words(client.get(BOARD))


def test_the_workbook_has_codes_real_numbers_and_dates_and_no_formula(
    client, tmp_path, slow_for_seniors
):
    Area.objects.filter(name=HOUSING).update(code="007")
    Group.objects.filter(name=SENIORS).update(name="{=1+1}")
    PublicForm(service_name="<r>Ngā Ture & co</r>").save()
    finish(90)
    call_command("board_report", file := tmp_path / "board.xlsx")
    with pytest.raises(Refused, match="exists"):
        call_command("board_report", file)
    with pytest.raises(Refused, match="--first"):
        call_command("board_report", file, "--first", "July")

    books = map(load_workbook, (file, io.BytesIO(client.get(f"{BOARD}workbook.xlsx").content)))
    for book in books:
        assert book["About"]["B2"].value == "<r>Ngā Ture & co</r>"
        assert [*book["Pro bono by area"].values][1] == (HOUSING, "007", 1, 1, 1.5)
        for cell in book["About"]["B3"], book["Demand by month"]["A2"]:
            assert isinstance(cell.value, datetime)
        assert ("group", "{=1+1}", 40) in book["Demand by group and language"].values
        assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)


def test_the_first_page_counts_what_is_pressing_and_says_what_is_broken(client):
    make_request(THREAT, client_name="Ada Okafor"), make_request(hearing_in(0))
    reviewed(created_at=timezone.now())
    Job.objects.create(task="a", state="failed", ended_at=timezone.now())
    page = words(client.get("/reports/"))
    assert "1 in danger" in page and "1 overdue or due today" in page and "Okafor" not in page
    assert "3 requests have come this month. Of the 1 reviewed so far" in page
    assert "1 kind of job failed" in page and "nobody is alerted" in page
    assert page.index("The service today") < page.index("No model is in use yet")
    Job.objects.create(task="a", state="done", ended_at=timezone.now())
    assert "job failed" not in words(client.get("/reports/"))


def test_a_large_month_is_counted_by_a_worker(client, run_jobs, monkeypatch):
    monkeypatch.setattr(operations, "LIVE_LIMIT", 1)
    arrive(2, at=timezone.now())
    assert "are being counted" in client.get("/reports/").text
    tasks.keep_figures.start_once()
    run_jobs(tasks.keep_figures)
    assert "2 requests have come this month (as of" in words(client.get("/reports/"))
