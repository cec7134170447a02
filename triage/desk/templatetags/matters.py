"""What the review page says of a request's matters."""

from django.template import Library

from triage.desk import briefs, expiry, precautions
from triage.desk.models import Case, Delivery, Matter
from triage.web.staleness import Facts

register = Library()
register.filter(briefs.is_message_withheld)


@register.simple_tag
def expiry_choices(case: Case, typed: str) -> list[tuple[str, str, bool]]:
    """Each with its label, and whether it is the chosen one."""
    chosen = typed or str(expiry.DEFAULT_HOURS[case.level])
    return [(str(hours), label, str(hours) == chosen) for hours, label in expiry.CHOICES.items()]


@register.simple_tag
def last_matter(case: Case) -> Matter | None:
    return Matter.objects.filter(request=case.pk).select_related("lawyer").order_by("pk").last()


@register.simple_tag
def unread_precautions(matter: Matter) -> Facts:
    return precautions.unread(matter)


@register.simple_tag
def failed_delivery(case: Case) -> Delivery | None:
    if not case.reviewed_at:
        return None
    return Delivery.objects.failing().filter(matter__request=case.pk).first()
