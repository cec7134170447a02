import io
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from tests.accounts.steps import NEW_PASSWORD, enrol, is_in, join, sign_in
from tests.factories import make_user
from triage.accounts import people
from triage.accounts.invitations import deliver, find_link, first_admin_link, issue_links, use_link
from triage.accounts.models import Link, Role, User
from triage.core.errors import Conflict, Refused

pytestmark = pytest.mark.django_db


def invite(client, email="Noor@Firm.example", roles=("annotator",)):
    return client.post(reverse("accounts:invite"), {"name": "N", "email": email, "roles": roles})


def test_the_first_admin_gets_every_role_and_then_no_link_is_offered(client):
    earlier, path = first_admin_link(), first_admin_link()
    assert client.get(earlier).status_code == 404
    join(client, path, email="Noor@Example.org")
    assert is_in(client)
    assert User.objects.get(email="noor@example.org").roles == set(Role.values)
    assert first_admin_link() is None


def test_the_first_admin_link_dies_once_there_is_an_admin(client):
    path = first_admin_link()
    make_user("admin")
    assert join(client, path, email="late@example.org").status_code == 404


def test_an_admin_who_cannot_sign_in_does_not_count():
    make_user("admin", is_active=False)
    people.add_people([User(email="invited@example.org", is_admin=True)], by=None)
    assert first_admin_link()


def test_the_first_admin_cannot_take_over_an_account(client, intake):
    response = join(client, first_admin_link(), email=intake.email.upper())
    assert "email" in response.context["form"].errors


def test_an_invitation_survives_visits_and_weak_passwords_and_works_once(client_for, admin, client):
    path = invite(client_for(admin)).context["invitation"].path
    assert path.split("/")[2] not in str(Link.objects.values())
    assert client.get(path).status_code == client.head(path).status_code == 200
    assert join(client, path, password="password123", again="password123").status_code == 200
    assert join(client, path, again="something else").status_code == 200
    join(client, path)
    assert is_in(client)
    person = User.objects.get(email="noor@firm.example")
    assert (person.name, person.roles) == ("Noor Haddad", {"annotator"})
    assert join(Client(), path).status_code == 404


def test_of_two_people_who_opened_a_link_only_one_uses_it(intake):
    secret = issue_links([intake], by=None)[0].path.split("/")[2]
    first, second = find_link(secret), find_link(secret)
    use_link(first, first.user)
    with pytest.raises(Conflict):
        use_link(second, second.user)


def test_a_known_address_is_not_invited_twice(client_for, admin, intake):
    assert "already has this address" in invite(client_for(admin), intake.email.upper()).text


@pytest.mark.parametrize(
    "event",
    [
        lambda person: Link.objects.update(expires_at=timezone.now()),
        lambda person: issue_links([person], by=None),
        lambda person: (people.deactivate(person, None), people.reactivate(person, None)),
        lambda person: people.save_details(person, ["email"], [], by=person),
    ],
    ids=["expired", "replaced", "deactivated", "new address"],
)
def test_a_link_stops_working(client, intake, event):
    [invitation] = issue_links([intake], by=None)
    event(intake)
    assert join(client, invitation.path).status_code == 404


def test_a_link_for_a_forgotten_password_is_brief_and_ends_old_sessions(
    client_for, admin, intake, client
):
    old = client_for(intake)
    response = client_for(admin).post(reverse("accounts:new-link", args=[intake.pk]))
    invitation = response.context["invitation"]
    assert invitation.expires_at <= timezone.now() + timedelta(days=1)
    assert is_in(old)
    join(Client(), invitation.path)
    sign_in(client, intake.email, NEW_PASSWORD)
    assert (is_in(old), is_in(client)) == (False, True)


def test_the_command_lets_a_locked_out_admin_back_in(client):
    person = make_user("intake", is_active=False)
    enrol(person)
    out = io.StringIO()
    arguments = [person.email.upper(), "--role", "admin", "--reset-second-factor"]
    call_command("invite", *arguments, stdout=out, stderr=io.StringIO())
    join(client, urlsplit(out.getvalue().strip()).path)
    assert is_in(client)
    assert User.objects.get().roles == {"intake", "admin"}


def test_the_command_refuses_what_is_not_an_address():
    with pytest.raises(Refused, match="valid email"):
        call_command("invite", "noor")


@pytest.mark.parametrize(("step", "code"), [("refused", 550), ("refused", 451), ("rejected", 554)])
def test_links_are_emailed_and_one_that_fails_stops_no_other(mailbox, settings, intake, step, code):
    settings.PUBLIC_URL = "https://triage.example.org"
    getattr(mailbox, step)["unknown@example.org"] = code
    invitations = issue_links([make_user(email="unknown@example.org"), intake], by=None)
    deliver(invitations, "http://127.0.0.1:8000/")
    assert [invitation.emailed for invitation in invitations] == [False, True]
    [message] = mailbox.messages
    assert message["To"] == intake.email
    assert f"https://triage.example.org{invitations[1].path}" in message.get_content()


def test_the_admin_still_gets_the_link_when_mail_fails(mail_server, client_for, admin):
    mail_server("starttls", trusted=False)
    response = invite(client_for(admin))
    assert "could not be sent" in response.text
    assert response.context["invitation"].url in response.text


def test_a_link_lifts_a_lockout_once_it_is_used(client, intake):
    for _ in range(10):
        sign_in(client, intake.email, "wrong")
    [invitation] = issue_links([intake], by=None)
    assert "Too many attempts" in sign_in(client, intake.email).text
    join(Client(), invitation.path)
    sign_in(client, intake.email, NEW_PASSWORD)
    assert is_in(client)
