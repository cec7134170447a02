"""One-time links: inviting a person or a whole firm, forgotten passwords and the first admin.

A link only ever sets a password. Its holder then signs in like anyone else, second factor and all.
"""

import logging
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from django import forms
from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.forms import current_areas
from triage.accounts.models import Link, Role, User, digest
from triage.accounts.people import add_people, lift_lockout
from triage.core.batches import batched
from triage.core.errors import Conflict, Refused
from triage.core.sending import Mailer, Undelivered, Unreachable
from triage.tables import Row, Table, fold, read_table
from triage.web.forms import first_error

INVITATION_LIFE = timedelta(days=14)
# Shorter, because these open an account that is already in use, or one with every role.
PASSWORD_LINK_LIFE = timedelta(days=1)
# Links are never stored, so no job can send them later. The page has to, and still answer.
SENDING_SECONDS = 20

logger = logging.getLogger(__name__)
MAX_PEOPLE = 5000
COLUMNS = ("email", "name", "firm", "years_in_practice", "specialities", "roles")


@dataclass
class Invitation:
    """A link as it is handed over. Only here is its secret known."""

    person: User
    path: str
    expires_at: datetime
    url: str = ""
    emailed: bool = False


def first_admin_link() -> str | None:
    """The path that makes the first admin, or None if there is one. It ends the earlier link."""
    with transaction.atomic():
        Link.objects.filter(user=None).delete()
        if _has_admin():
            return None
        link, path = _new_link(None)
        link.save()
        return path


def issue_links(people: Sequence[User], by: User | None) -> list[Invitation]:
    """A link for each person, at which to choose a password. It ends their earlier link."""
    if not all(person.is_active for person in people):
        raise Refused("A deactivated person cannot be given a link. Let them sign in again first.")
    made = [_new_link(person) for person in people]
    with transaction.atomic():
        for batch in batched(people):
            Link.objects.filter(user__in=batch).delete()
        Link.objects.bulk_create(link for link, _ in made)
        details = dict.fromkeys(people, "Link to choose a password")
        audit.record_each(by, audit.Action.CREATED, details)
    return [
        Invitation(person, path, link.expires_at)
        for person, (link, path) in zip(people, made, strict=True)
    ]


def deliver(invitations: Sequence[Invitation], origin: str) -> None:
    """Set each invitation's `url`, and e-mail as many as possible, marking those as `emailed`.

    `origin` starts the addresses unless the service has a public one. A failing mail server
    raises nothing, since whoever asked for the links can still pass them on.
    """
    for invitation in invitations:
        invitation.url = (settings.PUBLIC_URL or origin.rstrip("/")) + invitation.path
    if not (settings.EMAIL_HOST and invitations):
        return
    deadline = time.monotonic() + SENDING_SECONDS
    with Mailer() as mailer:
        for invitation in invitations:
            if time.monotonic() >= deadline:
                return
            try:
                _send(invitation, mailer)
            except Undelivered as failure:
                logger.warning("A link was not e-mailed. %s", failure)
                if isinstance(failure, Unreachable):
                    return


def find_link(secret: str) -> Link | None:
    """The link with this secret, if it still works."""
    live = Link.objects.select_related("user").filter(expires_at__gt=timezone.now())
    link = live.filter(digest=digest(secret)).first()
    if link is None:
        return None
    return link if (link.user.is_active if link.user else not _has_admin()) else None


@transaction.atomic
def use_link(link: Link, person: User) -> None:
    """Store the name and password of the link's person, or store `person` as the first admin."""
    if not Link.objects.filter(digest=link.digest).delete()[0]:
        raise Conflict("This link has just been used.")
    if link.user:
        person.save(update_fields=["name", "password"])
        audit.record(person, audit.Action.CHANGED, "Password chosen through a link", about=person)
    else:
        person.set_roles(Role.values)
        person.save()
        audit.record(person, audit.Action.CREATED, "First admin", about=person)
    lift_lockout(person)


def _has_admin() -> bool:
    return User.objects.joined().filter(is_admin=True).exists()


def _new_link(person: User | None) -> tuple[Link, str]:
    secret = secrets.token_urlsafe(32)
    life = INVITATION_LIFE if person and not person.has_password else PASSWORD_LINK_LIFE
    link = Link(user=person, digest=digest(secret), expires_at=timezone.now() + life)
    return link, reverse("accounts:join", args=[secret])


def _send(invitation: Invitation, mailer: Mailer) -> None:
    person = invitation.person
    subject = "Choose a new password for" if person.has_password else "You are invited to"
    body = render_to_string("accounts/link_email.txt", {"invitation": invitation})
    mailer.send(person.email, f"{subject} Legal triage", body)
    invitation.emailed = True


class _RowForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["email", "name", "firm", "years_in_practice"]

    def validate_unique(self) -> None:
        """Someone who is already known is no error here."""


class _Invitee(NamedTuple):
    person: User
    specialities: list[int]


class FirmInvitations(NamedTuple):
    invitations: list[Invitation]
    skipped: list[User]
    unused_columns: list[str]


def invite_firm(path: Path, name: str, firm: str, by: User | None) -> FirmInvitations:
    """Invite everyone in the file, or nobody if it has a bad row. `firm` fills empty cells.

    A file never changes someone who is already known. If they have yet to join they get a new
    link; otherwise they are `skipped`.
    """
    table = read_table(path, ["email", "name"], name)
    _, unused = table.match(COLUMNS)
    invitees = _read_invitees(table, firm)
    with transaction.atomic():
        known = {
            person.email: person
            for batch in batched(invitees)
            for person in User.objects.filter(email__in=batch)
        }
        new = [invitee for email, invitee in invitees.items() if email not in known]
        add_people([person for person, _ in new], by)
        held: Any = User.specialities.through
        held.objects.bulk_create(
            held(user=person, area_id=area) for person, areas in new for area in areas
        )
        everyone = [known.get(email, invitee.person) for email, invitee in invitees.items()]
        waiting = [person for person in everyone if person.is_active and not person.has_password]
        skipped = [person for person in everyone if not person.is_active or person.has_password]
        return FirmInvitations(issue_links(waiting, by), skipped, unused)


def _read_invitees(table: Table, firm: str) -> dict[str, _Invitee]:
    areas = {fold(area.name): area.pk for area in current_areas()}
    roles = {role: role for role in Role.values}
    invitees: dict[str, _Invitee] = {}
    first_rows: dict[str, int] = {}
    for count, row in enumerate(table, start=1):
        if count > MAX_PEOPLE:
            raise Refused(f"{table.name} has more than {MAX_PEOPLE:,} people. Split it up.")
        cells = {field: " ".join(row[field].split()) for field in _RowForm.Meta.fields}
        email = cells["email"].lower()
        form = _RowForm(cells | {"email": email, "firm": cells["firm"] or firm})
        if not form.is_valid():
            row.reject(first_error(form))
        elif first_rows.setdefault(email, row.number) != row.number:
            row.reject(f"Row {first_rows[email]} has the same e-mail address.")
        given = _chosen(row, "roles", roles, f"a role ({', '.join(roles)})")
        form.instance.set_roles(given or [Role.ANNOTATOR])
        specialities = _chosen(row, "specialities", areas, "one of the service's areas")
        invitees[email] = _Invitee(form.instance, specialities)
    if not invitees:
        raise Refused(f"{table.name} has nobody in it.")
    return invitees


def _chosen(row: Row, column: str, options: Mapping[str, Any], kind: str) -> list[Any]:
    written = {fold(item): item for item in row.list(column, options)}
    for key, item in written.items():
        if key not in options:
            row.reject(f"“{' '.join(item.split())[:100]}” is not {kind}. Separate several with |.")
    return [options[key] for key in written if key in options]
