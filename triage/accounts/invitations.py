"""One-time links: invitations, forgotten passwords and the first admin.

A link only ever sets a password. Its holder then signs in like anyone else, second factor and all.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from triage.accounts import audit
from triage.accounts.models import Link, Role, User, digest
from triage.core.batches import batched
from triage.core.errors import Conflict, Refused

INVITATION_LIFE = timedelta(days=14)
# Shorter, because these open an account that is already in use, or one with every role.
PASSWORD_LINK_LIFE = timedelta(days=1)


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


def _has_admin() -> bool:
    return User.objects.joined().filter(is_admin=True).exists()


def _new_link(person: User | None) -> tuple[Link, str]:
    secret = secrets.token_urlsafe(32)
    life = INVITATION_LIFE if person and not person.has_password else PASSWORD_LINK_LIFE
    link = Link(user=person, digest=digest(secret), expires_at=timezone.now() + life)
    return link, reverse("accounts:join", args=[secret])
