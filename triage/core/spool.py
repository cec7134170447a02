"""Holding an import's checked rows on disk until they are stored, so that memory stays flat."""

import heapq
import marshal
from collections.abc import Iterable, Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import Any, Self

from django.conf import settings

from triage.core.batches import batched

# A sort holds one run in memory as it writes, and one block of each run as it reads.
RUN_ROWS = 20_000
BLOCK_ROWS = 100


class Spool:
    """Gives back what was added, in order, as often as it is iterated.

    The file is in the data folder, since rows may hold stories, and it has no name, so a crash
    leaves nothing behind. It takes only plain built-in values: a named tuple must be made a tuple.
    """

    def __init__(self) -> None:
        self._offsets = [0]

    def __enter__(self) -> Self:
        self._file = TemporaryFile(dir=settings.HOME)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, batch: Any) -> None:
        self._file.seek(self._offsets[-1])
        self._file.write(marshal.dumps(batch))
        self._offsets.append(self._file.tell())

    def __iter__(self) -> Iterator[Any]:
        return map(self._read, range(len(self._offsets) - 1))

    def _read(self, index: int) -> Any:
        start, end = self._offsets[index : index + 2]
        self._file.seek(start)
        return marshal.loads(self._file.read(end - start))


class SortedSpool(Spool):
    """Gives back rows in sorted order, by an external merge sort. Fill it with `extend`."""

    def __init__(self) -> None:
        super().__init__()
        self._runs: list[range] = []

    def extend(self, rows: Iterable[tuple[Any, ...]]) -> None:
        for run in batched(rows, RUN_ROWS):
            first = len(self._offsets) - 1
            for block in batched(sorted(run), BLOCK_ROWS):
                self.add(block)
            self._runs.append(range(first, len(self._offsets) - 1))

    def __iter__(self) -> Iterator[Any]:
        return heapq.merge(*(chain.from_iterable(map(self._read, run)) for run in self._runs))
