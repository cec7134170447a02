"""What a person should be told about work that went well, such as the rows that a reader left out.

The work may lie many calls below the command or page that can tell them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None]] = ContextVar("notices")


def notice(sentence: str) -> None:
    """It must quote no story."""
    if listener := _listener.get(None):
        listener(sentence)


@contextmanager
def collected(tell: Callable[[str], object] = str) -> Iterator[list[str]]:
    """Each sentence once, however often a file is read. `tell` gets it as it comes."""
    sentences: list[str] = []

    def listen(sentence: str) -> None:
        if sentence not in sentences:
            sentences.append(sentence)
            tell(sentence)

    token = _listener.set(listen)
    try:
        yield sentences
    finally:
        _listener.reset(token)
