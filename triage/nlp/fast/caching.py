"""Caching the vectors of stories that were spelt out before they were read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from triage.nlp import spelling
from triage.nlp.interface import EmbeddingCache


@dataclass(frozen=True)
class AsTyped:
    """Files each vector under the text as it was typed, by which a cache knows whose it is.

    Otherwise it would outlive the erasure of its request. `typed` maps what was read to that text.
    """

    cache: EmbeddingCache
    typed: Mapping[str, str]

    def get(self, key: str, texts: Sequence[str]) -> list[bytes | None]:
        found: dict[str, bytes | None] = {}
        for own_key, read in self._divide(key, texts):
            values = self.cache.get(own_key, [self.typed[text] for text in read])
            found.update(zip(read, values, strict=True))
        return [found[text] for text in texts]

    def put(self, key: str, texts: Sequence[str], values: Sequence[bytes]) -> None:
        value_of = dict(zip(texts, values, strict=True))
        for own_key, read in self._divide(key, texts):
            self.cache.put(own_key, [self.typed[it] for it in read], [value_of[it] for it in read])

    def _divide(self, key: str, texts: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """A model that does not spell out reads the same text differently, so the keys differ."""
        for own_key, changed in (key, False), (f"{key}-spelt-{spelling.VERSION}", True):
            if read := [text for text in texts if (self.typed[text] != text) == changed]:
                yield own_key, read
