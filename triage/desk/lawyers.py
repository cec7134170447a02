"""Which lawyers suit a request, and the e-mail that tells them of an offer."""

import smtplib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.conf import settings
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Count, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse

from triage.accounts.models import User
from triage.areas.models import Area
from triage.core.errors import Refused
from triage.desk.models import Event, Matter
from triage.intake.models import Request

# A notice holds a matter's number, and nothing about the person or their problem.
SUBJECTS = {
    Matter.State.OFFERED.value: "A matter is waiting for your answer",
    Matter.State.WITHDRAWN.value: "A matter has been taken back",
}


@dataclass(frozen=True)
class Candidate:
    """`specialities` are those among the request's areas. `declined` means this very request."""

    id: int
    name: str
    firm: str
    specialities: list[str]
    spare: int
    declined: bool


def active() -> QuerySet[User]:
    return User.objects.filter(is_lawyer=True, is_active=True)


def recommend(request: Request, areas: Collection[Area]) -> list[Candidate]:
    """Every lawyer with room: those who cover most of the areas first, then the least busy."""
    load = dict(Matter.objects.live().values_list("lawyer").annotate(Count("pk")))
    refusals = request.matters.filter(state=Matter.State.DECLINED)
    declined = set(refusals.values_list("lawyer", flat=True))
    names, covered = {area.pk: area.name for area in areas}, defaultdict(list)
    links = Area.specialists.through.objects.filter(area__in=names)
    for lawyer, area in links.values_list("user", "area"):
        covered[lawyer].append(names[area])
    found = [
        Candidate(pk, name, firm, sorted(covered[pk]), capacity - load.get(pk, 0), pk in declined)
        for pk, name, firm, capacity in active().values_list("pk", "name", "firm", "capacity")
        if capacity > load.get(pk, 0)
    ]
    return sorted(found, key=lambda it: (it.declined, -len(it.specialities), -it.spare, it.name))


def notices_owed() -> QuerySet[Matter]:
    return Matter.objects.filter(to_tell=True).order_by("pk")


def send_notices() -> None:
    """A notice stays owed until the mail server has taken it, so a failure loses none."""
    try:
        with mail.get_connection() as connection:
            for matter in notices_owed().select_related("lawyer"):
                if matter.lawyer.is_active:
                    _send(matter, connection)
                notices_owed().filter(pk=matter.pk, state=matter.state).update(to_tell=False)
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
