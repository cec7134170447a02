import pytest

from tests.desk.steps import BRIEF, offered
from tests.factories import HOUSING, make_user
from triage.desk import matters, notices
from triage.desk.models import Event, Matter
from triage.intake.models import Contact


def subjects(mailbox):
    notices.owe_for_changes(), notices.send_due()
    return [message["Subject"].split(" (")[0] for message in mailbox.messages]


def test_a_lawyer_is_told_once_of_each_thing_and_nothing_of_the_person(
    mailbox, settings, matter, lawyer, intake, wait
):
    settings.PUBLIC_URL = "https://triage.example.org"
    subjects(mailbox), wait(days=8), matters.expire_offers(), subjects(mailbox)
    matters.accept(matters.offer(matter.request, intake, lawyer)), subjects(mailbox)
    Contact.objects.update(safe_channels=[])
    subjects(mailbox), wait(hours=1), subjects(mailbox), matters.withdraw(matter.request, intake)
    states = ("offered", "expired", "accepted", "withdrawn")
    assert subjects(mailbox) == [notices.SUBJECTS[state] for state in states]
    sent = "".join(message.get_content() for message in mailbox.messages)
    assert "when the offer expires" in sent and "https://triage.example.org/matters/" in sent
    assert not any(it in sent for it in ("Okafor", "0491", "CASE-77", "kill", BRIEF, HOUSING))


@pytest.mark.parametrize(
    ("step", "code", "retried"),
    [
        ("rejected", 554, False),
        ("rejected", 452, True),
        ("refused", 550, False),
        ("refused", 451, True),
        ("refused", 421, True),
        ("hung", None, True),
    ],
)
def test_a_notice_that_fails_blocks_no_other_and_is_retried_unless_that_is_final(
    mailbox, settings, db, wait, step, code, retried
):
    first, second = make_user("lawyer"), make_user("lawyer")
    offered(first), offered(second)
    settings.EMAIL_TIMEOUT = 0.5 if step == "hung" else 5
    setattr(mailbox, step, {first.email: code})
    notices.send_due(), notices.send_due()
    assert first.email not in mailbox.told and second.email in mailbox.told
    said = Event.objects.get(kind=Event.Kind.MAIL_REFUSED).what
    assert ("tried again" in said) == retried and first.email not in said
    setattr(mailbox, step, {})
    settings.EMAIL_TIMEOUT = 5
    wait(minutes=3), notices.send_due()
    assert (first.email in mailbox.told) == retried and not Matter.objects.filter(to_tell=True)
