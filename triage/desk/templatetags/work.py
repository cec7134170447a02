from datetime import date
from typing import Any

from django.template import Library
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString

from triage.desk import follow_ups, owners
from triage.intake.models import Request

register = Library()


@register.simple_tag
def work_on(request: Request) -> dict[str, Any]:
    staff = owners.staff().values_list("pk", "name")
    return {"staff": staff, "tries": follow_ups.tries(request), "today": timezone.localdate()}


@register.simple_tag
def follow_up_tag(day: date) -> SafeString:
    today = timezone.localdate()
    when = "today" if day == today else date_format(day, "j M" if day.year == today.year else None)
    words = f"Follow-up overdue: {when}" if day < today else f"Follow up {when}"
    style = "govuk-tag govuk-tag--orange" if day <= today else "quiet"
    return format_html('<span class="{}">{}</span>', style, words)
