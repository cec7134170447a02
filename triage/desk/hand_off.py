"""Sending an accepted matter to the service's case management system, as a Standard Webhook.

The body is built at each attempt, so nothing but the request itself holds a story.
"""

import json
import logging
import secrets
from base64 import b64encode
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import QuerySet
from django.utils import formats, timezone
from standardwebhooks import Webhook

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Conflict, Refused
from triage.core.sending import Sending, Undelivered, check_address, post_json
from triage.desk import cases, intake_record
from triage.desk.models import Delivery, Event, HandOffSettings, Matter
from triage.desk.models.matters import new_event_id
from triage.intake.models import Request
from triage.web.staleness import Facts

logger = logging.getLogger(__name__)

VERSION = 1
TIMEOUT = 15
# The wait after each failure. Together they outlast a long weekend.
BACKOFF = tuple(timedelta(minutes=it) for it in (1, 5, 30, 120, 300, 600, 840, 1200, 1440))
# A worker's claim. It is longer than a sending can take.
CLAIM = timedelta(minutes=1)
RESTORED = "It was unsent when the backup was made, and may have been sent since."


def facts() -> Facts:
    """The address may hold a credential, so only its host is told."""
    saved = HandOffSettings.load()
    if not (saved.url and saved.saved_at):
        return {"The webhook": ""}
    at = formats.date_format(timezone.localtime(saved.saved_at), "j M Y, g:i:s A")
    return {"The webhook": f"{urlsplit(saved.url).hostname}, saved on {at}"}


@transaction.atomic
def configure(by: User, url: str, renew: bool = False) -> str:
    """An empty `url` keeps the saved one. Returns the secret if it is new, to be shown once."""
    saved = HandOffSettings.load()
    saved.url, saved.saved_at = url or saved.url, timezone.now()
    check_address(saved.url)
    secret = (
        f"whsec_{b64encode(secrets.token_bytes(32)).decode()}" if renew or not saved.secret else ""
    )
    saved.secret = secret or saved.secret
    saved.save()
    detail = f"Set the hand-off webhook to {urlsplit(saved.url).hostname}"
    audit.record(by, audit.Action.CHANGED, detail + ", with a new secret" * bool(secret))
    return secret


@transaction.atomic
def remove(by: User) -> None:
    """What is unsent must not go to whichever address is saved months later."""
    if HandOffSettings.objects.all().delete()[0]:
        Delivery.objects.filter(sent_at=None).delete()
        audit.record(by, audit.Action.CHANGED, "Removed the hand-off webhook")


def begin(matter: Matter) -> None:
    if HandOffSettings.load().url:
        Delivery.objects.create(matter=matter)


def hold_after_restore() -> None:
    """Only a person can tell whether what a backup holds as unsent has been sent since."""
    Delivery.objects.exclude(due_at=None).update(due_at=None, failure=RESTORED)


def send_again(deliveries: QuerySet[Delivery], by: User) -> int:
    """Each starts its retries afresh, with the event id that it had. Returns how many."""
    with transaction.atomic():
        requests = sorted(deliveries.values_list("matter__request", flat=True))
        count = deliveries.update(due_at=timezone.now(), attempts=0, failure="")
        if count:
            audit.record(by, audit.Action.CHANGED, "Asked for a hand-off again", requests)
    return count


def send_request_again(request: Request, by: User) -> None:
    own = {"matter__request": request, "matter__state__in": Delivery.SENT_WHILE}
    send_again(Delivery.objects.failing().filter(**own), by)
    if not Delivery.objects.filter(**own).exists():
        raise Conflict("This request has no matter to send to a case management system.")


def send_test(by: User) -> None:
    """It holds no matter."""
    saved = HandOffSettings.load()
    if not saved.url:
        raise Refused("Save the webhook's address first.")
    audit.record(by, audit.Action.CREATED, "Sent a test to the hand-off webhook")
    if failure := _post(saved, new_event_id(), _event("webhook.test", timezone.now(), {})):
        raise failure


def send_due() -> None:
    """A delivery stays due until it has arrived, so a crash repeats it and loses none."""
    due = Delivery.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    for pk, due_at in list(due.values_list("pk", "due_at")):
        claim = timezone.now() + CLAIM
        if Delivery.objects.filter(pk=pk, due_at=due_at).update(due_at=claim):
            _attempt(Delivery.objects.filter(pk=pk, due_at=claim))


def _attempt(claimed: QuerySet[Delivery]) -> None:
    saved, delivery = HandOffSettings.load(), claimed.select_related("matter").first()
    if delivery is None:
        return
    with transaction.atomic():
        present = Request.objects.lock([delivery.matter.request_id])
        wanted = claimed.filter(matter__state__in=Delivery.SENT_WHILE)
        if not (present and saved.url and wanted.exists()):
            claimed.delete()
            return
        event = body(delivery)
        audit.record(None, audit.Action.EXPORTED, "Posted to the hand-off webhook", present)
    _record(delivery, claimed, _post(saved, delivery.event_id, event))


def body(delivery: Delivery) -> dict[str, Any]:
    matter = delivery.matter
    request, lawyer = matter.request, matter.lawyer
    data = {
        "matter": matter.pk,
        "lawyer": {
            "id": lawyer.pk,
            "name": lawyer.name,
            "email": lawyer.email,
            "firm": lawyer.firm,
        },
        "message": matter.message,
        **asdict(intake_record.outline(request)),
        "client": asdict(intake_record.client(request)),
        "story": asdict(intake_record.story(request)),
    }
    return _event("matter.accepted", delivery.created_at, data)


def _event(kind: str, at: datetime, data: dict[str, Any]) -> dict[str, Any]:
    return {"type": kind, "version": VERSION, "timestamp": at, "data": data}


def _post(saved: HandOffSettings, event_id: str, event: dict[str, Any]) -> Undelivered | None:
    if settings.DEMO:
        return Undelivered("Nothing is sent from the demo.", permanent=True)
    text, now = json.dumps(event, cls=DjangoJSONEncoder, separators=(",", ":")), timezone.now()
    headers = {
        "webhook-id": event_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(saved.secret).sign(event_id, now, text),
    }
    return Sending(partial(post_json, saved.url, text.encode(), headers, TIMEOUT)).failure()


@transaction.atomic
def _record(delivery: Delivery, claimed: QuerySet[Delivery], failure: Undelivered | None) -> None:
    request, now = delivery.matter.request, timezone.now()
    if not Request.objects.lock([request.pk]):
        return
    if failure is None:
        # It has arrived even if someone has meanwhile asked for it again.
        if Delivery.objects.filter(pk=delivery.pk, sent_at=None).update(
            sent_at=now, due_at=None, failure=""
        ):
            cases.log(request, None, Event.Kind.HANDED_OVER)
        return
    logger.warning("Matter %s was not handed off. %s", delivery.pk, failure)
    is_last = failure.permanent or delivery.attempts >= len(BACKOFF)
    due_at = None if is_last else now + BACKOFF[delivery.attempts]
    recorded = claimed.update(due_at=due_at, attempts=delivery.attempts + 1, failure=str(failure))
    if recorded and (is_last or not delivery.attempts):
        kind, advice = Event.Kind.HAND_OVER_FAILED, "It will not" if is_last else "It will"
        cases.log(request, None, kind, f"{kind.label}. {failure} {advice} be tried again")
