"""Temporary: the name that the demo still imports."""

from annotation.tally import Rules

__all__ = ["Rules"]
