from django.template import Library

from triage.intake import languages

register = Library()
register.filter("language_name", languages.name_of)
