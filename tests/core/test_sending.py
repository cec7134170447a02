import socket

import pytest

from tests.servers import Webhook
from triage.core.sending import Mailer, Undelivered, Unreachable, post_json, send_email

LETTER = ("lee@example.org", "A subject", "A body")
UNTRUSTED = [{"trusted": False}, {"name": "another.example.org"}]


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_mail_goes_over_tls_even_after_a_refusal(mail_server, tls):
    mailbox = mail_server(tls)
    mailbox.rejected["first@example.org"] = 554
    with Mailer() as mailer:
        with pytest.raises(Undelivered, match="554"):
            mailer.send("first@example.org", *LETTER[1:])
        mailer.send(*LETTER)
    assert mailbox.told == [LETTER[0]] and mailbox.encrypted == [True]


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
@pytest.mark.parametrize("certificate", UNTRUSTED)
def test_no_mail_goes_to_a_server_whose_certificate_is_not_trusted(mail_server, tls, certificate):
    mailbox = mail_server(tls, **certificate)
    with pytest.raises(Unreachable, match="no secure connection") as refusal:
        send_email(*LETTER)
    assert not mailbox.messages and not refusal.value.permanent


def test_mail_never_falls_back_to_plain_text(mailbox, settings):
    settings.EMAIL_USE_TLS = True
    with Mailer() as mailer:
        for _ in range(2):
            with pytest.raises(Unreachable, match="no secure connection"):
                mailer.send(*LETTER)
    assert not mailbox.messages


@pytest.mark.parametrize("tls", ["starttls", "implicit"])
def test_a_mail_server_that_says_nothing_is_given_up(mail_server, settings, tls):
    mail_server(tls)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = silent.getsockname()[1], 0.1
        with pytest.raises(Unreachable, match="in time"):
            send_email(*LETTER)


def test_a_webhook_is_posted_over_tls(certified):
    with Webhook(certified()) as server:
        post_json(server.url, b"{}", {}, 5)
    assert [body for _, body in server.calls] == [b"{}"]


@pytest.mark.parametrize("certificate", UNTRUSTED)
def test_nothing_is_posted_to_a_webhook_whose_certificate_is_not_trusted(certified, certificate):
    with Webhook(certified(**certificate)) as server, pytest.raises(Undelivered, match="no secure"):
        post_json(server.url, b"{}", {}, 5)
    assert not server.calls
