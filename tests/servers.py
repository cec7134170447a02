"""Real mail servers and webhooks on this machine, with or without TLS, that can refuse or hang."""

import asyncio
import json
import socket
import ssl
import threading
from contextlib import ExitStack
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
from aiosmtpd.controller import Controller


@pytest.fixture
def certified(monkeypatch, tmp_path):
    """A server's TLS context, from a new authority that this process may be told to trust."""

    def certified(trusted=True, name="127.0.0.1"):
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "trusted.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.pem"))
        return context

    return certified


class Mailbox:
    """An address in `refused` gets its reply code at RCPT, and one in `rejected` at DATA."""

    def __init__(self):
        self.messages, self.encrypted = [], []
        self.refused, self.rejected, self.hung = {}, {}, set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.hung:
            await asyncio.sleep(60)
        if address in self.refused:
            return f"{self.refused[address]} Not {address}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if code := self.rejected.get(envelope.rcpt_tos[0]):
            return f"{code} Not this message"
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        self.encrypted.append(bool(server.transport.get_extra_info("ssl_object")))
        return "250 OK"

    @property
    def told(self):
        return sorted(message["To"] for message in self.messages)


@pytest.fixture
def mail_server(settings, certified):
    """Start one and send through it. `tls` is "starttls", "implicit" or None."""

    def mail_server(tls=None, **certificate):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        option = {"starttls": "tls_context", "implicit": "ssl_context"}.get(tls)
        secured = {option: certified(**certificate)} if tls else {}
        server = Controller(Mailbox(), "127.0.0.1", port, server_hostname="localhost", **secured)
        server.start()
        running.callback(server.stop)
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
        settings.EMAIL_USE_TLS, settings.EMAIL_USE_SSL = tls == "starttls", tls == "implicit"
        server.handler.port = port
        return server.handler

    with ExitStack() as running:
        yield mail_server


@pytest.fixture
def mailbox(mail_server):
    return mail_server()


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

    def __init__(self, context=None):
        super().__init__(("127.0.0.1", 0), Receiver)
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        scheme = "https" if context else "http"
        self.url = f"{scheme}://127.0.0.1:{self.server_port}/hooks/private-token"
        self.status, self.calls, self.closing = 200, [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def texts(self):
        return [json.loads(body)["text"] for _, body in self.calls]


@pytest.fixture
def receiver():
    """A webhook that the service has not been told of."""
    with Webhook() as server:
        yield server
