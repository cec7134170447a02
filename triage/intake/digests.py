"""One-way digests that recognise a request when it comes back, and hold nothing of it.

Only someone who already has the whole story can test one. They use no key, so that they still
work after a restore on another machine.
"""

import hashlib
from collections.abc import Collection

from django.db.models import Q

from triage.intake.models import Removal


def by_id(reference: str, text: str) -> str:
    return _digest(text, "id", reference)


def by_words(text: str, client_name: str = "", other_party: str = "") -> str:
    """For a row that has no id."""
    return _digest(text, "names", client_name, other_party)


def erased(marks: Collection[str]) -> set[str]:
    """Those of up to 500 marks that belong to an erased request."""
    found = Removal.objects.filter(
        Q(by_id__in=marks) | Q(by_words__in=marks), kind=Removal.Kind.ERASED
    )
    return {mark for pair in found.values_list("by_id", "by_words") for mark in pair} & set(marks)


def _digest(text: str, *parts: str) -> str:
    # A trip through a spreadsheet can change the spacing, and add a leading apostrophe.
    words = " ".join(text.lstrip("' \t\r\n").split())
    return hashlib.sha256("\0".join([*parts, words]).encode()).hexdigest()
