"""What a screen reports."""

from collections.abc import Iterable, Sequence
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


@dataclass(frozen=True)
class Assessment:
    """What a screen makes of a story.

    `flags` are the confident findings, and `hints` weaker signs of other kinds. `imminence` is the
    chance that the story needs someone today, or None if no model has read it.
    """

    flags: list[Flag]
    hints: list[Flag]
    imminence: float | None


def together(readings: Sequence[Assessment]) -> Assessment:
    """A kind that any reading flags is a flag, with the others' hints of it as further quotes."""
    kinds = {flag.kind for it in readings for flag in it.flags}
    signs = [sign for it in readings for sign in (*it.flags, *it.hints)]
    return Assessment(
        fewest(sign for sign in signs if sign.kind in kinds),
        fewest(sign for sign in signs if sign.kind not in kinds),
        max((it.imminence for it in readings if it.imminence is not None), default=None),
    )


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
