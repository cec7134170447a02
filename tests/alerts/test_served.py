from tests.serving import Served, servers, wait_for

SET_UP = """
from triage.accounts.models import User
from triage.alerts.models import AlertSettings
from triage.intake.models import Step
from django.contrib.auth.hashers import make_password
Step.objects.update(bulk=False)  # An import would wait longer to be weighed.
User.objects.create(email="duty@example.org", is_intake=True, password=make_password("unused"))
AlertSettings(webhook_url="{0.url}", webhook_secret="{0.secret}").save()
"""


def test_serve_alerts_once_although_screening_by_meaning_is_down_and_the_webhook_hangs(
    cli, tmp_path, mailbox, receiver
):
    receiver.status = "hang"
    (tmp_path / "stories.csv").write_text("id,text\nokafor,He is coming tonight to kill me\n")
    missing = str(tmp_path / "no-such-model")
    with servers() as more:
        cli.environment |= more | {
            "LEGAL_TRIAGE_SMTP_HOST": "127.0.0.1",
            "LEGAL_TRIAGE_SMTP_PORT": str(mailbox.port),
            **{f"LEGAL_TRIAGE_{it}": missing for it in ("ENCODER", "SCREENING_ENCODER")},
            **{f"LEGAL_TRIAGE_{it}": missing for it in ("NER_MODEL", "CASELESS_NER_MODEL")},
        }
        cli("import_requests", tmp_path / "stories.csv")
        cli("shell", "--command", SET_UP.format(receiver))
        with Served(tmp_path, cli.environment) as served:
            wait_for(lambda: "did not answer in time" in served.log.read_text())
    assert mailbox.told == ["duty@example.org"] and len(receiver.calls) == 1
    assert "/requests/1/" in mailbox.messages[0].get_content()
    assert "private-token" not in served.log.read_text()
