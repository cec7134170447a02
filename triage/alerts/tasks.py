"""Alerts are no job, since a job waits its turn. Each worker starts their thread as it starts."""

from celery.signals import worker_init

from triage.alerts import schedule

worker_init.connect(lambda **_: schedule.start(), weak=False)
