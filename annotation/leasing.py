"""Giving out the next text."""

import time

from django.db import transaction

from annotation.models import Annotation, State, Text, fetch, usable_sql
from annotation.submissions import Body, show, usable_release
from annotation.tally import VoteTally, lock_tallies, update_line
from triage.accounts.models import User


def next_text(user: User) -> Body | None:
    """The user's unfinished text if they have one, or else a lease on the first in line."""
    while True:
        # Each try locks one text in a transaction of its own, so no two can deadlock.
        with transaction.atomic():
            if not (found := _unfinished(user) or _first_in_line(user)):
                return None
            for tally in lock_tallies(found[0]):
                if shown := _lease(tally, user):
                    return shown


def _unfinished(user: User) -> list[tuple[int]]:
    # The ORM would add 0.6 ms.
    return fetch(
        f"SELECT a.text_id FROM annotation_annotation a JOIN {usable_sql()} r ON r.pk = a.text_id "
        "WHERE a.annotator_id = %s AND a.state = 'draft' ORDER BY a.id DESC LIMIT 1",
        user.pk,
    )


def _first_in_line(user: User) -> list[tuple[int]]:
    # The ORM would add 1 ms.
    return fetch(
        "SELECT request_id FROM annotation_text t "
        "WHERE usable AND open_at IS NOT NULL AND open_at <= %s AND NOT EXISTS ("
        "SELECT 1 FROM annotation_annotation WHERE text_id = t.request_id AND annotator_id = %s) "
        "ORDER BY turn, request_id LIMIT 1",
        time.time(),
        user.pk,
    )


def _lease(tally: VoteTally, user: User) -> Body | None:
    """Lease the text, or leave the rows such that it does not come up for this user again."""
    if (release := usable_release(tally.pk)) is None:
        Text.objects.filter(pk=tally.pk).update(usable=False)
        return None
    annotation = tally.annotations.get(user.pk) or Annotation(text_id=tally.pk, annotator=user)
    held = tally.hold(annotation)
    update_line([tally])
    if annotation.state != State.DRAFT:
        return None
    # Someone who comes back late may finish what they began, but does not begin what is not needed.
    if not held and annotation.draft is None:
        Annotation.objects.filter(text=tally.pk, annotator=user).delete()
        return None
    annotation.save()
    return show(user, annotation, release, tally.rules)
