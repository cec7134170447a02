"""A real mail server and a real webhook on this machine, each of which can refuse or hang."""

import asyncio
import json
import socket
import threading
from datetime import timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from triage.alerts import channels, schedule
from triage.alerts.models import AlertSettings


class Mailbox:
    def __init__(self):
        self.messages, self.refused, self.hung = [], set(), set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.hung:
            await asyncio.sleep(60)
        if address in self.refused:
            return "550 No such person"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    @property
    def told(self):
        return sorted(message["To"] for message in self.messages)


@pytest.fixture
def mailbox(settings):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="localhost")
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS = "127.0.0.1", port, False
    server.handler.port = port
    yield server.handler
    server.stop()


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        server.calls.append((self.headers, body))
        if server.status == "hang":
            server.closing.wait()
        elif server.status == "trickle":
            while not server.closing.wait(0.05):
                self.wfile.write(b"H")
        else:
            self.send_response(server.status)
            self.send_header("Location", server.url + "/elsewhere")
            self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Webhook(ThreadingHTTPServer):
    secret = "a-long-signing-secret"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Receiver)
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/private-token"
        self.status, self.calls, self.closing = 200, [], threading.Event()

    @property
    def texts(self):
        return [json.loads(body)["text"] for _, body in self.calls]


@pytest.fixture
def receiver():
    """A webhook that the service has not been told of."""
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def webhook(db, receiver):
    AlertSettings(webhook_url=receiver.url, webhook_secret=receiver.secret).save()
    return receiver


@pytest.fixture
def impatient(settings, monkeypatch):
    settings.EMAIL_TIMEOUT = 1
    monkeypatch.setattr(channels, "WEBHOOK_TIMEOUT", 1)


@pytest.fixture
def later(monkeypatch):
    """Let time pass, and then do one round of a worker's."""
    clock = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: clock[0])

    def later(send=True, **time):
        clock[0] += timedelta(**time)
        if send:
            schedule.send(schedule.claim_due())

    return later
