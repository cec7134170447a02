"""Demographic groups: finding them by name, merging them, and dropping those that nobody has."""

import hashlib
from collections.abc import Iterable

from django.db import transaction
from django.db.models import ManyToManyRel

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.errors import Refused
from triage.intake.models import Group
from triage.tables import fold


def find(names: Iterable[str]) -> dict[str, Group]:
    """The group of each name that has one: its own, or the one that it was merged into.

    The keys are the names as they were given.
    """
    groups = list(Group.objects.all())
    known = {digest: group for group in groups for digest in group.merged}
    known |= {_digest(group.name): group for group in groups}
    return {name: known[digest] for name in names if (digest := _digest(name)) in known}


def keep_name(group: Group, name: str) -> None:
    """Have a name that the group no longer has go on meaning it. The caller saves it."""
    group.merged = sorted({*group.merged, _digest(name)})


def _digest(name: str) -> str:
    return hashlib.sha256(fold(name).encode()).hexdigest()


@transaction.atomic
def merge(group: Group, into: Group, by: User) -> None:
    """Move its members and services, and have the old name mean the other group from now on."""
    held = Group.objects.select_for_update().order_by("pk").in_bulk([group.pk, into.pk])
    if len(held) < 2:
        raise Refused("Choose two different groups that both still exist.")
    group, into = held[group.pk], held[into.pk]
    _move_links(group, into)
    into.merged += group.merged
    keep_name(into, group.name)
    into.save(update_fields=["merged"])
    group.delete()
    audit.record(by, audit.Action.CHANGED, "Merged two groups")


def _move_links(group: Group, into: Group) -> None:
    """Every many-to-many link, whichever app declares it."""
    for relation in Group._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToManyRel):
            field, links = relation.field, relation.through._default_manager  # type: ignore[union-attr]
            holder, to = field.m2m_field_name(), field.m2m_reverse_field_name()
            have_it = links.filter(**{to: into}).values(holder)
            links.filter(**{to: group}).exclude(**{f"{holder}__in": have_it}).update(**{to: into})


def drop_unused() -> None:
    """A name that a file brought may identify someone, so it goes with its last member."""
    Group.objects.filter(approved=False, requests=None).delete()
