"""E-mails to lawyers. One holds a matter's number, and nothing about the person or their problem.

A notice stays owed until the mail server has taken it or refused it for good.
"""

from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from triage.core.sending import Sending, Undelivered, send_email
from triage.desk import cases, precautions
from triage.desk.models import Event, Matter
from triage.intake.models import Request
from triage.web.staleness import changes, seal

SUBJECTS: dict[str, str] = {
    Matter.State.OFFERED: "A matter is waiting for your answer",
    Matter.State.ACCEPTED: "Read this before you next contact your client",
    Matter.State.WITHDRAWN: "A matter has been taken back",
    Matter.State.EXPIRED: "An offer has expired",
}
# It is also how long a worker's claim lasts, so it must be longer than a sending can take.
RETRY_AFTER = timedelta(minutes=2)


def owed() -> dict[str, Any]:
    """The fields of a matter that is owed a notice of its state, in place of any earlier one."""
    return {"to_tell": bool(settings.EMAIL_HOST), "tell_after": None}


def owe_for_changes() -> None:
    """To each lawyer whose precautions have changed since they last read or were told of them."""
    if not settings.EMAIL_HOST:
        return
    accepted = Matter.objects.filter(state=Matter.State.ACCEPTED)
    for matter in precautions.fetched(accepted).iterator(200):
        now, told = precautions.of(matter), matter.precautions_told
        if seal(now) != told:
            unchanged = accepted.filter(pk=matter.pk, precautions_told=told)
            unchanged.update(precautions_told=seal(now), **owed() if changes(told, now) else {})


def send_due() -> None:
    due = Q(tell_after=None) | Q(tell_after__lte=timezone.now())
    # An offer whose time has run out is about to be owed another notice.
    waiting = Matter.objects.filter(due, to_tell=True).exclude(pk__in=Matter.objects.lapsed())
    for matter in waiting.select_related("lawyer").order_by("pk") if settings.EMAIL_HOST else ():
        same = Matter.objects.filter(pk=matter.pk, state=matter.state, to_tell=True)
        claim = timezone.now() + RETRY_AFTER
        if not same.filter(tell_after=matter.tell_after).update(tell_after=claim):
            continue
        failure = _send(matter) if matter.lawyer.is_active else None
        if not failure or failure.permanent:
            same.filter(tell_after=claim).update(to_tell=False)
        if failure and (failure.permanent or matter.tell_after is None):
            _log(matter, failure)


def _send(matter: Matter) -> Undelivered | None:
    url = settings.PUBLIC_URL and settings.PUBLIC_URL + reverse("desk:matters")
    body = render_to_string("desk/notice.txt", {"matter": matter, "url": url})
    subject = f"{SUBJECTS[matter.state]} (matter {matter.pk})"
    return Sending(partial(send_email, matter.lawyer.email, subject, body)).failure()


def _log(matter: Matter, failure: Undelivered) -> None:
    advice = "Tell them another way" if failure.permanent else "It will be tried again"
    what = f"The e-mail to {matter.lawyer} was not sent. {failure} {advice}"
    with transaction.atomic():
        if Request.objects.lock([matter.request_id]):
            cases.log(matter.request, None, Event.Kind.MAIL_REFUSED, what)
