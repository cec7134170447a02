"""Lets the desk's pages warn of undelivered alerts without importing this app."""

from django.template import Library

from triage.alerts import delivery

register = Library()
register.simple_tag(delivery.troubles, name="alert_troubles")
