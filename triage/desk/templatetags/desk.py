from collections.abc import Iterable
from datetime import date
from typing import Any

from django.template import Library
from django.utils import timezone
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from triage.desk.matters import Candidate
from triage.desk.models import Flag

register = Library()

SOON = 7


@register.simple_tag
def countdown(day: date) -> SafeString:
    left = (day - timezone.localdate()).days
    words = {0: "Due today", 1: "Due tomorrow", -1: "Passed yesterday"}.get(left) or (
        f"{left:,} days left" if left > 0 else f"Passed {-left:,} days ago"
    )
    colour = "orange" if left <= SOON else "yellow"
    return format_html('<span class="govuk-tag govuk-tag--{}">{}</span>', colour, words)


@register.filter
def with_flags_marked(text: str, flags: Iterable[Flag]) -> SafeString:
    parts, done = [], 0
    for start, end in sorted(span for flag in flags for span in flag.spans):
        if end > (start := max(start, done)):
            parts += [escape(text[done:start]), format_html("<mark>{}</mark>", text[start:end])]
            done = end
    return mark_safe("".join([*parts, escape(text[done:])]))


@register.inclusion_tag("desk/parts/select.html")
def plain_select(field: Any) -> dict[str, Any]:
    """Django's own widget renders two templates for each option, which the queue cannot afford."""
    chosen = field.value()
    rows = ((v, " selected" * (str(v) == chosen), label) for v, label in field.field.choices)
    return {
        "field": field,
        "options": format_html_join("", '<option value="{}"{}>{}</option>', rows),
    }


@register.filter
def lawyer_choices(lawyers: Iterable[Candidate]) -> SafeString:
    """There may be hundreds, which a template's loop would be slow to draw."""
    line = '<label class="choice"><input type="radio" name="lawyer" value="{}"> {} ({})</label>'
    return format_html_join("", line, ((it.id, it.name, _remarks(it)) for it in lawyers))


def _remarks(lawyer: Candidate) -> str:
    declined = ["has declined it"] if lawyer.declined else []
    return "; ".join([*lawyer.specialities, *declined, f"room for {lawyer.spare}"])
