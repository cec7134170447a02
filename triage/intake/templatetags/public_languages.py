"""What the public pages need in order to come in several languages."""

from django.template import Library

from triage.intake.public_languages import with_language, worded

register = Library()
register.filter(worded)
register.filter(with_language)
