"""What a row changes in the stored request that it is."""

from typing import NamedTuple

from triage.intake.importing import outcomes
from triage.intake.importing.rows import Record
from triage.intake.importing.stored import Marks, Stored, letters, spaced
from triage.intake.models import Party, Request

# What staff are told has changed. Each is a field of `Record`.
LABELS = {
    "text": "story",
    "client_name": "name",
    "other_party": "other party",
    "received": "date received",
    "phone": "phone",
    "email": "e-mail",
    "language": "language",
    "groups": "groups",
    "parties": "further names",
    "outcome": "outcome",
    "consent": "consent",
    "id": "id",
}
# A request that lacks these gains them from any import, as conflicts and deadlines hang on them.
_COMPLETING = ("client_name", "other_party", "received")
_COMPARED = LABELS.keys() - {"parties", "consent", "id"}


class Difference(NamedTuple):
    """`changed` fields are stored by choice, and `gained` ones always. Staff corrected the `kept`.

    `agreed` fields are alike in the row and the store, but not in the baseline.
    """

    changed: list[str]
    gained: list[str]
    kept: list[str]
    agreed: list[str]
    withdraws: bool


def compare(record: Record, marks: Marks, stored: Stored) -> Difference:
    """An empty cell changes nothing."""
    found = Difference([], [], [], [], _withdraws(record, stored))
    for field, new, now, base in zip(
        Marks._fields, marks, stored.marks, stored.baseline, strict=True
    ):
        # A story's digest leaves out its punctuation, which may be what was corrected.
        if not new or (new == now == base and field != "text") or field not in _COMPARED:
            continue
        if _is_same(field, record, new == now, stored):
            if new != base and new == now:
                found.agreed.append(field)
        elif _staff_changed(field, now, base, stored):
            # A row that is as it was before they did is no news.
            if new != base:
                found.kept.append(field)
        else:
            (found.gained if field in _COMPLETING and not now else found.changed).append(field)
    is_news = marks.parties != stored.baseline.parties or "other_party" in found.changed
    if is_news and new_parties(record, stored):
        found.gained.append("parties")
    if record.consent and not stored.now.consent and not stored.extra["consent_changed_at"]:
        found.changed.append("consent")
    elif record.consent == 0 and stored.now.consent and not found.withdraws:
        found.kept.append("consent")
    elif record.consent == stored.now.consent and marks.consent != stored.baseline.consent:
        found.agreed.append("consent")
    if record.id and not stored.has_own_id and record.id != stored.now.id:
        found.changed.append("id")
    return found


def _withdraws(record: Record, stored: Stored) -> bool:
    """Not if the file said no before too, and staff have since recorded a yes."""
    outdated = stored.baseline.consent == "0" and stored.extra["consent_changed_at"]
    return record.consent == 0 and bool(stored.now.consent) and not outdated


def _is_same(field: str, record: Record, same_mark: bool, stored: Stored) -> bool:
    if field == "text":
        if record.text == stored.now.text:
            return True
        # Our own export holds what staff added, too.
        if not same_mark and letters(record.text) == letters(stored.whole_text):
            return True
        return spaced(record.text) == spaced(stored.now.text)
    if field == "outcome":
        # "Closed" is true of any ending, and a request with labels alone has no outcome to differ.
        unspecific = record.outcome == outcomes.OTHER and stored.now.is_closed
        return same_mark or unspecific or not (record.is_closed or stored.now.outcome)
    return same_mark


def _staff_changed(field: str, now: str, base: str, stored: Stored) -> bool:
    if field == "outcome":
        # A file never closes or reopens a request that came another way.
        from_file = stored.extra["source"] == Request.Source.FILE
        return not from_file or (now or outcomes.OPEN) != (base or outcomes.OPEN)
    return now != base


def new_parties(record: Record, stored: Stored) -> list[tuple[str, str]]:
    known = {*map(spaced, [*stored.names, stored.now.client_name, stored.now.other_party])}
    given = dict(record.parties)
    # A past client is kept only for conflict checks, which must know each of their opponents.
    if not record.text and record.other_party and stored.now.other_party:
        given[record.other_party] = Party.Role.OTHER_PARTY.value
    return [(name, role) for name, role in given.items() if spaced(name) not in known]
