"""E-mail to lawyers. It holds a matter's number and nothing about the person or their problem."""

import smtplib

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse

from triage.core.errors import Refused
from triage.desk.models import Event, Matter

SUBJECTS = {
    Matter.State.OFFERED.value: "A matter is waiting for your answer",
    Matter.State.WITHDRAWN.value: "A matter has been taken back",
}


def owed() -> QuerySet[Matter]:
    return Matter.objects.filter(to_tell=True).order_by("pk")


def send_owed() -> None:
    """A notice stays owed until the mail server has taken it, so a failure loses none."""
    try:
        with mail.get_connection() as connection:
            for matter in owed().select_related("lawyer"):
                if matter.lawyer.is_active:
                    _send(matter, connection)
                owed().filter(pk=matter.pk, state=matter.state).update(to_tell=False)
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise Refused(f"The mail server failed ({cause}). It will be tried again.") from None


def _send(matter: Matter, connection: BaseEmailBackend) -> None:
    url = settings.PUBLIC_URL and settings.PUBLIC_URL + reverse("desk:matters")
    body = render_to_string("desk/notice.txt", {"matter": matter, "url": url})
    subject = f"{SUBJECTS[matter.state]} (matter {matter.pk})"
    try:
        mail.EmailMessage(subject, body, to=[matter.lawyer.email], connection=connection).send()
    except (smtplib.SMTPRecipientsRefused, ValueError):
        what = f"The e-mail to {matter.lawyer} was refused. Tell them another way"
        Event.objects.create(request_id=matter.request_id, kind=Event.Kind.MAIL_REFUSED, what=what)
