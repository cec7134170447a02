"""What a screen reports."""

from collections.abc import Iterable
from dataclasses import dataclass

KINDS = {
    "violence": "Violence or abuse",
    "self_harm": "Self-harm",
    "child_at_risk": "Child at risk",
    "homelessness": "Losing a home",
    "detention": "Detention",
    "exploitation": "Exploitation",
    "essentials": "Without essentials",
}
_MAX_QUOTES = 3


@dataclass(frozen=True)
class Flag:
    """Code points `start` to `end` of a story are a sign of this kind of emergency."""

    kind: str
    start: int
    end: int


def fewest(best_first: Iterable[Flag]) -> list[Flag]:
    """The first few flags of each kind that do not overlap, by kind and then by position."""
    kept: dict[str, list[Flag]] = {kind: [] for kind in KINDS}
    for flag in best_first:
        others = kept[flag.kind]
        if len(others) < _MAX_QUOTES and all(
            flag.end <= other.start or other.end <= flag.start for other in others
        ):
            others.append(flag)
    return [flag for flags in kept.values() for flag in sorted(flags, key=lambda f: f.start)]
