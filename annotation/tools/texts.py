"""Finding the request that an exported text belongs to. The tools number texts their own way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unicodedata import normalize

from django.conf import settings
from django.db.models import QuerySet

from annotation.tools.exports import Found
from triage.core.batches import batched
from triage.intake.importing import import_requests
from triage.intake.models import Release, Request
from triage.intake.stories import id_fault
from triage.tables import jsonl_chunks, same_id

# The share of their words that a text and its correction have in common, at the least.
ALIKE = 0.6


def key_of(text: str) -> bytes:
    """A tool or a spreadsheet can change the spacing, and an export adds a leading apostrophe."""
    words = " ".join(normalize("NFC", text).lstrip("' \t\r\n").split())
    return blake2b(words.encode(errors="replace"), digest_size=12).digest()


class Stored(NamedTuple):
    pk: int
    reference: str
    usable: bool
    withdrawn: bool
    # It was found by the story as it came, rather than by the de-identified text.
    as_sent: bool


@dataclass
class Texts:
    """The stored requests that have each of an export's texts."""

    candidates: dict[bytes, list[Stored]] = field(default_factory=lambda: defaultdict(list))

    def look_up(self, found: Iterable[Found]) -> None:
        """`found` is gone through twice."""
        wanted = {key_of(it.text) for it in found}
        self.candidates.clear()
        for stored, text in _texts(Request.objects.all()):
            if (key := key_of(text)) in wanted:
                self.candidates[key].append(stored)
        for batch in batched(it for it in found if not self.candidates.get(key_of(it.text))):
            self._find_corrected(batch)

    def _find_corrected(self, batch: list[Found]) -> None:
        """A text that was corrected here after it was exported must not come back as a new one."""
        ids = {name for it in batch for name in (it.own_id, it.tools_id) if not id_fault(name)}
        named = defaultdict(list)
        for stored, text in _texts(Request.objects.filter(reference__in=ids)):
            named[stored.reference].append((stored._replace(as_sent=False), set(text.split())))
        for it in batch:
            words = set(it.text.split())
            for stored, theirs in named[it.own_id or it.tools_id]:
                if len(words & theirs) >= ALIKE * len(words | theirs):
                    self.candidates[key_of(it.text)].append(stored)

    def request_of(self, found: Found) -> Stored | None:
        """Of several with its text, the one with its id. Failing that, a withdrawal prevails."""
        own_id = same_id(found.own_id or found.tools_id)
        return min(
            self.candidates.get(key_of(found.text), ()),
            key=lambda it: (
                same_id(it.reference) != own_id,
                not it.withdrawn,
                not it.usable,
                it.pk,
            ),
            default=None,
        )

    def release(self, found: Iterable[Found], name: str) -> int:
        """Import those that are not usable yet, as de-identified and consented to.

        Returns how many are new. They are history, so they stay out of the queue and alert nobody.
        """
        last = Request.objects.order_by("pk").values_list("pk", flat=True).last() or 0
        with TemporaryDirectory(dir=settings.HOME) as folder:
            with (path := Path(folder, "texts")).open("w", encoding="utf-8") as file:
                file.writelines(jsonl_chunks(self._to_release(found)))
            if not path.stat().st_size:
                return 0
            import_requests(path, released=True, history=True, name=f"The new texts of {name}")
        self.look_up(found)
        return len({it.pk for row in self.candidates.values() for it in row if it.pk > last})

    def _to_release(self, found: Iterable[Found]) -> Iterator[dict[str, str]]:
        seen: set[bytes | str] = set()
        for it in found:
            if (key := key_of(it.text)) in seen:
                continue
            seen.add(key)
            if not (stored := self.request_of(it)):
                taken = it.own_id in seen or id_fault(it.own_id) or _has_id(it.own_id)
                seen.add(it.own_id)
                yield {"id": "" if taken else it.own_id, "text": it.text}
            elif stored.as_sent and not (stored.usable or stored.withdrawn):
                yield {"id": stored.reference, "text": Request.objects.get(pk=stored.pk).text}


def _has_id(reference: str) -> bool:
    return bool(reference) and Request.objects.filter(reference=reference).exists()


def _texts(requests: QuerySet[Request]) -> Iterator[tuple[Stored, str]]:
    """Each request with its story, and again with its de-identified text if that differs."""
    columns = ("pk", "reference", "consent", "consent_changed_at", "release__state")
    rows = requests.values_list(*columns, "text", "release__text")
    for pk, reference, consent, changed, state, story, released in rows.iterator(500):
        usable = consent and state == Release.State.RELEASED
        stored = Stored(pk, reference, usable, bool(changed) and not consent, as_sent=True)
        yield stored, story
        if released and released != story:
            yield stored._replace(as_sent=False), released
