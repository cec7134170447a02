from datetime import date

import pytest
from django.utils import timezone

from reporting import operations
from triage.desk import cases
from triage.desk.models import Case, Deadline, Event, NameKey, Outcome
from triage.intake.importing import outcomes
from triage.intake.models import Request, Step

DANGER = "He threatened to kill me. I was sacked yesterday."


@pytest.mark.parametrize(
    ("cells", "alone", "in_history"),
    [
        (["Closed"], "other", "other"),
        (["Closed", "Advice given"], "advised", "advised"),
        (["Closed - awaiting archive", "Referred to a new service"], "referred", "referred"),
        (["Out of catchment"], "not_eligible", "not_eligible"),
        (["Couldn't contact"], "no_contact", "no_contact"),
        (["No answer"], "", "no_contact"),
        (["Conflict check done"], "", "other"),
        (["Intake complete"], "", "other"),
        (["No further action required"], "other", "other"),
        (["Won at the tribunal"], "", "other"),
        (["N/A"], "", "other"),
        *(([it], "open", "open") for it in ["OPEN", "Not yet closed", "Referral pending"]),
        (["In progress", "Advice given"], "open", "open"),
    ],
)
def test_a_status_is_read_as_people_write_it(cells, alone, in_history):
    assert [outcomes.read(tuple(cells), None, it) for it in (False, True)] == [alone, in_history]


@pytest.mark.parametrize("outcome", [it for it in Outcome if it != Outcome.PAST_CLIENT])
def test_each_of_our_outcomes_reads_back(outcome):
    assert outcomes.read((outcome.value,), None, False) == outcome
    assert outcomes.read((outcome.label,), None, True) == outcome


def test_history_is_found_but_starts_no_work_and_no_waiting_time(load, intake, client_for):
    rows = f"1,{DANGER},Kim Lee,Won at the tribunal\n2,{DANGER},,Referred\n"
    load(f"id,text,client_name,outcome\n{rows}", history=True)
    assert [*Case.objects.order_by("pk").values_list("state", "open")] == [
        ("closed", False),
        ("referred", False),
    ]
    assert {*Step.objects.values_list("stage", flat=True)} == {"names", "search"}
    assert NameKey.objects.filter(name="Kim Lee").exists()
    assert not operations._received_in(date(2000, 1, 1), timezone.localdate()).exists()
    client, (first, second) = client_for(intake), Request.objects.order_by("pk")
    assert "Won at the tribunal" in client.get(f"/requests/{first.pk}/").text
    assert client.get(f"/requests/{second.pk}/").status_code == 200
    assert not Step.objects.filter(stage__in=["words", "meaning", "areas"]).exists()
    assert not Deadline.objects.exists()
    cases.reopen(first, intake)
    assert first.flags.live().exists()


@pytest.mark.parametrize(("history", "queued"), [(False, "bcd"), (True, "b")])
def test_a_row_that_says_closed_or_open_is_believed_and_counted(load, history, queued):
    said = load(
        "text,Status,Date closed\na,Done,\nb,Open,\nc,,\nd,Stage 2,\ne,,3/1/26\n", history=history
    )
    assert "".join(Request.objects.filter(case__open=True).values_list("text", flat=True)) == queued
    assert f"Closed, and kept out of the queue: {5 - len(queued)}." in said
    assert "Open, as their rows say, and so in the queue: 1." in said


def test_an_update_closes_and_reopens_but_never_closes_someone_in_danger(load, intake):
    sheet = f"id,text,Status\n1,a,{{0}}\n2,{DANGER},{{0}}\n3,c,{{1}}\n4,d,Open\n".format
    load(sheet("Open", "Closed"))
    cases.close(Request.objects.get(reference="4"), intake, Outcome.ADVISED)
    said = load(sheet("Closed: duplicate", "Reopened"), update=True)
    assert "Not closed here, as they are flagged or with a lawyer: 1." in said
    assert [*Case.objects.order_by("pk").values_list("open", "outcome")] == [
        (False, "duplicate"),
        (True, ""),
        (True, ""),
        (False, "advised"),
    ]
    assert Event.objects.filter(note="Closed: duplicate").count() == 1
