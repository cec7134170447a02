"""Demographic groups: finding them by name, merging them, and dropping those that nobody has."""

import hashlib
from collections.abc import Iterable

from django.db import transaction

from triage.accounts import audit
from triage.accounts.models import User
from triage.core.batches import batched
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
    """Move every member, and have the old name mean the other group from now on."""
    held = Group.objects.select_for_update().order_by("pk").in_bulk([group.pk, into.pk])
    if len(held) < 2:
        raise Refused("Choose two different groups that both still exist.")
    group, into = held[group.pk], held[into.pk]
    for members in batched(list(group.requests.values_list("pk", flat=True))):
        into.requests.add(*members)
    into.merged += group.merged
    keep_name(into, group.name)
    into.save(update_fields=["merged"])
    group.delete()
    audit.record(by, audit.Action.CHANGED, "Merged two groups")


def drop_unused() -> None:
    """A name that a file brought may identify someone, so it goes with its last member."""
    Group.objects.filter(approved=False, requests=None).delete()
