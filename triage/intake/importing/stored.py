"""Stored requests in the terms of a file's rows, and the baseline that each is compared from.

A baseline holds a short digest of each field as a file last gave it. A field that differs from its
baseline in the file was changed there. One that differs in the store was corrected by staff.
"""

import string
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.intake.importing import outcomes, values
from triage.intake.importing.rows import Record
from triage.intake.models import Baseline, Party, Request
from triage.intake.signals import dated
from triage.tables import fold

_UNSPOKEN = (string.whitespace + string.punctuation).encode()
_TYPOGRAPHY = "’‘“”–—…\xa0"
_DETAILS = slice(Record._fields.index("text"), Record._fields.index("outcome"))
_RECORDED = (Party.Role.FORMER_NAME, Party.Role.OTHER_PARTY)


class Marks(NamedTuple):
    """A digest of each field, or nothing if it is empty. `person` is of the name, loosely."""

    text: str
    person: str
    client_name: str
    other_party: str
    received: str
    phone: str
    email: str
    language: str
    groups: str
    parties: str
    outcome: str
    consent: str

    @classmethod
    def of(cls, it: Record) -> "Marks":
        return cls(
            it.text and _digest(letters(it.text)),
            it.client_name and _digest(b" ".join(sorted(name_parts(it.client_name)))),
            it.client_name and _digest(spaced(it.client_name).encode()),
            it.other_party and _digest(spaced(it.other_party).encode()),
            it.received,
            it.phone and _digest(values.phone_key(it.phone).encode()),
            it.email and _digest(it.email.lower().encode()),
            it.language and _digest(it.language.lower().encode()),
            _digest("|".join(it.groups).encode()) if it.groups else "",
            _digest("|".join(sorted(dict(it.parties))).encode()) if it.parties else "",
            it.outcome,
            "" if it.consent is None else str(it.consent),
        )

    @classmethod
    def load(cls, stored: str) -> "Marks":
        return cls._make(stored.split("."))

    def dump(self) -> str:
        return ".".join(self)


def _digest(value: bytes) -> str:
    return blake2b(value, digest_size=6).hexdigest()


def spaced(text: str) -> str:
    """Without what a spreadsheet or our own CSV adds: spacing, and a leading apostrophe."""
    return " ".join(text.lstrip("' ").split())


def letters(text: str) -> bytes:
    """Without case, spacing or punctuation, unless nothing would be left."""
    plain = text.lower()
    for sign in "" if plain.isascii() else _TYPOGRAPHY:
        plain = plain.replace(sign, "")
    return plain.encode().translate(None, _UNSPOKEN) or text.strip().encode()


def name_parts(name: str) -> list[bytes]:
    """Given names first, so that "Lee, Kim" is Kim Lee."""
    surname, comma, given = name.partition(",")
    return [*map(letters, (f"{given} {surname}" if comma else name).split())]


class Stored(NamedTuple):
    """`now` is the request as a row would give it, and `marks` its digests.

    `extra` holds the fields of `_EXTRA`, and `names` those of all its parties, in any role.
    """

    pk: int
    now: Record
    marks: Marks
    baseline: Marks
    whole_text: str
    names: set[str]
    extra: dict[str, Any]

    @property
    def has_own_id(self) -> bool:
        return self.extra["fingerprint"] is None


_EXTRA = ("source", "fingerprint", "consent_changed_at", "baseline__marks", "labels__settled")
_EXTRA += ("release__state", "release__revision")  # type: ignore[assignment]


def load(alike: Iterable[tuple[Record, Marks]] = (), **lookup: Any) -> list[Stored]:
    """Up to 500 requests. One with the very details of a row in `alike` takes its digests."""
    own = ("pk", "reference", "text", "stored_changes", "client_name", "other_party", "received")
    related = ("contact__phone", "contact__email", "contact__language", "case__state")
    rows = list(
        Request.objects.filter(**lookup).values(*own, *related, "case__outcome", "consent", *_EXTRA)
    )
    if not rows:
        return []
    pks, groups, parties = [row["pk"] for row in rows], defaultdict(list), defaultdict(list)
    members = Request.groups.through.objects.filter(request__in=pks)
    folded = cache(fold)
    for pk, name in members.values_list("request", "group__name"):
        groups[pk].append(folded(name))
    for pk, *party in Party.objects.filter(request__in=pks).values_list("request", "name", "role"):
        parties[pk].append(tuple(party))
    known = {record[_DETAILS]: marks for record, marks in alike}
    return [_stored(row, groups[row["pk"]], parties[row["pk"]], known) for row in rows]


def _stored(
    row: dict[str, Any], groups: list[str], parties: list[Any], known: Mapping[Any, Marks]
) -> Stored:
    text, changes, state = row["text"], row["stored_changes"], row["case__state"]
    ended = row["case__outcome"] or (outcomes.REFERRED if state == "referred" else "")
    now = Record(
        0,
        row["reference"],
        Request(text=text, stored_changes=changes).sent_text if changes else text,
        row["client_name"],
        row["other_party"],
        row["received"].isoformat() if row["received"] else "",
        row["contact__phone"] or "",
        row["contact__email"] or "",
        row["contact__language"] or "",
        tuple(sorted(groups)),
        tuple(party for party in parties if party[1] in _RECORDED),
        ended or ("" if state == "labelled" else outcomes.OPEN),
        int(row["consent"]),
        wording="",
        labels="",
        released=False,
    )
    details = known.get(now[_DETAILS]) or Marks.of(now)
    marks = Marks(*details[:-2], now.outcome, str(now.consent))
    if row["baseline__marks"]:
        baseline = Marks.load(row["baseline__marks"])
    elif row["source"] == Request.Source.FILE:
        # A release that kept no baselines read no dates, so staff gave any that it has.
        baseline = marks._replace(received="", outcome="", consent="")
    else:
        baseline = marks._replace(consent="")
    names = {name for name, _ in parties}
    return Stored(row["pk"], now, marks, baseline, text, names, {it: row[it] for it in _EXTRA})


def keep_baselines(request_ids: Collection[int], signal: object = None, **_: object) -> None:
    """Give a baseline to any that has none, so that an old export cannot undo what staff do next.

    It receives `revising`, and `dated`, which comes when the earlier date is already gone.
    """
    lacking = load(pk__in=request_ids, baseline=None)
    forgotten = {"received": ""} if signal is dated else {}
    rows = ((it.pk, it.baseline._replace(**forgotten).dump()) for it in lacking)
    insert_rows(Baseline, ["request", "marks"], rows, "DO NOTHING")


def baselines(source: str, with_ids: bool) -> Iterator[tuple[int, str]]:
    """Of every request from this source. Those that have ids of their own only `with_ids`."""
    requests = Request.objects.filter(source=source)
    if not with_ids:
        requests = requests.exclude(fingerprint=None)
    for pks in batched(list(requests.filter(baseline=None).values_list("pk", flat=True))):
        keep_baselines(pks)
    return requests.exclude(baseline=None).values_list("pk", "baseline__marks").iterator(5000)
