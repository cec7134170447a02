"""The annotations of one or more exports, gathered by request for the importer."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from annotation.models import Annotation
from annotation.tools.exports import Export, Found
from annotation.tools.texts import Texts
from annotation.vote_files import FileVote, Votes
from triage.core.batches import batched
from triage.core.errors import Refused
from triage.core.progress import Progress
from triage.core.spool import SortedSpool, Spool

# Neither tool asks how sure an annotator is.
CONFIDENCE = 100


class _Held:
    """The annotations of every export in order, as often as it is iterated."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool

    def with_places(self) -> Iterator[tuple[int, int, Found]]:
        """Each with its export's number and its own."""
        rows = ((export, Found(*row)) for export, batch in self._spool for row in batch)
        return ((export, place, found) for place, (export, found) in enumerate(rows))

    def __iter__(self) -> Iterator[Found]:
        return (found for _, _, found in self.with_places())


class ToolVotes(Votes):
    """`released` declares the texts both de-identified and consented to."""

    not_usable = (
        "Annotation needs a released text and consent, and this text's request lacks one or both. "
        "Staff can release it, or --released declares both if they have not worked on it."
    )

    def __init__(self, spool: SortedSpool, held: Spool, name: str, released: bool) -> None:
        super().__init__(spool)
        self._held, self._name, self._released = held, name, released
        self._found, self._texts = _Held(held), Texts()
        # An export does not list the project's labels, so only those that it uses were on offer.
        self.offered = set()

    def judges_more(self, stored: Annotation) -> bool:
        """A fuller export of the same project shows more of what was on offer."""
        return self.offered > set(stored.judged)

    def read(self, exports: Sequence[Export], progress: Progress) -> None:
        self._bad = [export.bad for export in exports]
        for number, export in enumerate(exports):
            for batch in batched(export):
                self._held.add((number, [*map(tuple, batch)]))
                self.offered.update(area for found in batch for area in found.areas)
                progress("Reading rows", batch[-1].row, 0)
            self.counts.update(export.counted)
        self._texts.look_up(self._found)
        if self._released:
            return
        absent = (it for it in self._found.with_places() if not self._texts.request_of(it[2]))
        if rows := {(file, found.row): hash(found.text) for file, _, found in absent}:
            file, row = next(iter(rows))
            raise Refused(
                f"{self._bad[file].name}, row {row}: No request has this text. Texts that are "
                f"not stored: {len(set(rows.values())):,}. If every text in the export is "
                "de-identified and its author has consented, add --released to store them. "
                "If not, add them as requests, and have staff release them first."
            )

    def prepare(self) -> None:
        if self._released:
            self.counts["texts"] = self._texts.release(self._found, self._name)
        self._spool.extend(self._rows())
        self.count = sum(1 for _ in self)
        self.check()

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        for export, place, found in self._found.with_places():
            if not (stored := self._texts.request_of(found)):
                self.counts["erased"] += 1
                continue
            try:
                address = self.address_of(found.annotator)
            except Refused as fault:
                self._bad[export].add(found.row, str(fault))
                continue
            text = found.text if found.spans else ""
            yield (
                stored.pk,
                found.at,
                place,
                export,
                found.row,
                address,
                found.areas,
                found.spans,
                text,
            )

    def __iter__(self) -> Iterator[tuple[int, dict[str, FileVote]]]:
        """Of one annotator's several annotations of a text, the latest stands."""
        for request_id, rows in groupby(self._spool, itemgetter(0)):
            votes = {}
            for _, _, _, export, row, address, areas, spans, text in rows:
                vote = votes[address] = FileVote(self._bad[export], row, spans=spans, text=text)
                for area in areas:
                    self.choose(vote, row, area, CONFIDENCE)
            yield request_id, votes
