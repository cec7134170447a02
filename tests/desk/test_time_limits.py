"""The service's time limits, and those that may be running with no date."""

from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests.desk.steps import case_of, in_days, offered
from tests.factories import make_request, make_user
from triage.core.errors import Refused
from triage.desk import briefs
from triage.desk.models import TimeLimit
from triage.desk.time_limits import add_default_limits
from triage.nlp.deadlines import DEFAULT_LIMITS

DISMISSAL = "Unfair dismissal claim"
UNDATED = "I was sacked and I want to know my rights."
UNCHECKED = "No lawyer has checked this limit."
SETTINGS = {"australian": "on", "day_first": "on"}
OWN = {"name": "Injury", "length": 6, "unit": "months", "source": "An Act"}
HEADER = "name,length,unit,triggers,source"


def days(request):
    return [it.date for it in request.deadlines.all()]


@pytest.fixture
def post(client_for, admin):
    return lambda path="", **fields: client_for(admin).post(f"/time-limits/{path}", fields)


@pytest.fixture
def load(db, tmp_path):
    def load(*lines):
        (tmp_path / "limits.csv").write_text("\n".join(lines))
        call_command("load_time_limits", tmp_path / "limits.csv")

    return load


def test_a_limit_shows_its_rule_and_follows_the_settings(post, page_of):
    request = make_request("I was sacked on 3/2/2027.", received=date(2027, 3, 5))
    assert days(request) == [date(2027, 2, 24)] and "s 394" in page_of(request).text
    post(australian="on")
    assert days(request) == [date(2027, 3, 23)]
    pk = TimeLimit.objects.get(name=DISMISSAL).pk
    post(f"{pk}/", **OWN | {"length": 10, "unit": "days"}, triggers="sacked\r\n(odd*")
    assert days(request) == [date(2027, 3, 12)]
    assert "This cannot be undone" in post(f"{pk}/", delete="").text
    post(f"{pk}/", delete="", confirmed="yes")
    add_default_limits()
    assert (days(request), case_of(request).due) == ([], None)


def test_every_shipped_limit_is_stored_whole_and_can_be_saved_again(db):
    assert (
        TimeLimit.objects.filter(shipped=True, checked=False).count() == len(DEFAULT_LIMITS) >= 20
    )
    for row, shipped in zip(TimeLimit.objects.all(), DEFAULT_LIMITS, strict=True):
        row.full_clean()
        assert (row.spec.triggers, row.spec.examples) == (shipped.triggers, shipped.examples)


def test_a_limit_is_shown_as_unchecked_until_an_admin_confirms_it(api_for, admin, page_of):
    requests = make_request("I was sacked yesterday."), make_request(UNDATED)
    assert all(UNCHECKED in page_of(request).text for request in requests)
    for pk in TimeLimit.objects.filter(triggers__contains="sacked").values_list("pk", flat=True):
        api_for(admin).patch(f"/api/v1/time-limits/{pk}/", {"checked": True})
    assert not any(UNCHECKED in page_of(request).text for request in requests)


def test_triggers_typed_with_commas_are_several(post):
    post("add/", **OWN, triggers="hurt my back, injured")
    for text in "I hurt my back on 31 August 2026.", "I was injured on 31 August 2026.":
        assert days(make_request(text, received=date(2026, 12, 1))) == [date(2027, 2, 28)]


def test_the_australian_set_switches_off_and_leaves_a_services_own(post):
    post("add/", **OWN, triggers="sacked")
    request = make_request("I was sacked on 1 November 2026.", received=date(2026, 11, 2))
    post(day_first="on")
    assert days(request) == [date(2027, 5, 1)]
    post(**SETTINGS)
    assert days(request) == [date(2026, 11, 22), date(2027, 5, 1)]


def test_only_the_limits_of_the_states_served_are_used(post):
    request = make_request("I was served with a statement of claim today.")
    assert {in_days(21), in_days(28)} <= set(days(request))
    post(**SETTINGS, states=["NSW"])
    assert days(request) == [in_days(28)]


def test_the_api_gives_a_period_under_the_name_of_its_unit(api_for, admin):
    api, fields = api_for(admin), {"name": "Appeal", "triggers": "refused", "source": "An Act"}
    made = api.post("/api/v1/time-limits/", {**fields, "weeks": 6}).json()
    assert (made["days"], made["weeks"]) == (None, 6)
    assert api.put(f"/api/v1/time-limits/{made['id']}/", made).json() == made
    changed = api.patch(f"/api/v1/time-limits/{made['id']}/", {"days": 5}).json()
    assert (changed["days"], changed["weeks"]) == (5, None)
    for period in {}, {"days": 1, "years": 1}:
        assert "just one" in api.post("/api/v1/time-limits/", fields | period).text


def test_a_download_loads_again_and_changes_nothing(client_for, admin):
    client = client_for(admin)
    file = SimpleUploadedFile("limits.csv", client.get("/time-limits/download/").content)
    page = client.post("/time-limits/upload/", {"file": file}, follow=True).text
    assert f"added: 0. Changed: 0. The same: {len(DEFAULT_LIMITS)}." in page


def test_a_file_adds_and_changes_limits_and_a_new_period_is_unchecked(load):
    request = make_request("I was deported today.")
    load("Name;Length;Unit;Triggers;Source;Checked", "Appeal;1;Week;deported, removed;An Act;Yes")
    assert days(request) == [in_days(7)] and TimeLimit.objects.last().checked
    load(HEADER, "APPEAL,2,weeks,deported,An Act")
    assert days(request) == [in_days(14)] and not TimeLimit.objects.last().checked


@pytest.mark.parametrize(
    ("row", "cause"),
    [("B,0,days,x,y", "length"), ("B,1,hours,x,y", "unit"), ("a,1,days,x,y", "same name")],
)
def test_a_bad_row_names_its_cause_and_nothing_is_loaded(load, row, cause):
    with pytest.raises(Refused, match=rf"(?s)\b3\b.*{cause}"):
        load(HEADER, "A,1,days,x,y", row)
    assert TimeLimit.objects.count() == len(DEFAULT_LIMITS)


def settled(text):
    request = make_request(text)
    request.steps.update(status="done")
    return request


def test_an_undated_event_asks_when_and_raises_the_priority(do, page_of, client_for, intake):
    plain, request = settled("I want to know my rights."), settled(UNDATED)
    for it in plain, request:
        do(it, "mark-read")
    assert (case_of(plain).level, case_of(request).level) == ("routine", "soon")
    assert "A limit may be running: ask when" in client_for(intake).get("/requests/").text
    assert f"{DISMISSAL}: 21 days" in page_of(request).text

    limit = request.running_limits.get().pk
    do(request, "dismiss-limit", limit=limit)
    assert case_of(request).level == "routine"
    assert do(request, "date-limit", limit=limit, date=in_days(-20)).status_code == 409
    do(request, "restore-limit", limit=limit)
    do(request, "date-limit", limit=limit, date=in_days(-20))
    do(request, "date-limit", limit=limit, date=in_days(-20))
    assert (days(request), case_of(request).level) == ([in_days(1)], "now")
    do(request, "restore-limit", limit=limit)
    assert (days(request), case_of(request).level) == ([], "soon")


def test_one_answer_dates_every_limit_of_its_event_and_no_other(do, page_of):
    request = make_request(f"My visa was refused. {UNDATED}")
    visa, dismissal = page_of(request).context["file"].questions
    do(request, "date-limit", limit=visa.first.pk, date=in_days(0))
    assert {in_days(14), in_days(28)} <= set(days(request)) and in_days(21) not in days(request)
    assert [it for it in request.running_limits.all() if it.to_ask] == dismissal.limits


def test_a_lawyer_is_told_of_a_running_limit(db):
    brief = briefs.read(offered(make_user("lawyer"), UNDATED))
    assert brief.running_limits == [f"{DISMISSAL}, 21 days"]


def test_an_event_is_recognised_by_its_meaning_and_then_dated(run_stages, db):
    request = make_request(
        "boss txtd me on 28 dec dont bother comin back", received=date(2027, 1, 13)
    )
    run_stages("limits")
    assert days(request) == [date(2027, 1, 18)]
