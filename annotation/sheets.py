"""Temporary: the calls that the demo and privacy still make."""

from typing import Any

from annotation import tally

lock = tally.lock_tallies


def recount(tallies: Any, rules: Any) -> None:
    tally.recount(tallies)
