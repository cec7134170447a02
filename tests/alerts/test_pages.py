from django.template.loader import render_to_string
from django.utils import timezone
from playwright.sync_api import expect

from tests.factories import make_user
from triage.accounts.models import AuditEvent
from triage.alerts.models import AlertSettings
from triage.jobs.models import Worker


def test_staff_go_on_and_off_duty(page_for, check_accessible, client_for, admin, intake):
    page = page_for(intake, viewport={"width": 390, "height": 800})
    page.goto("/duty/")
    expect(page.get_by_text("Nobody is on duty")).to_be_visible()
    expect(page.get_by_text("No e-mail or webhook is set up")).to_be_visible()
    client_for(intake).post("/duty/on/")  # In another tab.
    page.get_by_role("button", name="Go on duty").click()
    expect(page.get_by_text("(you), since")).to_be_visible()
    check_accessible(page)
    assert intake.name in client_for(admin).get("/duty/").text
    page.get_by_role("button", name="Go off duty").click()
    expect(page.get_by_text("Nobody is on duty")).to_be_visible()
    assert AuditEvent.objects.filter(about=intake).count() == 2


def test_an_admin_sets_a_webhook_and_tests_it(page_for, check_accessible, admin, receiver):
    page = page_for(admin, viewport={"width": 390, "height": 800})
    page.goto("/alerts/")
    page.get_by_label("Webhook address").fill("example.org/hook")
    page.get_by_label("Signing secret").fill(receiver.secret)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("starting with https://")
    check_accessible(page)
    page.get_by_label("Webhook address").fill(f" {receiver.url} ")
    page.get_by_role("button", name="Save").click()
    receiver.status = 404
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("refused the message (404)")).to_be_visible()
    check_accessible(page)
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("A test has just been sent")).to_be_visible()
    assert len(receiver.calls) == 1 and "This is a test" in receiver.texts[0]
    assert AlertSettings.load().webhook_secret == receiver.secret
    seen = page.content() + str(list(AuditEvent.objects.values()))
    assert "private-token" not in seen and receiver.secret not in seen


def test_empty_boxes_keep_the_webhook_until_it_is_removed(client_for, admin, webhook):
    def save(**fields):
        client_for(admin).post("/alerts/", {"repeat_minutes": 5, **fields})
        return AlertSettings.objects.values_list("webhook_url", "webhook_secret").get()

    assert save() == save(remove="on", address=webhook.url) == (webhook.url, webhook.secret)
    assert save(remove="on") == save(secret=webhook.secret) == ("", "")
    assert len(save(address=webhook.url)[1]) > 32


def test_the_warning_shows_only_while_alerts_cannot_be_delivered(client_for, admin, mailbox):
    assert "No worker is running" in render_to_string("alerts/warning.html")
    Worker.objects.create(name="here:1", queues=["training"], seen_at=timezone.now())
    assert not render_to_string("alerts/warning.html").strip()
    mailbox.refused = {make_user("intake").email}
    client_for(admin).post("/alerts/test/")
    assert "could not be delivered" in render_to_string("alerts/warning.html")
