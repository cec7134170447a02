import hmac
import time

import pytest
from django.utils import timezone

from tests.alerts.steps import emergency
from tests.factories import make_user
from tests.serving import wait_for
from triage.alerts import channels, delivery, digests, schedule
from triage.alerts.models import WEBHOOK, Recipient
from triage.core import sending
from triage.core.errors import Refused


def test_the_webhook_is_signed(webhook, later):
    emergency()
    later(seconds=2)
    [(headers, body)] = webhook.calls
    signed = headers["X-Triage-Timestamp"].encode() + b"." + body
    digest = hmac.new(webhook.secret.encode(), signed, "sha256").hexdigest()
    assert headers["X-Triage-Signature"] == f"sha256={digest}"


@pytest.mark.parametrize(
    ("status", "why"),
    [(500, "refused the message (500)"), (302, "redirect"), (307, "redirect"), ("hang", "in time")],
)
def test_a_failing_webhook_loses_nothing_and_stops_no_email(
    webhook, mailbox, intake, later, impatient, caplog, status, why
):
    webhook.status = status
    emergency()
    later(seconds=2), later(seconds=29)
    assert mailbox.told == [intake.email] and len(webhook.calls) == 1
    assert why in Recipient.objects.get(pk=WEBHOOK).failure
    assert "not delivered" in caplog.text and "private-token" not in caplog.text
    webhook.status = 200
    later(seconds=1), later(minutes=2)
    assert len(webhook.calls) == 2 and len(mailbox.messages) == 1
    assert not Recipient.objects.get(pk=WEBHOOK).failing


def test_one_persons_mail_failing_stops_nobody_elses(webhook, mailbox, later, impatient):
    hung, refused, fine = (make_user("intake", name=name) for name in "ABC")
    mailbox.hung, mailbox.refused = {hung.email}, {refused.email: 550}
    emergency()
    later(seconds=2)
    assert mailbox.told == [fine.email] and len(webhook.calls) == 1
    assert "in time" in Recipient.objects.get(pk=hung.pk).failure
    assert "address" in Recipient.objects.get(pk=refused.pk).failure
    assert "2 of 4 recipients" in delivery.troubles()[-1]
    mailbox.hung, mailbox.refused = set(), {}
    later(seconds=30)
    assert mailbox.told == sorted([hung.email, refused.email, fine.email])


def test_a_server_that_never_finishes_its_answer_is_given_up(webhook, later, monkeypatch):
    monkeypatch.setattr(sending, "SECONDS_TO_SEND", 0)
    webhook.status = "trickle"
    emergency()
    later(seconds=2)
    assert "in time" in Recipient.objects.get().failure


def test_a_round_does_not_wait_for_a_server(transactional_db, webhook, later):
    webhook.status = "hang"
    emergency()
    later(seconds=2, send=False)
    began = time.monotonic()
    schedule._do_round()
    assert time.monotonic() - began < channels.WEBHOOK_TIMEOUT
    webhook.closing.set()
    wait_for(Recipient.objects.filter(not_before=timezone.now() + schedule.RETRY_AFTER).exists, 30)


def test_teams_workflows_get_the_same_words_as_a_card():
    body = channels.payload("https://a.logic.azure.com:443/workflows/1", digests.trial())
    blocks = body["attachments"][0]["content"]["body"]
    plain = channels.payload("https://example.org/hook", digests.trial())
    assert {"text": "\n\n".join(block["text"] for block in blocks)} == plain


@pytest.mark.parametrize(
    "url",
    [
        "http://example.org/hook",
        "http://localhost.example.org/",
        "http://localhost@example.org/",
        "https://name:password@example.org/",
        "ftp://localhost/",
        "example.org/hook",
        "https://example.org/a hook",
        "https://example.org:port/",
        "https://[::1/",
    ],
)
def test_an_address_must_be_whole_and_secure(url):
    with pytest.raises(Refused):
        sending.check_address(url)
