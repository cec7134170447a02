"""What a person should be told about work that went well, such as the rows that a reader left out.

The work may lie many calls below the command or page that can tell them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collected: ContextVar[list[str]] = ContextVar("notices")


def notice(sentence: str) -> None:
    """It is given once, however often a file is read. It must quote no story."""
    if sentence not in (sentences := _collected.get([])):
        sentences.append(sentence)


@contextmanager
def collected() -> Iterator[list[str]]:
    sentences: list[str] = []
    token = _collected.set(sentences)
    try:
        yield sentences
    finally:
        _collected.reset(token)
