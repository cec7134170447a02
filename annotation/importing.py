"""Importing finished annotations from a file whose rows come in any order: all of it, or none."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils import timezone

from annotation import line
from annotation.models import SUBMITTED, Annotation, State, Text
from annotation.tally import lock_tallies, recount
from triage.accounts import audit
from triage.accounts.models import User, digest
from triage.areas.models import Area, check_together
from triage.core.batches import batched
from triage.core.database import insert_rows
from triage.core.errors import Refused
from triage.core.progress import Progress, silent
from triage.core.spool import SortedSpool
from triage.intake.models import Release, Request
from triage.tables import BadRows, Row, fold, read_table

COLUMNS = ("request_id", "annotator", "area", "confidence")
MAX_ANNOTATORS = 10_000
MAX_NAME_LENGTH = 200
# Every account needs an address. Mail to this domain, which RFC 2606 reserves, goes nowhere.
NO_ADDRESS = "@imported.invalid"

_NOT_USABLE = (
    "Annotation needs a released text and consent, and this request lacks one or both. "
    "If it has both, import it again with --released."
)


def import_annotations(path: Path, progress: Progress = silent) -> Counter[str]:
    """Count the annotations `added`, `replaced` and `unchanged`, and the `annotators` created.

    An annotation replaces one that was imported before, but never one that was made here. Those
    whose request's consent was `withdrawn` are left out, so that an old file cannot undo that.
    """
    counts: Counter[str] = Counter()
    changed: list[int] = []
    with SortedSpool() as spool:
        file = _VoteFile(path, spool)
        file.read(progress)
        with transaction.atomic():
            user_ids, counts["annotators"] = _find_or_create_users(file.names)
            for done, batch in enumerate(batched(file)):
                progress("Storing annotations", done * 500, file.count)
                changed += _store(file, dict(batch), user_ids, counts)
            file.bad.check()
            if changed:
                audit.record(None, audit.Action.CHANGED, "Imported annotations", changed)
    return counts


@dataclass(slots=True)
class _FileVote:
    """One annotator's rows about one request."""

    row: int
    not_judged: list[str]
    late: bool
    chosen: dict[str, int] = field(default_factory=dict)


class _VoteFile:
    """Iterates over its `count` requests: each one's id, and its annotations by address.

    `names` maps those addresses to what the file calls them.
    """

    def __init__(self, path: Path, spool: SortedSpool) -> None:
        self._spool = spool
        self.areas = {str(area.pk): area for area in Area.objects.brief()}
        self.offered = {pk for pk, area in self.areas.items() if not area.retired}
        self.names: dict[str, str] = {}
        self.count = 0
        by_name = {fold(area.name): pk for pk, area in self.areas.items()}
        self._area_id = lru_cache(1000)(lambda name: by_name.get(fold(name)))
        self._address = lru_cache(10_000)(_address)
        self._table = read_table(path, COLUMNS)
        self.bad = BadRows(self._table.name)

    def read(self, progress: Progress) -> None:
        """Check every row, and raise `BadRows` if any is at fault."""
        self._spool.extend(self._good_rows(progress))
        # Going through them also finds the rows that contradict each other.
        self.count = sum(1 for _ in self)
        self.bad.check()

    def __iter__(self) -> Iterator[tuple[int, dict[str, _FileVote]]]:
        for request_id, rows in groupby(self._spool, itemgetter(0)):
            by_address: dict[str, _FileVote] = {}
            for _, row, address, area, confidence, not_judged, late in rows:
                found = by_address.setdefault(
                    address, _FileVote(row, not_judged.split(), bool(late))
                )
                try:
                    self._choose(found.chosen, area, confidence)
                except Refused as fault:
                    self.bad.add(row, str(fault))
            yield request_id, by_address

    def judged(self, found: _FileVote) -> list[str]:
        left_out = set(found.not_judged).difference(found.chosen)
        return [area for area in self.areas if area in self.offered and area not in left_out]

    def _good_rows(self, progress: Progress) -> Iterator[tuple[Any, ...]]:
        for rows in batched(self._table.rows(self.bad)):
            yield from self._good(rows)
            if len(self.names) > MAX_ANNOTATORS:
                raise Refused(f"{self.bad.name} names more than {MAX_ANNOTATORS:,} annotators.")
            progress("Reading rows", rows[-1].number, 0)

    def _good(self, rows: list[Row]) -> Iterator[tuple[Any, ...]]:
        stored = Request.objects.filter(reference__in={row.get("request_id") for row in rows})
        request_ids = dict(stored.values_list("reference", "pk"))
        for row in rows:
            try:
                yield self._parse(row, request_ids.get(row.get("request_id")))
            except Refused as fault:
                row.reject(str(fault))

    def _parse(self, row: Row, request_id: int | None) -> tuple[Any, ...]:
        if request_id is None:
            raise Refused("No request has this request_id. Import the requests first.")
        name = row.get("annotator")
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise Refused(f"The annotator must have 1 to {MAX_NAME_LENGTH} characters.")
        area = self._area(row.get("area"))
        confidence = _confidence(row.get("confidence"))
        if (state := fold(row.get("state"))) not in ("", *SUBMITTED):
            raise Refused("The state must be “finished”, “late” or empty.")
        address = self._address(name)
        self.names.setdefault(address, name)
        not_judged = " ".join(map(self._area, row.list("not_judged")))
        # A retired area that the file names was on offer when its annotations were made.
        self.offered.add(area)
        return request_id, row.number, address, area, confidence, not_judged, state == State.LATE

    def _choose(self, chosen: dict[str, int], area: str, confidence: int) -> None:
        if chosen.setdefault(area, confidence) != confidence:
            raise Refused("An earlier row gives this annotator another confidence in this area.")
        check_together([self.areas[pk] for pk in chosen])

    def _area(self, name: str) -> str:
        if pk := self._area_id(name):
            return pk
        shown = "".join(filter(str.isprintable, name[:60]))
        raise Refused(f"There is no area called “{shown}”." if name else "The area is empty.")


def _confidence(cell: str) -> int:
    with suppress(ValueError):
        number = float(cell.removesuffix("%"))
        if number.is_integer() and 1 <= number <= 100:
            return int(number)
    raise Refused("The confidence must be a whole number from 1 to 100.")


def _address(written: str) -> str:
    """The account's address, in lower case, for an annotator as a file names them."""
    try:
        validate_email(written)
    except ValidationError:
        return digest(fold(written))[:24] + NO_ADDRESS
    return written.lower()


def _find_or_create_users(names: Mapping[str, str]) -> tuple[dict[str, int], int]:
    """From addresses with their names to user ids, and how many are new. These cannot sign in."""
    known = {email.lower(): pk for email, pk in User.objects.values_list("email", "pk")}
    new = User.objects.bulk_create(
        User(
            email=email, name=name, is_active=False, is_annotator=True, password=make_password(None)
        )
        for email, name in names.items()
        if email not in known
    )
    return known | {user.email: user.pk for user in new}, len(new)


def _store(
    file: _VoteFile,
    batch: dict[int, dict[str, _FileVote]],
    user_ids: dict[str, int],
    counts: Counter[str],
) -> list[int]:
    """Store what is new about these requests, and return those that it changed."""
    withdrawn = Request.objects.filter(pk__in=batch, consent=False).exclude(consent_changed_at=None)
    left_out = set(withdrawn.values_list("pk", flat=True))
    counts["withdrawn"] += sum(len(batch[pk]) for pk in left_out)
    if not (ids := [pk for pk in batch if pk not in left_out]):
        return []
    line.enter(Request.objects.filter(pk__in=ids))
    tallies = lock_tallies(ids)
    usable = set(Release.objects.usable().filter(pk__in=ids).values_list("pk", flat=True))
    # No model chose these: the line had not reached them.
    unstarted = [tally for tally in tallies if not (tally.annotations or tally.random)]
    Text.objects.filter(pk__in=[tally.pk for tally in unstarted]).update(random=True)
    for tally in unstarted:
        tally.random = True
    rows, changed = [], {}
    for tally in tallies:
        for address, found in batch[tally.pk].items():
            user_id = user_ids[address]
            annotation = tally.annotations.get(user_id) or Annotation()
            if annotation.areas == found.chosen:
                counts["unchanged"] += 1
            elif tally.pk not in usable:
                file.bad.add(found.row, _NOT_USABLE)
            elif annotation.state in SUBMITTED and not annotation.imported:
                file.bad.add(found.row, "This differs from what the annotator submitted here.")
            else:
                counts["replaced" if annotation.state in SUBMITTED else "added"] += 1
                annotation.state = (State.LATE if found.late else State.FINISHED).value
                annotation.areas, annotation.judged = found.chosen, file.judged(found)
                tally.annotations[user_id], changed[tally.pk] = annotation, tally
                vote = json.dumps(annotation.areas), json.dumps(annotation.judged)
                rows.append((tally.pk, user_id, annotation.state, *vote))
    insert_rows(
        Annotation,
        ["text", "annotator", "state", "areas", "judged"],
        rows,
        on_conflict="(text_id, annotator_id) DO UPDATE SET state = excluded.state, "
        "finished_at = excluded.finished_at, areas = excluded.areas, judged = excluded.judged, "
        "imported = TRUE, version = annotation_annotation.version + 1",
        finished_at=timezone.now(),
        imported=True,
        version=1,
    )
    recount(list(changed.values()))
    return list(changed)
