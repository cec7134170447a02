from datetime import timedelta

import pytest
from django.utils import timezone

from triage.alerts import channels, schedule
from triage.alerts.models import AlertSettings


@pytest.fixture
def webhook(db, receiver):
    AlertSettings(webhook_url=receiver.url, webhook_secret=receiver.secret).save()
    return receiver


@pytest.fixture
def impatient(settings, monkeypatch):
    settings.EMAIL_TIMEOUT = 1
    monkeypatch.setattr(channels, "WEBHOOK_TIMEOUT", 1)


@pytest.fixture
def later(monkeypatch):
    """Let time pass, and then do one round of a worker's."""
    clock = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: clock[0])

    def later(send=True, **time):
        clock[0] += timedelta(**time)
        if send:
            schedule.send(schedule.claim_due())

    return later
