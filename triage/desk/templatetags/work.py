from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import cache
from typing import Any

from django.template import Library
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from triage.desk import follow_ups, owners
from triage.desk.filters import INTERPRETER, NOT_ENGLISH, QueueForm
from triage.desk.queue import Row
from triage.intake import languages
from triage.intake.models import Request

register = Library()


@register.simple_tag
def work_on(request: Request) -> dict[str, Any]:
    staff = owners.staff().values_list("pk", "name")
    return {"staff": staff, "tries": follow_ups.tries(request), "today": timezone.localdate()}


@register.simple_tag
def follow_up_tag(day: date) -> SafeString:
    today = timezone.localdate()
    when = "today" if day == today else short_day(day)
    words = f"Follow-up overdue: {when}" if day < today else f"Follow up {when}"
    style = "govuk-tag govuk-tag--orange" if day <= today else "quiet"
    return format_html('<span class="{}">{}</span>', style, words)


@register.simple_tag
def language_filter(form: QueueForm, rows: Iterable[Row]) -> SafeString:
    """Those on this page come first. One with no code, such as Auslan, is offered only there."""
    chosen = form.chosen.get("language", "")
    first = {"": "Any", INTERPRETER: "Needs an interpreter", NOT_ENGLISH: "Not English"}
    shown = {chosen, *(row.preferred_language or row.case.language for row in rows)} - set(first)
    return _options(first | {it: languages.name_of(it) for it in sorted(shown)}, chosen) + _every()


@cache
def _every() -> SafeString:
    return _options(languages.names(), "")


def _options(labels: Mapping[str, str], chosen: str) -> SafeString:
    marked = ((value, " selected" * (value == chosen), label) for value, label in labels.items())
    return format_html_join("", '<option value="{}"{}>{}</option>', marked)


@register.simple_tag
def short_day(moment: date) -> str:
    day = timezone.localdate(moment) if isinstance(moment, datetime) else moment
    return f"{day.day} {day:%b}" + f" {day.year}" * (day.year != timezone.localdate().year)
