import numpy as np
import pytest

from annotation.models import Annotation, Text
from reporting.experiments.models import DatasetEntry
from reporting.models import Mistake, Report
from tests.factories import HOUSING, STORY, make_released, make_request
from tests.pages import Page
from triage.desk import cases
from triage.intake import release
from triage.intake.importing import import_requests
from triage.intake.models import Labels, Release, Request
from triage.jobs.models import Job, State
from triage.learning.models import Decision, Embedding, ModelVersion, Prediction
from triage.service.privacy import consent, ledger

MADE = (Text, Labels, DatasetEntry, Mistake, Decision, Embedding, Prediction)


@pytest.mark.parametrize("route", ["page", "api"])
def test_withdrawing_deletes_what_was_made_and_marks_the_model(
    route, intake, make_used, client_for, api_for
):
    request, other = make_used(STORY), make_used("Someone else's story.")
    if route == "page":
        page = Page(client_for(intake), f"/requests/{request.pk}/privacy/")
        asking = page.send("consent/", action="withdraw")
        assert "labels and annotations (1)" in asking.text and Annotation.objects.count() == 2
        asking.send()
    else:
        api_for(intake).put(f"/api/v1/consent/{request.reference}/", {"consent": False})
    for table in MADE:
        assert list(table.objects.values_list("request", flat=True)) == [other.pk], table
    assert Annotation.objects.get().text_id == other.pk
    assert Release.objects.usable().get().pk == other.pk
    assert ModelVersion.objects.get().withdrawn == 1
    assert not Report.objects.exists()
    assert [line.kind for line in ledger.on_file()] == ["withdrawn"]


def test_consent_given_again_starts_afresh(intake, make_used):
    request = make_used(STORY)
    for given in False, True:
        release.set_consent(request.pk, given, intake)
    text = Text.objects.get()
    assert (text.usable, text.settled, text.votes) == (True, False, 0)


def test_importing_again_does_not_bring_its_labels_back(intake, tmp_path):
    file = tmp_path / "past.csv"
    file.write_text(f"id,text,areas\n1,{STORY},{HOUSING}\n")
    import_requests(file, released=True)
    release.set_consent(Labels.objects.get().pk, False, intake)
    assert "as consent was withdrawn: 1" in str(import_requests(file, released=True).sentences())
    assert not Labels.objects.exists()


def test_a_refusal_stands_though_no_consent_had_been_recorded(intake, tmp_path):
    file = tmp_path / "past.csv"
    file.write_text(f"id,text,areas\n1,{STORY},{HOUSING}\n")
    import_requests(file)
    for _ in range(2):
        release.set_consent(Request.objects.get().pk, False, intake)
    import_requests(file, released=True)
    assert not Release.objects.usable().exists() and not Labels.objects.exists()
    assert len(ledger.on_file()) == 1


def test_checkpoints_that_name_it_go_once_their_run_has_stopped(intake, settings):
    request, other = make_released(), make_released("Another story.")
    job = Job.objects.create(state=State.RUNNING)
    running = ModelVersion.objects.create(job=job).pk
    for name, named in (f"{running}-1", request), ("900-1", request), ("901-1", other):
        (folder := settings.HOME / "checkpoints" / name).mkdir(parents=True)
        np.savez(folder / "labels.npz", requests=[named.pk])
    release.set_consent(request.pk, False, intake)
    assert {path.name for path in folder.parent.iterdir()} == {f"{running}-1", "901-1"}
    Job.objects.update(state=State.FAILED)
    consent.delete_spoiled()
    assert list(folder.parent.iterdir()) == [folder]


def test_a_refusal_is_called_one_and_consent_never_returns_by_a_stray_click(intake, client_for):
    request = make_request()
    client, address = client_for(intake), f"/requests/{request.pk}/privacy/"
    old_tab = Page(client, address)
    old_tab.send("consent/", action="withdraw")
    now = Page(client, address)
    assert "Their refusal has been recorded." in now.text and "withdrawn" not in now.text
    for page, says in (old_tab, "Consent: now “Refused”"), (now, "Tick the box"):
        page.send("consent/", action="consent")
        assert says in client.get(address).text
        assert not Request.objects.get().consent
    now.send("consent/", action="consent", changed_mind="on")
    assert Request.objects.get().consent


def test_the_api_refuses_to_act_on_what_has_changed(intake, api_for):
    request, api = make_request(reference="a"), api_for(intake)
    seen = {"If-Match": api.get("/api/v1/personal-data/a/")["ETag"]}
    for _ in range(2):
        assert api.put("/api/v1/consent/a/", {"consent": False}, headers=seen).status_code == 200
    assert api.put("/api/v1/consent/a/", {"consent": True}, headers=seen).status_code == 412
    cases.close(request, intake, "advised")
    assert api.delete("/api/v1/personal-data/a/", headers=seen).status_code == 412
    assert not Request.objects.get().consent
