"""What the public pages need in order to come in several languages."""

import re

from django.template import Library
from django.template.defaultfilters import stringfilter

from triage.intake.public_languages import with_language, worded

register = Library()
register.filter(worded)
register.filter(with_language)


@register.filter(is_safe=True)
@stringfilter
def without_aside(label: str) -> str:
    """Without the "(optional)" at its end, in whatever language."""
    return re.sub(r"[(（][^()（）<>]*[)）]$", "", label).rstrip()
