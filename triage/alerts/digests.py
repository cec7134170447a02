"""What an alert says: how many wait, for how long, and links by internal number.

It leaves the service, so it holds no story, name or kind of danger. Nor does it hold a reference,
which may be the sender's own id, and so a name.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

MAX_LINKS = 10


class Message(NamedTuple):
    subject: str
    lines: Sequence[str]


def digest(waiting: Sequence[tuple[int, datetime]], set_aside: int, now: datetime) -> Message:
    """Of each request's number and when it became "now", in the order that they should be shown.

    Those that are `set_aside` from a flood share one line.
    """
    flood = (
        f"Set aside from a flood, {set_aside:,} may need someone now: "
        f"{_link('desk:queue')}?status=set_aside&level=now"
    )
    if not waiting:
        return Message("A flood of requests may hold an emergency", [flood])
    count = len(waiting)
    if count == 1:
        subject, opening = "1 request needs someone now", "Nobody has opened it yet."
    else:
        subject = f"{count:,} requests need someone now"
        longest = _wait(now - min(since for _, since in waiting))
        opening = f"Nobody has opened them yet. The longest wait is {longest}."
    lines = [opening]
    for pk, since in waiting[:MAX_LINKS]:
        lines.append(f"Waiting {_wait(now - since)}: {_link('desk:review', pk)}")
    if count > MAX_LINKS:
        rest = f"The other {count - MAX_LINKS:,} can be found in the queue: {_link('desk:queue')}"
        lines.append(f"An alert lists at most {MAX_LINKS}. {rest}")
    return Message(subject, [*lines, flood] if set_aside else lines)


def trial() -> Message:
    return Message("This is a test of alerts", [f"See who is on duty: {_link('alerts:duty')}"])


def _link(name: str, *arguments: int) -> str:
    return settings.PUBLIC_URL + reverse(name, args=arguments)


def _wait(time: timedelta) -> str:
    minutes = time // timedelta(minutes=1)
    if minutes < 2:
        return "1 minute" if minutes == 1 else "under a minute"
    if minutes < 120:
        return f"{minutes} minutes"
    return f"{minutes // 60} hours" if time.days < 2 else f"{time.days:,} days"
