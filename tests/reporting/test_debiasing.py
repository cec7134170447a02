"""Debiasing from end to end, with a real small encoder."""

import csv
import io
import json

import numpy as np
import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from reporting import debiasing, reports, tasks
from reporting.models import Comparison
from tests.factories import (
    FAMILY,
    HOUSING,
    NOT_LEGAL,
    WORK,
    keep_areas,
    make_all_labelled,
    make_labelled,
    make_request,
    sample_stories,
)
from tests.reporting.steps import FIRST_NATIONS, SENIORS, TENANTS
from triage.core.errors import ModelError, Refused
from triage.core.progress import silent
from triage.intake.models import Group, Labels
from triage.jobs.models import Job
from triage.learning import storage, summaries, training
from triage.learning.models import ModelVersion
from triage.nlp import recipes
from triage.nlp.debiasing import reweight
from triage.nlp.interface import MemoryCache
from triage.service.privacy.consent import unlearn

PAGE = "/reports/debiasing/"
STORIES = MemoryCache()


@pytest.fixture
def requests(db, monkeypatch):
    """Every other request is a senior's. The stories are embedded once for the whole file."""
    for module in (training, debiasing):
        monkeypatch.setattr(module, "StoredEmbeddings", lambda owners: STORIES)
    keep_areas(HOUSING, WORK, FAMILY, NOT_LEGAL)
    made = make_all_labelled(sample_stories())
    join(SENIORS, made[::2])
    return made


def join(name, requests):
    Group.objects.get(name=name).requests.set(requests)


def train(**fields):
    return training.train_now(ModelVersion(**fields), silent)


def test_groups_reach_a_recipe_only_when_debiasing_is_asked_for(requests, monkeypatch):
    given, real = [], recipes.train
    monkeypatch.setattr(recipes, "train", lambda *all: given.append(all[1].members) or real(*all))
    plain = train()
    call_command("train", "--debias", "adversarial")
    debiased = ModelVersion.objects.latest("pk")
    assert given[0] is None and given[1].sum() == len(requests) / 2
    assert summaries.of_data(debiased).endswith("by adversarial training, for 1 group.")
    before, after = (storage.load(version.file.name) for version in (plain, debiased))
    assert not np.allclose(before.head.embeddings, after.head.embeddings)
    assert before.head.embeddings.shape == after.head.embeddings.shape
    assert after.predict(["My landlord is evicting me from my flat."]).argmax() == list(
        after.area_names
    ).index(HOUSING)


def test_each_fit_is_debiased_without_the_texts_that_it_predicts(requests, monkeypatch):
    seen, real = [], reweight.solve

    def solve(problem, members):
        seen.append(problem.rows)
        assert members[:, 0].tolist() == (np.flatnonzero(problem.rows) % 2 == 0).tolist()
        return real(problem, members)

    monkeypatch.setattr(reweight, "solve", solve)
    train(settings={"debias": "reweight"})
    assert np.sum(seen, axis=0).tolist() == [4] * len(requests) and len(seen) == 5


def test_bert_and_a_service_with_no_large_group_are_refused(requests, admin, client_for):
    client, form = client_for(admin), {"scheme": "majority", "debias": "reweight"}
    with pytest.raises(Refused, match="only with the fast recipe"):
        call_command("train", "--recipe", "bert", "--debias", "reweight")
    answer = client.post("/models/train/", form | {"recipe": "bert"})
    assert "only with the fast recipe" in answer.text
    Group.objects.filter(name=SENIORS).update(retired=True)
    join(TENANTS, requests[:19])
    with pytest.raises(ModelError, match="No group has that many"):
        call_command("train", "--debias", "reweight")
    with pytest.raises(Refused, match="No group has that many"):
        call_command("compare_debiasing")
    assert "No group has that many" in client.post("/models/train/", form | {"recipe": "fast"}).text
    assert "No group is large enough" in client.post(PAGE, follow=True).text
    assert not ModelVersion.objects.exists() and not Job.objects.filter(queue="training").exists()
    join(TENANTS, requests[:20])
    client.post("/models/train/", form | {"recipe": "fast"})
    assert ModelVersion.objects.get().settings == {"debias": "reweight"}


def test_the_plain_row_is_the_reports_and_hidden_groups_are_never_stored(requests, capsys):
    # Tenants less seniors would leave two people. Three texts have too few annotators to learn.
    join(TENANTS, requests[4::2])
    join(FIRST_NATIONS, requests[1:6:2])
    Labels.objects.filter(request__in=requests[-3:]).update(annotator={})
    report = reports.compute(train()).data
    call_command("compare_debiasing")
    printed = json.loads(capsys.readouterr().out)
    plain = printed["methods"][0]
    assert plain["requests"] == report["overall"][0]["requests"] == len(requests)
    assert plain["f1"] == pytest.approx(report["overall"][0]["f1"])
    assert plain["worst_gap"] == pytest.approx(report["groups"][0]["f1_gap"])
    assert {row["group"] for row in Comparison.objects.get().data["groups"]} == {SENIORS}
    unlearn([requests[0].pk])
    assert not Comparison.objects.exists()


def test_a_comparison_goes_with_any_labelled_request_though_no_report_counted_it(db):
    Comparison.objects.create(settings={}, data={})
    unlearn([make_request().pk])
    assert Comparison.objects.exists()
    unlearn([make_labelled("My landlord kept my bond.", HOUSING).pk])
    assert not Comparison.objects.exists()


@pytest.mark.parametrize(
    ("verdicts", "headline", "method"),
    [
        (["helps", "helps", "trade-off"], "Null-space projection helps", "projection"),
        (["trade-off", "harms", "harms"], "Reweighting helps, at a cost", None),
        (["no clear change", "harms", "harms"], "No method is shown to help", None),
    ],
)
def test_the_finding_names_the_method_that_lifts_the_lowest_group_most(verdicts, headline, method):
    rows = [
        {"method": key, "name": name, "verdict": verdict, "worst_f1": place / 10}
        for place, ((key, name), verdict) in enumerate(
            zip(debiasing.NAMES.items(), [None, *verdicts], strict=True)
        )
    ]
    found = debiasing.conclusion(Comparison(data={"methods": rows}))
    assert (found.headline, found.method) == (headline, method)


def test_an_admin_compares_the_methods_and_trains_with_one(
    page_for, requests, admin, intake, client_for, run_jobs, check_accessible
):
    assert client_for(intake).post(PAGE).status_code == 403
    assert client_for(admin).get(f"{PAGE}methods.csv").status_code == 404
    page = page_for(admin, viewport={"width": 390, "height": 800})
    page.goto(PAGE)
    page.get_by_role("button", name="Compare the methods").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert tasks.start_comparison() is None
    run_jobs(tasks.compare_debiasing)
    expect(page.get_by_text("No method is shown to help")).to_be_visible(timeout=15_000)
    page.get_by_text("Technical figures").click()
    expect(page.locator("canvas:visible")).to_have_count(2)
    check_accessible(page)

    text = page.request.get(f"{PAGE}methods.csv").body().decode("utf-8-sig")
    table = list(csv.DictReader(io.StringIO(text)))
    assert [row["method"] for row in table] == list(debiasing.NAMES)
    assert page.request.get(f"{PAGE}groups.json").json()[0]["n"] == len(requests) / 2
    page.get_by_text("Train with any of these methods").click()
    page.get_by_role("button", name="Train with reweighting").click()
    page.wait_for_url("**/models/*/")
    version = ModelVersion.objects.get()
    assert version.settings == {"debias": "reweight"} and version.activate_when_trained
    assert not version.active and version.job.is_open
