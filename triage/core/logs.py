"""Logs that cannot hold a story."""

import logging
import re
import traceback
from typing import Any

# Django names the path of a page that fails, and this one opens an account.
_ONE_TIME_LINK = re.compile(r"(?<=/join/)[\w-]+")


class Formatter(logging.Formatter):
    """Shows where an exception came from and its type, but not its message.

    Databases and libraries quote the value that upset them, and that value may be a story.
    """

    def formatException(self, ei: Any) -> str:
        parts = []
        error, seen = ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            frames = "".join(traceback.format_tb(error.__traceback__))
            reason = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
            parts.append(f"{frames}{type(error).__module__}.{type(error).__name__}{reason}")
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(reversed(parts))

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # Another handler may have left the full text there.
        return _ONE_TIME_LINK.sub("...", super().format(record))
