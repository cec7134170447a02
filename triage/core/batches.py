"""Working through many rows a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python 3.11 lacks. The default size suits an SQL `IN` list."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
