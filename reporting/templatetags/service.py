"""What the pages about the whole service share."""

from django.template import Library

from reporting import service_findings, service_state

register = Library()
register.filter("within", service_findings.within)
register.simple_tag(service_state.today, name="service_state")
