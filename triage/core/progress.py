"""How long work says how far it has got."""

from typing import Any, Protocol


class Progress(Protocol):
    """Told often how long work is going. It stops the work by raising.

    `detail` is JSON for a page to show, such as `device` and `losses`.
    """

    def __call__(self, stage: str, done: int, total: int, **detail: Any) -> None: ...


def silent(stage: str, done: int, total: int, **detail: Any) -> None:
    """The `Progress` for when nobody is watching."""


def titled(title: str, progress: Progress) -> Progress:
    """For one part of a longer piece of work."""

    def report(stage: str, done: int, total: int, **detail: Any) -> None:
        progress(f"{title}. {stage}", done, total, **detail)

    return report
