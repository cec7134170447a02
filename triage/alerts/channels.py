"""Sending one message by e-mail or to the webhook. Nothing here touches the database.

A failure is put in our own words, since a server's may quote the webhook's address.
"""

import hmac
import json
import smtplib
import socket
import ssl
import time
from contextlib import suppress
from http.client import HTTPException
from ipaddress import ip_address
from typing import Any
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from django.core import mail

from triage.alerts.digests import Message
from triage.core.errors import Refused

WEBHOOK_TIMEOUT = 5
# Workflows in Teams take only a card, and some other services refuse any key that they do not know.
_TEAMS_WORKFLOWS = (".logic.azure.com", ".api.powerplatform.com")


def send_email(address: str, message: Message) -> None:
    connection = mail.get_connection()
    body = "\n\n".join([f"{message.subject}.", *message.lines]) + "\n"
    try:
        connection.open()
        subject = f"Legal triage: {message.subject}"
        mail.EmailMessage(subject, body, to=[address], connection=connection).send()
    except (OSError, ValueError) as error:
        raise Refused(f"The mail server {_cause(error)}.") from None
    finally:
        # A message that the server took is delivered, however the conversation ends.
        with suppress(OSError):
            connection.close()


def send_webhook(url: str, secret: str, message: Message) -> None:
    check_address(url)
    body, now = json.dumps(payload(url, message)).encode(), str(int(time.time()))
    signature = hmac.new(secret.encode(), f"{now}.".encode() + body, "sha256").hexdigest()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "legal-triage",
        "X-Triage-Timestamp": now,
        "X-Triage-Signature": f"sha256={signature}",
    }
    # Through a proxy, a message for this machine would leave it unencrypted.
    proxies = request.ProxyHandler({} if _is_loopback(urlsplit(url).hostname or "") else None)
    opener = request.build_opener(proxies, _NoRedirects)
    try:
        opener.open(request.Request(url, body, headers), timeout=WEBHOOK_TIMEOUT).close()
    except (OSError, HTTPException, ValueError) as error:
        raise Refused(f"The webhook {_cause(error)}.") from None


def payload(url: str, message: Message) -> dict[str, Any]:
    lines = [f"Legal triage: {message.subject}.", *message.lines]
    if not (urlsplit(url).hostname or "").endswith(_TEAMS_WORKFLOWS):
        return {"text": "\n\n".join(lines)}
    blocks = [{"type": "TextBlock", "text": line, "wrap": True} for line in lines]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": blocks}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        whole = parts.hostname and parts.port != 0 and all("!" <= it <= "~" for it in url)
    except ValueError:
        whole = False
    if not whole:
        raise Refused("Enter the whole address, starting with https:// and with no spaces.")
    if parts.scheme not in (("https", "http") if _is_loopback(parts.hostname) else ("https",)):
        raise Refused("The address must start with https://, unless it is on this machine.")
    if "@" in parts.netloc:
        raise Refused("The address cannot hold a user name or password.")


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


class _NoRedirects(request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        return None


def _cause(error: object) -> str:
    match error:
        case HTTPError(code=code) if 300 <= code < 400:
            return f"answered with a redirect ({code}), which is never followed"
        case HTTPError(code=code):
            return f"refused the message ({code})"
        case URLError():
            return _cause(error.reason)
        case smtplib.SMTPAuthenticationError():
            return "refused the user name or password"
        case smtplib.SMTPRecipientsRefused():
            return "refused this person's address"
        case smtplib.SMTPResponseException():
            return f"refused the message ({error.smtp_code})"
        case TimeoutError() | smtplib.SMTPServerDisconnected(__context__=TimeoutError()):
            return "did not answer in time"
        case ConnectionRefusedError():
            return "refused the connection"
        case socket.gaierror():
            return "could not be found by its name"
        case ssl.SSLError() | smtplib.SMTPNotSupportedError():
            return "offered no secure connection that can be trusted"
    return f"failed ({type(error).__name__})"
