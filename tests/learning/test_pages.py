from playwright.sync_api import expect

from triage.learning import tasks
from triage.learning.models import ModelVersion, Retraining
from triage.learning.serving import active_version


def test_an_admin_trains_compares_and_rolls_back(
    page_for, admin, simulated, run_jobs, check_accessible
):
    simulated.label(40)
    first = active_version()
    page = page_for(admin)
    page.goto("/models/train/")
    check_accessible(page)
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs(tasks.train)
    expect(page.get_by_text("It makes the suggestions now")).to_be_visible()
    check_accessible(page)

    page.get_by_role("link", name="Versions", exact=True).click()
    for box in page.get_by_role("checkbox").all():
        box.check()
    check_accessible(page)
    page.get_by_role("button", name="Compare the ticked versions").click()
    page.get_by_text("Technical figures").click()
    expect(page.get_by_role("row", name="Texts tested on").get_by_text("40")).to_have_count(2)
    check_accessible(page)

    page.get_by_role("link", name=str(first), exact=True).first.click()
    page.get_by_text("Roll back to it now").click()
    page.get_by_label("Reason").fill("Staff prefer it.")
    page.get_by_role("button", name="Use it whatever the gate says").click()
    expect(page.get_by_text(f"{first} is now active")).to_be_visible()
    assert ModelVersion.objects.active() == first


def test_fine_tuning_settings_reach_only_the_bert_recipe(admin, client_for):
    answers = {"scheme": "majority", "epochs": 4, "batch_size": 32}
    for recipe in ("fast", "bert"):
        client_for(admin).post("/models/train/", {"recipe": recipe, **answers})
    assert dict(ModelVersion.objects.values_list("recipe", "settings")) == {
        "fast": {},
        "bert": {"epochs": 4},
    }


def test_activating_from_the_page_goes_through_the_gate(simulated, admin, client_for, run_jobs):
    simulated.label(40)
    version = simulated.train(0)
    client_for(admin).post(f"/models/{version.pk}/activate/")
    assert ModelVersion.objects.active() is None
    run_jobs(tasks.activate)
    assert ModelVersion.objects.active().gate["passed"]


def test_an_admin_sets_when_to_retrain(admin, client_for):
    client_for(admin).post("/models/retraining/", {"after_labels": 50})
    assert (Retraining.load().after_labels, Retraining.load().activate) == (50, False)
