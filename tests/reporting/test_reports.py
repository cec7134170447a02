from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.core.cache import caches
from django.db.models import F
from django.utils import timezone
from sklearn.calibration import calibration_curve
from sklearn.metrics import f1_score

from reporting import census, reports, tasks
from reporting.models import Mistake, Report
from reporting.reports import compute, up_to_date
from reporting.tables import document
from tests.reporting.steps import (
    FIRST_NATIONS,
    SENIORS,
    biased_service,
    by_name,
    make_measured,
    make_version,
)
from triage.intake.models import Group, Labels, Release, Request
from triage.learning.evaluation import evaluate, track_records
from triage.learning.models import ModelVersion, TierSettings

pytestmark = pytest.mark.django_db

TRUTH, PROBABILITIES, MEMBERS = biased_service()
JUDGED, SUGGESTED = ~np.isnan(TRUTH), PROBABILITIES >= 0.5


@pytest.fixture
def version():
    return make_measured(TRUTH, PROBABILITIES, MEMBERS)


def f1_on(rows):
    cells = JUDGED & rows[:, None]
    return pytest.approx(f1_score(TRUTH[cells], SUGGESTED[cells]))


def test_the_stored_figures_agree_with_scikit_learn(version):
    rows = np.arange(len(TRUTH))
    early = Request.objects.filter(reference__in=[f"r{row}" for row in range(150)])
    early.update(created_at=datetime(2025, 3, 15, tzinfo=UTC))
    Request.objects.filter(reference="r399").update(created_at=datetime(2025, 4, 15, tzinfo=UTC))
    Labels.objects.filter(request__in=early).update(random=False)
    report = document(compute(version))

    assert report["overall"]["f1"] == f1_on(rows >= 0)
    assert (report["random"]["requests"], report["random"]["f1"]) == (250, f1_on(rows >= 150))
    assert [month["f1"] for month in report["months"][:2]] == [f1_on(rows < 150), None]
    seniors = by_name(report["groups"])[SENIORS]
    assert (seniors["n"], seniors["f1"], seniors["verdict"]) == (100, f1_on(rows < 100), "worse")
    assert seniors["others_f1"] == f1_on(rows >= 100)
    assert [area["tier"] for area in report["areas"]] == ["I", "II", "IV", "III"]
    assert sum(tier["tp"] for tier in report["tiers"]) == (SUGGESTED & (TRUTH == 1)).sum()

    applied, said = calibration_curve(TRUTH[JUDGED], PROBABILITIES[JUDGED], n_bins=10)
    assert [band["applied"] for band in report["calibration"]] == pytest.approx(applied)
    assert [band["probability"] for band in report["calibration"]] == pytest.approx(said)

    top = report["confusions"][0]
    missed, instead = (version.area_ids.index(top[key]) for key in ("missed_id", "instead_id"))
    wrongly = (TRUTH[:, instead] == 0) & SUGGESTED[:, instead]
    assert top["n"] == ((TRUTH[:, missed] == 1) & ~SUGGESTED[:, missed] & wrongly).sum()

    first = next(row for row in report["group_areas"] if row["group"] == SENIORS)
    assert first["share"] == pytest.approx(TRUTH[:100, 0].sum() / TRUTH[:, 0].sum())
    assert first["f1"] == pytest.approx(f1_score(TRUTH[:100, 0], SUGGESTED[:100, 0]))


def test_nothing_about_a_small_group_is_stored(version):
    data = compute(version).data
    for name, kept in ((FIRST_NATIONS, "too few"), ("Not stated", "better")):
        row = by_name(data["groups"])[name]
        assert row["verdict"] == kept
        known = {column for column, value in row.items() if value is not None}
        assert known <= {"id", "name", "verdict", "measure"}
        assert name not in str([rows for table, rows in data.items() if table != "groups"])


def test_the_review_page_and_the_report_agree_after_labels_change(version):
    evaluate(version)
    assert compute(version).data["areas"][0]["tier"] == "I"
    untrue = {str(version.area_ids[0]): 0}
    Labels.objects.update(majority=untrue, updated_at=timezone.now())
    report = up_to_date(version)
    records = track_records(ModelVersion.objects.get())
    assert [area["tier"] for area in report.data["areas"]] == ["IV", None, None, None]
    assert [record.tier for record in records.values()] == ["IV", None, None, None]
    assert Mistake.objects.count() == SUGGESTED[:, 0].sum()


def test_a_report_is_not_shown_once_its_tiers_could_differ_from_the_review_pages(version):
    compute(version)
    assert reports.stored(ModelVersion.objects.get())
    TierSettings(minimum=5).save()
    assert not reports.stored(version)
    assert tasks.refresh.due()

    compute(version)
    Labels.objects.filter(request__reference="r0").delete()
    evaluate(version)
    assert not reports.stored(version)


def test_withdrawing_all_consent_leaves_no_figures_and_no_errors(version):
    compute(version)
    Request.objects.update(consent=False)
    report = document(up_to_date(version))
    assert (report["overall"]["requests"], report["overall"]["f1"]) == (0, None)
    assert {group["verdict"] for group in report["groups"]} == {"too few"}
    assert {record.tier for record in track_records(version).values()} == {None}
    assert not Mistake.objects.exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda: Labels.objects.filter(request__reference="r0").update(updated_at=timezone.now()),
        lambda: Request.objects.get(reference="r0").delete(),
        lambda: Request.objects.get(reference="r0").groups.clear(),
        lambda: Group.objects.filter(name=SENIORS).update(retired=True),
    ],
)
def test_a_change_makes_a_report_due_once_it_has_rested(change, run_jobs):
    make_measured(*biased_service(12))

    def due_after(minutes):
        Report.objects.update(computed_at=F("computed_at") - timedelta(minutes=minutes))
        caches["process"].clear()
        return tasks.refresh.due()

    assert tasks.refresh.due()
    tasks.refresh.start_once()
    run_jobs(tasks.refresh)
    change()
    assert not due_after(1)
    assert due_after(10)
    tasks.refresh.start_once()
    run_jobs(tasks.refresh)
    assert not due_after(10)


def test_one_job_reports_on_every_trained_version_starting_with_the_active_one(run_jobs):
    active, other = make_version(), make_version(active=False)
    ModelVersion.objects.create()
    tasks.refresh.start_once()
    run_jobs(tasks.refresh)
    assert [r.version for r in Report.objects.order_by("computed_at")] == [active, other]


def group_tables(version):
    data = compute(version).data
    return {name: data[name] for name in ("groups", "group_tiers", "group_areas", "pairs")}


@pytest.mark.parametrize(
    "change",
    [
        lambda it, area: Labels.objects.filter(request=it).update(majority={str(area): 0}),
        lambda it, area: it.groups.clear(),
        lambda it, area: Release.objects.filter(request=it).update(state="flagged"),
    ],
    ids=["ruled on", "regrouped", "pulled back"],
)
def test_two_reports_do_not_reveal_the_groups_of_a_request_that_changed(version, change):
    before, requests = group_tables(version), Request.objects.order_by("pk")[:10]
    for request in requests[:9]:
        change(request, version.area_ids[0])
    assert group_tables(version) == before
    change(requests[9], version.area_ids[0])
    assert group_tables(version) != before


def test_nor_those_of_a_request_that_was_withdrawn(version):
    def counted():
        seniors = by_name(compute(version).data["groups"])[SENIORS]
        return seniors["n"], len(census.labels())

    assert counted() == (100, 400)
    reports.forget([Request.objects.get(reference="r0").pk])
    Request.objects.filter(reference="r0").update(consent=False)
    assert counted()[1] == 390
