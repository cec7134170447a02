"""Where alerts go, sending to all of them side by side, and what stands in the way."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from django.conf import settings
from django.core.cache import cache
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import User
from triage.alerts import channels, digests, duty
from triage.alerts.digests import Message
from triage.alerts.models import WEBHOOK, AlertSettings, Recipient
from triage.core import sending
from triage.core.errors import Refused
from triage.jobs.models import Worker

logger = logging.getLogger(__name__)

SECONDS_TO_START_ALL = 5
SECONDS_BETWEEN_TESTS = 10


@dataclass(frozen=True)
class Route:
    name: str
    recipient: Recipient
    send: Callable[[Message], None] = field(repr=False)


def routes() -> list[Route]:
    """Everywhere that an alert would go now."""
    if settings.DEMO:
        return []
    saved, ways = AlertSettings.load(), {}
    if saved.webhook_url:
        post = partial(channels.send_webhook, saved.webhook_url, saved.webhook_secret)
        ways[WEBHOOK] = "The webhook", post
    for person in duty.people_to_tell() if settings.EMAIL_HOST else ():
        ways[str(person.pk)] = f"E-mail to {person}", partial(channels.send_email, person.email)
    known = Recipient.objects.in_bulk(ways)
    return [Route(name, known.get(key, Recipient(key)), send) for key, (name, send) in ways.items()]


def troubles() -> list[str]:
    """Why an alert might not arrive. It names no address, since intake staff read it."""
    if settings.DEMO:
        return []
    if not (current := routes()):
        return ["No e-mail or webhook is set up, so nobody is alerted to an emergency."]
    found = []
    if not any(Worker.objects.by_queue().values()):
        found.append("No worker is running, so no alert can be sent.")
    if failing := sum(route.recipient.failing for route in current):
        share = f" to {failing} of {len(current)} recipients" if len(current) > 1 else ""
        found.append(f"The last alert could not be delivered{share}.")
    return found


def send_all(letters: Sequence[tuple[Route, Message]]) -> list[str]:
    """Record how each went, and return its failure, or an empty string."""
    started = []
    for route, message in letters:
        started.append(sending.Sending(partial(route.send, message)))
        # Mail servers allow few connections at once, so each gets a start on the next.
        started[-1].join(min(0.5, SECONDS_TO_START_ALL / len(letters)))
    deadline = time.monotonic() + sending.SECONDS_TO_SEND
    failures = []
    for (route, _), under_way in zip(letters, started, strict=True):
        failures.append(str(under_way.failure(deadline - time.monotonic()) or ""))
        _record(route.recipient.key, failures[-1])
    return failures


def _record(key: str, failure: str) -> None:
    now = timezone.now()
    outcome = {"failed_at": now, "failure": failure} if failure else {"delivered_at": now}
    Recipient.objects.update_or_create(key=key, defaults=outcome)
    if failure:
        logger.warning("An alert was not delivered. %s", failure)


def send_test(by: User) -> list[str]:
    """To everyone whom an alert would reach. It neither delays an alert nor stands in for one."""
    if settings.DEMO:
        raise Refused("Nothing is sent from the demo.")
    if not (current := routes()):
        raise Refused("There is nowhere to send a test. Set up e-mail or a webhook first.")
    if not cache.add("alerts:test", True, SECONDS_BETWEEN_TESTS):
        raise Refused("A test has just been sent. See below how it went, or try again shortly.")
    audit.record(by, audit.Action.CREATED, "Sent a test alert")
    return send_all([(route, digests.trial()) for route in current])
