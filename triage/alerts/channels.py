"""An alert as an e-mail, and as the body that chat services take at their webhooks."""

import hmac
import json
import time
from typing import Any
from urllib.parse import urlsplit

from triage.alerts.digests import Message
from triage.core import sending

WEBHOOK_TIMEOUT = 5
# Workflows in Teams take only a card, and some other services refuse any key that they do not know.
_TEAMS_WORKFLOWS = (".logic.azure.com", ".api.powerplatform.com")


def send_email(address: str, message: Message) -> None:
    body = "\n\n".join([f"{message.subject}.", *message.lines]) + "\n"
    sending.send_email(address, f"Legal triage: {message.subject}", body)


def send_webhook(url: str, secret: str, message: Message) -> None:
    body, now = json.dumps(payload(url, message)).encode(), str(int(time.time()))
    signature = hmac.new(secret.encode(), f"{now}.".encode() + body, "sha256").hexdigest()
    headers = {"X-Triage-Timestamp": now, "X-Triage-Signature": f"sha256={signature}"}
    sending.post_json(url, body, headers, WEBHOOK_TIMEOUT)


def payload(url: str, message: Message) -> dict[str, Any]:
    lines = [f"Legal triage: {message.subject}.", *message.lines]
    if not (urlsplit(url).hostname or "").endswith(_TEAMS_WORKFLOWS):
        return {"text": "\n\n".join(lines)}
    blocks = [{"type": "TextBlock", "text": line, "wrap": True} for line in lines]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": blocks}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}
