import threading

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.accounts.steps import is_in
from tests.factories import FAMILY, HOUSING, area, make_user
from triage.accounts import people
from triage.accounts.invitations import issue_links
from triage.accounts.models import AuditEvent, Role, User
from triage.areas.models import Area
from triage.core.errors import Refused

pytestmark = pytest.mark.django_db


def save(client, person, **changes):
    data = {"name": person.name, "email": person.email, "roles": person.role_names}
    return client.post(person.get_absolute_url(), data | changes)


def test_an_admin_changes_roles_and_profile_and_it_is_audited(client_for, admin, annotator):
    changes = {"roles": ["intake", "admin"], "firm": "Okafor & Webb", "years_in_practice": 0}
    save(client_for(admin), annotator, **changes, specialities=[area(FAMILY).pk])
    annotator.refresh_from_db()
    assert (annotator.roles, annotator.years_in_practice) == ({"intake", "admin"}, 0)
    assert list(annotator.specialities.all()) == [area(FAMILY)]
    assert {event.detail for event in AuditEvent.objects.filter(user=admin, about=annotator)} == {
        "Roles: intake, admin (was annotator)",
        "Details: firm, years in practice, specialities",
    }


def test_forms_offer_every_role(client_for, admin):
    for url in (admin.get_absolute_url(), reverse("accounts:invite")):
        choices = client_for(admin).get(url).context["form"].fields["roles"].choices
        assert [role for role, _ in choices] == Role.values


def test_the_last_admin_who_can_sign_in_stays(client_for, admin):
    people.add_people([User(email="invited@example.org", is_admin=True)], by=None)
    make_user("admin", is_active=False)
    client = client_for(admin)
    assert "last admin" in save(client, admin, roles=["intake"], name="Renamed").text
    response = client.post(reverse("accounts:deactivate", args=[admin.pk]), follow=True)
    assert "last admin" in response.text
    stored = User.objects.get(pk=admin.pk)
    assert (stored.is_active, stored.roles, stored.name) == (True, {"admin"}, admin.name)


def test_an_admin_may_step_down_when_there_is_another(client_for, admin):
    make_user("admin")
    assert save(client_for(admin), admin, roles=["annotator"]).url == "/"
    assert not User.objects.get(pk=admin.pk).is_admin


@pytest.mark.usefixtures("transactional_db")
def test_two_admins_cannot_remove_each_other_at_once():
    admins, start, refusals = [make_user("admin"), make_user("admin")], threading.Barrier(2), []

    def remove(person):
        start.wait()
        try:
            people.deactivate(person, by=None)
        except Refused as error:
            refusals.append(error)
        finally:
            connection.close()

    threads = [threading.Thread(target=remove, args=[admin]) for admin in admins]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert len(refusals) == User.objects.joined().count() == 1


def test_sessions_and_tokens_do_not_come_back_with_a_person(client_for, api_for, admin, intake):
    session, api = client_for(intake), api_for(intake)
    for name in ("accounts:deactivate", "accounts:reactivate"):
        client_for(admin).post(reverse(name, args=[intake.pk]))
    assert User.objects.get(pk=intake.pk).is_active
    assert not is_in(session)
    assert api.get(reverse("api-areas")).status_code == 401


def test_an_imported_annotator_gets_a_link_only_once_allowed_in(client_for, admin):
    imported = User(email="a17@example.org", name="A17", is_active=False)
    imported.set_unusable_password()
    imported.save()
    client, link = client_for(admin), reverse("accounts:new-link", args=[imported.pk])
    assert "cannot be given a link" in client.post(link, follow=True).text
    client.post(reverse("accounts:reactivate", args=[imported.pk]))
    assert "/join/" in client.post(link).text


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "webb ANA"}, ["Ana"]),
        ({"q": "%"}, []),
        ({"q": "\0"}, []),
        ({"role": "annotator"}, ["Ana", "bo"]),
        ({"status": "inactive"}, ["bo"]),
        ({"status": "invited"}, ["Cy"]),
    ],
)
def test_people_are_found(client_for, admin, query, names):
    make_user("annotator", name="bo", firm="Webb", is_active=False)
    make_user("annotator", name="Ana", firm="Webb")
    people.add_people([User(email="cy@example.org", name="Cy", is_intake=True)], by=None)
    page = client_for(admin).get(reverse("accounts:people"), query).context["page"]
    assert [person.name for person in page] == names


def test_the_list_makes_as_many_queries_for_many_people_as_for_one(client_for, admin):
    client = client_for(admin)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get(reverse("accounts:people"))
        return len(captured)

    alone = queries()
    issue_links(User.objects.bulk_create(User(email=f"{n}@example.org") for n in range(60)), None)
    assert queries() == alone


def test_your_profile_is_yours_to_edit_but_not_your_roles_or_address(client_for, annotator):
    retired = area(FAMILY)
    annotator.specialities.add(retired)
    Area.objects.filter(pk=retired.pk).update(retired=True)
    data = {"name": "Ana", "firm": "Webb", "specialities": [retired.pk, area(HOUSING).pk]}
    extra = {"roles": ["admin"], "is_admin": "on", "email": "other@example.org"}
    client_for(annotator).post(reverse("accounts:profile"), data | extra)
    stored = User.objects.get(pk=annotator.pk)
    assert (stored.firm, stored.roles, stored.email) == ("Webb", {"annotator"}, annotator.email)
    assert stored.specialities.count() == 2


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(client, client_for, intake, admin):
    own, page = client_for(intake), reverse("accounts:tokens")
    secret = own.post(page, {"name": "Website"}).context["secret"]
    assert secret not in own.get(page).text
    revoke = reverse("accounts:revoke-token", args=[intake.tokens.get().pk])

    def status():
        return client.get("/api/v1/areas/", HTTP_AUTHORIZATION=f"Bearer {secret}").status_code

    assert (client_for(admin).post(revoke).status_code, status()) == (404, 200)
    assert "This cannot be undone" in own.post(revoke).text and status() == 200
    own.post(revoke, {"confirmed": "yes"})
    assert status() == 401
    assert AuditEvent.objects.filter(about=intake).count() == 2
